// Dividers that drag, and side panels that close. Sizes are remembered; a closed panel opens again with the page.

import { byId, onClickOf } from "../dom.js";
import { withStorage } from "../storage.js";

const KEY_STEP_PIXELS = 24;

/**
 * A divider sizes the element that it controls, as a share of their parent, so that it suits any window.
 * @param {HTMLElement} divider
 */
function watchDivider(divider) {
  const panel = byId(divider.getAttribute("aria-controls") ?? "");
  const [key, isUpright] = [`irscope-size-${panel.id}`, divider.ariaOrientation === "vertical"];
  const length = (/** @type {Element} */ element) => element.getBoundingClientRect()[isUpright ? "width" : "height"];
  const apply = (/** @type {string | null} */ percent) => {
    panel.style.flexBasis = percent ? `${percent}%` : "";
    divider.ariaValueNow = percent ?? divider.dataset.usual ?? null;
  };
  /** @param {number} pixels To the right, or down. */
  function move(pixels) {
    const grown = length(panel) + (divider.previousElementSibling === panel ? pixels : -pixels);
    const percent = Math.min(Math.max((100 * grown) / length(panel.parentElement ?? panel), 5), 80).toFixed(2);
    apply(percent);
    withStorage((storage) => storage.setItem(key, percent));
  }
  apply(withStorage((storage) => storage.getItem(key)));
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, x, y }) => {
    const { left, top, width, height } = divider.getBoundingClientRect();
    if (divider.hasPointerCapture(pointerId)) move(isUpright ? x - left - width / 2 : y - top - height / 2);
  };
  divider.ondblclick = () => apply(withStorage((storage) => storage.removeItem(key)));
  divider.onkeydown = (event) => {
    const way = (isUpright ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (way < 0) return;
    event.stopPropagation();
    move(way ? KEY_STEP_PIXELS : -KEY_STEP_PIXELS);
  };
}

/**
 * @param {string} id
 * @param {boolean} isOpen
 */
export function openPanel(id, isOpen) {
  byId(id).hidden = !isOpen;
  document.querySelector(`[data-panel="${id}"]`)?.setAttribute("aria-expanded", String(isOpen));
}

export function watchDividers() {
  /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".divider")).forEach(watchDivider);
  onClickOf("panel", (id) => openPanel(id, Boolean(byId(id).hidden)));
}
