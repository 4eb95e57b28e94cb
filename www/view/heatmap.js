// A heatmap scrolls beneath its names, and is one tab stop within which the arrows move.

import { hideTip, showTip } from "./tip.js";

/** @typedef {{row: number, column: number, tile: SVGElement}} Cell */

/** A column's name slants so many pixels to its right. */
const SLANT = 90;

/** Each step draws the heatmap anew. It stays where it was scrolled to, as far as the current phase is in sight. */
const scrolled = { left: 0, top: 0 };

/**
 * The cell that a key leads to. Empty places are passed over, and a row's nearest cell stands in for one that it lacks.
 * @param {Cell[]} cells By row, and then by column.
 * @param {Cell} from
 * @param {string} key
 */
function cellAfter(cells, from, key) {
  const inRow = (/** @type {number} */ wanted) => cells.filter(({ row }) => row === wanted);
  const distance = (/** @type {Cell} */ { column }) => Math.abs(column - from.column);
  const nearestIn = (/** @type {number} */ row) => inRow(row).sort((a, b) => distance(a) - distance(b))[0] ?? from;
  const own = inRow(from.row);
  /** @type {Record<string, Cell | undefined>} */
  const targets = {
    ArrowLeft: own[own.indexOf(from) - 1] ?? from,
    ArrowRight: own[own.indexOf(from) + 1] ?? from,
    ArrowUp: nearestIn(from.row - 1),
    ArrowDown: nearestIn(from.row + 1),
    Home: own[0],
    End: own.at(-1),
    PageUp: nearestIn(0),
    PageDown: nearestIn(cells[cells.length - 1].row),
  };
  return targets[key];
}

/**
 * Scrolls just enough for a box to be clear of the names.
 * @param {HTMLElement} scroller
 * @param {Element} box
 * @param {boolean} isAcrossOnly
 */
function bringIntoSight(scroller, box, isAcrossOnly) {
  const [own, frame] = [box.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const ground = (/** @type {string} */ names) => scroller.querySelector(`${names} rect`)?.getBoundingClientRect();
  const [left, top] = [ground(".row-names")?.width ?? 0, ground(".column-names")?.height ?? 0];
  const across = [own.left - frame.left - left, own.right + SLANT - frame.left - scroller.clientWidth];
  const down = [own.top - frame.top - top, own.bottom - frame.top - scroller.clientHeight];
  const excess = (/** @type {number[]} */ [before, after]) => Math.min(before, Math.max(after, 0));
  scroller.scrollBy(excess(across), isAcrossOnly ? 0 : excess(down));
}

/** @param {HTMLElement} scroller */
function holdNames(scroller) {
  Object.assign(scrolled, { left: scroller.scrollLeft, top: scroller.scrollTop });
  scroller.querySelector(".row-names")?.setAttribute("transform", `translate(${scrolled.left} 0)`);
  scroller.querySelector(".column-names")?.setAttribute("transform", `translate(0 ${scrolled.top})`);
}

/**
 * @param {HTMLElement} scroller The element around a heatmap.
 * @param {(tile: SVGElement) => void} act
 */
export function watchHeatmap(scroller, act) {
  const tiles = /** @type {SVGElement[]} */ ([...scroller.querySelectorAll(".tile")]);
  const cells = tiles.map((tile) => ({ row: Number(tile.dataset.row), column: Number(tile.dataset.column), tile }));
  const cursor = scroller.querySelector(".cursor");
  const isCurrent = (/** @type {Cell} */ { tile }) =>
    tile.firstElementChild?.getAttribute("x") === cursor?.getAttribute("x");
  let stop = cells.find(isCurrent) ?? cells[0];
  /** @param {Cell} cell */
  function makeStop(cell) {
    stop.tile.tabIndex = -1;
    stop = cell;
    Object.assign(cell.tile, { tabIndex: 0, role: "button", ariaLabel: cell.tile.dataset.tip });
  }
  makeStop(stop);
  scroller.firstElementChild?.setAttribute("role", "group");
  scroller.onscroll = () => holdNames(scroller);
  scroller.addEventListener("focusout", hideTip);
  scroller.addEventListener("focusin", () => {
    if (!stop.tile.matches(":focus-visible")) return;
    bringIntoSight(scroller, stop.tile, false);
    const { right: clientX, bottom: clientY } = stop.tile.getBoundingClientRect();
    showTip(stop.tile.dataset.tip ?? "", { clientX, clientY });
  });
  scroller.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = cellAfter(cells, stop, event.key);
    if (next) makeStop(next);
    else if (event.key === "Enter" || event.key === " ") act(stop.tile);
    else return;
    next?.tile.focus({ preventScroll: true });
    event.preventDefault();
    event.stopPropagation();
  };
  // It has no size until it is in the page.
  queueMicrotask(() => {
    scroller.scrollTo(scrolled);
    if (cursor) bringIntoSight(scroller, cursor, true);
    holdNames(scroller);
  });
}
