// The tip that follows the pointer.

import { byId } from "../dom.js";

const GAP = 14;

/**
 * @param {string} text
 * @param {{clientX: number, clientY: number}} pointer
 */
export function showTip(text, { clientX, clientY }) {
  const tip = Object.assign(byId("tip"), { textContent: text, hidden: false });
  tip.style.left = "0";
  const fitsBelow = clientY + GAP + tip.offsetHeight < innerHeight;
  tip.style.top = `${fitsBelow ? clientY + GAP : clientY - GAP - tip.offsetHeight}px`;
  tip.style.left = `${Math.min(clientX + GAP, innerWidth - tip.offsetWidth - 4)}px`;
}

export function hideTip() {
  byId("tip").hidden = true;
}
