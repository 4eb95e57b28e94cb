// What the user must know of the open dump. It can be closed, and comes back when there is more to know.

import { byId } from "../dom.js";

let count = 0;

/** @param {boolean} isOpen */
function setOpen(isOpen) {
  byId("notices").hidden = !isOpen;
  byId("show-notices").hidden = isOpen || !count;
}

/** @param {string[]} notices */
export function showNotices(notices) {
  const text = notices.join("\n");
  const isOpen = notices.length > count || (notices.length > 0 && !byId("notices").hidden);
  count = notices.length;
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
  byId("show-notices").textContent = count === 1 ? "1 notice" : `${count} notices`;
  setOpen(isOpen);
}

export function watchNotices() {
  byId("close-notices").onclick = () => {
    setOpen(false);
    byId("show-notices").focus();
  };
  byId("show-notices").onclick = () => {
    setOpen(true);
    byId("close-notices").focus();
  };
}
