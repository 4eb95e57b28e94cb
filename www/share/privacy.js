// The one setting that takes the names out of all that leaves the page.

import { inputById } from "../dom.js";
import { withStorage } from "../storage.js";

const KEY = "irscope-anonymous";

export const isAnonymous = () => inputById("anonymous").checked;

/** @param {() => void} onChange */
export function watchPrivacy(onChange) {
  const box = inputById("anonymous");
  const recall = () => {
    const wasChecked = box.checked;
    withStorage((storage) => {
      box.checked = storage.getItem(KEY) === "on";
    });
    if (box.checked !== wasChecked) onChange();
  };
  box.onchange = () => {
    withStorage((storage) => storage.setItem(KEY, box.checked ? "on" : "off"));
    onChange();
  };
  recall();
  // A page that the browser kept for Back has missed what other tabs did meanwhile.
  addEventListener("pageshow", recall);
  addEventListener("storage", ({ key }) => key === KEY && recall());
}
