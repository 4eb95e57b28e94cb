// Tells the user what went wrong.

import { byId } from "./dom.js";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export function complain(error) {
  if (error instanceof Error && error.name === "AbortError") return;
  byId("alert").textContent = messageOf(error);
  byId("trouble").hidden = false;
}

export function dismiss() {
  byId("alert").textContent = "";
  byId("trouble").hidden = true;
}
