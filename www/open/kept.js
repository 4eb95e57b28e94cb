// The empty page's list of the dumps that the browser keeps.

import { complain } from "../alert.js";
import { byId, make } from "../dom.js";
import { MOST_BYTES, MOST_DUMPS, changes, forget, listKept } from "./store.js";

const UNITS = ["bytes", "kB", "MB", "GB"];
const DATE_FORMAT = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });

/** @type {(id: string) => unknown} */
let reopen;
let listed = "";

/** @param {number} bytes */
function sizeText(bytes) {
  const rounded = bytes < 1000 ? bytes : Number(bytes.toPrecision(3));
  const power = Math.min(Math.floor((String(rounded).length - 1) / 3), UNITS.length - 1);
  return `${rounded / 1000 ** power} ${UNITS[power]}`;
}

/** @param {string[]} ids */
const remove = (ids) => Promise.all(ids.map(forget)).then(showKept, complain);

/** @param {import("./store.js").Label & {isShown: boolean}} label */
function row({ id, name, bytes, usedAt, isShown }) {
  const deletion = isShown
    ? make("span", { className: "note" }, "Open in another tab")
    : make("button", { className: "button", ariaLabel: `Delete ${name}`, onclick: () => remove([id]) }, "Delete");
  return make(
    "tr",
    {},
    make("th", {}, make("button", { title: name, onclick: () => reopen(id) }, name)),
    make("td", {}, sizeText(bytes)),
    make("td", {}, new Date(usedAt).toLocaleString(undefined, DATE_FORMAT)),
    make("td", {}, deletion),
  );
}

export async function showKept() {
  if (byId("welcome").hidden) return;
  const dumps = await listKept().catch(() => []);
  // The click that gives the window its focus must still find its button.
  if (listed === JSON.stringify(dumps)) return;
  listed = JSON.stringify(dumps);
  byId("kept").hidden = !dumps.length;
  byId("kept-rows").replaceChildren(...dumps.map(row));
  byId("delete-all").onclick = () => remove(dumps.map(({ id }) => id));
}

/** @param {typeof reopen} onChoice */
export function watchKept(onChoice) {
  reopen = onChoice;
  byId("kept-limits").textContent = `The last ${MOST_DUMPS}, up to ${sizeText(MOST_BYTES)}`;
  changes.addEventListener("change", showKept);
  // Other tabs open and delete dumps too.
  addEventListener("focus", showKept);
}
