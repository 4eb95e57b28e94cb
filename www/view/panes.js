// The view's pane, and the second one beside it. Each has a toolbar, and shows a picture or a sheet.

import { byId, partOf } from "../dom.js";
import { Canvas } from "./canvas.js";
import { render } from "./widgets.js";

/** @typedef {import("#core").Action} Action */

export class Pane {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.canvas = new Canvas(element);
  }

  /**
   * An action as the core must get it from this pane.
   * @param {Action} action
   * @returns {Action}
   */
  own(action) {
    return this === second ? { "in-second": action } : action;
  }

  /**
   * @param {import("#core").SecondPane | null} contents
   * @param {import("#core").Viewport} asked The window that the frame was asked for with.
   * @param {import("./widgets.js").Host} page
   */
  paint(contents, asked, page) {
    const { toolbar = [], sheet = [], canvas = null } = contents ?? {};
    const host = { ...page, dispatch: (/** @type {Action} */ action) => page.dispatch(this.own(action)) };
    render(partOf(this.element, "toolbar"), toolbar, host);
    partOf(this.element, "sheet").hidden = Boolean(canvas);
    render(partOf(this.element, "sheet"), sheet, host);
    render(partOf(this.element, "overlay"), canvas?.overlay ?? [], host);
    this.canvas.show(canvas, asked);
  }
}

function copyOfFirst() {
  const copy = byId("second");
  copy.append(.../** @type {HTMLElement} */ (byId("first").cloneNode(true)).children);
  copy.querySelectorAll("[id]").forEach((part) => part.removeAttribute("id"));
  partOf(copy, "stage").role = null;
  return copy;
}

export const first = new Pane(byId("first"));
export const second = new Pane(copyOfFirst());

/** While the second pane is closed, the window that it will have. */
export function secondViewport() {
  const { width, height } = first.canvas.viewport();
  return { ...second.canvas.viewport(), ...(second.element.hidden && { width: width / 2, height }) };
}
