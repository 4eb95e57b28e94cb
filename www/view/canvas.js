// The window on a picture. Panning and zooming move the drawing at once; a fresh one follows from the core.

import { partOf, svgFrom } from "../dom.js";

/** @typedef {import("#core").Viewport} Viewport */
/** @typedef {import("#core").Drawing} Drawing */

const SETTLE_MILLISECONDS = 120;
const MINIMAP = { width: 130, height: 170, least: 28 };

export class Canvas {
  #pane;
  #camera = { x: 0, y: 0, zoom: 1 };
  #size = { width: 1000, height: 700 };
  #scene = { width: 1, height: 1 };
  /** @type {(Drawing & {element: SVGSVGElement}) | undefined} */
  #drawn;
  #settleTimer = 0;
  /** Called when the drawing no longer serves the window. */
  onStale = () => {};
  onMove = () => {};

  /** @param {HTMLElement} pane */
  constructor(pane) {
    this.#pane = pane;
    new ResizeObserver(() => {
      this.#measure();
      this.#place();
    }).observe(partOf(pane, "stage"));
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = partOf(this.#pane, "stage");
    if (width && height) this.#size = { width, height };
  }

  /** @returns {Viewport} */
  viewport() {
    this.#measure();
    return { ...this.#camera, ...this.#size };
  }

  /**
   * @param {import("#core").Canvas | null} canvas
   * @param {Viewport} asked The window that the frame was asked for with.
   */
  show(canvas, asked) {
    partOf(this.#pane, "picture").hidden = !canvas;
    if (!canvas) {
      this.#drawn = undefined;
      return partOf(this.#pane, "surface").replaceChildren();
    }
    const { x, y, zoom } = canvas.viewport;
    // Unless the core moved the camera, the user may have gone on panning meanwhile.
    if (Math.abs(x - asked.x) + Math.abs(y - asked.y) + Math.abs(zoom / asked.zoom - 1) * 100 > 0.5)
      this.#camera = { x, y, zoom };
    this.#scene = canvas;
    const scale = Math.min(MINIMAP.width / canvas.width, MINIMAP.height / canvas.height);
    const [width, height] = [canvas.width, canvas.height].map(
      (length) => `${Math.max(length * scale, MINIMAP.least)}px`,
    );
    const thumbnail = partOf(this.#pane, "thumbnail");
    Object.assign(thumbnail.style, { width, height });
    thumbnail.replaceChildren(svgFrom(canvas.minimap));
    this.showDrawing(canvas.drawing);
  }

  /** @param {Drawing} drawing */
  showDrawing(drawing) {
    const element = this.#drawn?.svg === drawing.svg ? this.#drawn.element : svgFrom(drawing.svg);
    this.#drawn = { ...drawing, element };
    if (!element.isConnected) partOf(this.#pane, "surface").replaceChildren(element);
    this.#place();
  }

  /** Puts the drawing where the camera says, and asks for another if it no longer serves. */
  #place() {
    const [drawn, camera, scene] = [this.#drawn, this.#camera, this.#scene];
    if (!drawn) return;
    const [width, height] = [this.#size.width / camera.zoom, this.#size.height / camera.zoom];
    const [left, top] = [camera.x - width / 2, camera.y - height / 2];
    const [x, y] = [drawn.x - left, drawn.y - top].map((offset) => Math.round(offset * camera.zoom));
    const scale = camera.zoom / drawn.zoom;
    drawn.element.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;

    const seesAll = left <= 0 && top <= 0 && left + width >= scene.width && top + height >= scene.height;
    partOf(this.#pane, "minimap").hidden = seesAll;
    const percent = (/** @type {number} */ share) => `${share * 100}%`;
    Object.assign(partOf(this.#pane, "lens").style, {
      left: percent(left / scene.width),
      top: percent(top / scene.height),
      width: percent(width / scene.width),
      height: percent(height / scene.height),
    });

    const isCovered =
      drawn.is_whole ||
      (left >= drawn.x &&
        top >= drawn.y &&
        left + width <= drawn.x + drawn.width &&
        top + height <= drawn.y + drawn.height);
    clearTimeout(this.#settleTimer);
    if (!isCovered || scale > 2.5) this.onStale();
    else if (Math.abs(scale - 1) > 0.001) this.#settleTimer = window.setTimeout(this.onStale, SETTLE_MILLISECONDS);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #moveTo(x, y) {
    // Some of the picture always stays in the window.
    const clamp = (/** @type {number} */ at, /** @type {"width" | "height"} */ side) => {
      const margin = (0.4 * this.#size[side]) / this.#camera.zoom;
      return Math.min(Math.max(at, -margin), this.#scene[side] + margin);
    };
    Object.assign(this.#camera, { x: clamp(x, "width"), y: clamp(y, "height") });
    this.#place();
    this.onMove();
  }

  /**
   * @param {number} dx In pixels.
   * @param {number} dy
   */
  pan(dx, dy) {
    const { x, y, zoom } = this.#camera;
    this.#moveTo(x + dx / zoom, y + dy / zoom);
  }

  /**
   * @param {number} across From 0 to 1.
   * @param {number} down
   */
  jump(across, down) {
    this.#moveTo(across * this.#scene.width, down * this.#scene.height);
  }

  /**
   * @param {number} factor
   * @param {[number, number]} about The point of the picture that stays where it is.
   */
  zoom(factor, [x, y] = [this.#camera.x, this.#camera.y]) {
    const [camera, size, scene] = [this.#camera, this.#size, this.#scene];
    const least = Math.min(size.width / scene.width, size.height / scene.height, 1) / 2;
    const scale = Math.min(Math.max(camera.zoom * factor, least), 4) / camera.zoom;
    camera.zoom *= scale;
    this.#moveTo(x + (camera.x - x) / scale, y + (camera.y - y) / scale);
  }

  /**
   * The point of the picture under the pointer.
   * @param {MouseEvent} event
   * @returns {[number, number]}
   */
  pointOf({ clientX, clientY }) {
    const [{ left, top }, { x, y, zoom }] = [partOf(this.#pane, "surface").getBoundingClientRect(), this.#camera];
    return [x + (clientX - left - this.#size.width / 2) / zoom, y + (clientY - top - this.#size.height / 2) / zoom];
  }
}
