// The one setting that takes the names out of all that leaves the page.

import { inputById } from "../dom.js";

const KEY = "irscope-anonymous";

export const isAnonymous = () => inputById("anonymous").checked;

/** @param {() => void} onChange */
export function watchPrivacy(onChange) {
  const box = inputById("anonymous");
  const recall = () => {
    const wasChecked = box.checked;
    try {
      box.checked = localStorage.getItem(KEY) === "on";
    } catch {
      // Where the browser forbids storage, the setting lasts as long as the page.
    }
    if (box.checked !== wasChecked) onChange();
  };
  box.onchange = () => {
    try {
      localStorage.setItem(KEY, box.checked ? "on" : "off");
    } catch {
      // As above.
    }
    onChange();
  };
  recall();
  // A page that the browser kept for Back has missed what other tabs did meanwhile.
  addEventListener("pageshow", recall);
  addEventListener("storage", ({ key }) => key === KEY && recall());
}
