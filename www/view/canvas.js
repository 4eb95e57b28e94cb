// The window on a picture. Panning and zooming move the drawing at once; a fresh one follows from the core.

import { byId, svgFrom } from "../dom.js";

/** @typedef {import("#core").Viewport} Viewport */
/** @typedef {import("#core").Drawing} Drawing */

const SETTLE_MILLISECONDS = 120;
const MINIMAP = { width: 130, height: 170, least: 28 };

const surface = byId("surface");
const camera = { x: 0, y: 0, zoom: 1 };
const size = { width: 1000, height: 700 };
let scene = { width: 1, height: 1 };
/** @type {(Drawing & {element: SVGSVGElement}) | undefined} */
let drawn;
let settleTimer = 0;
/** @type {{onStale: () => void, onMove: () => void}} */
let listener;

/** @param {typeof listener} told */
export function watchCanvas(told) {
  listener = told;
  new ResizeObserver(() => {
    measure();
    place();
  }).observe(byId("stage"));
}

function measure() {
  const { clientWidth, clientHeight } = byId("stage");
  if (clientWidth && clientHeight) Object.assign(size, { width: clientWidth, height: clientHeight });
}

/** @returns {Viewport} */
export function viewport() {
  measure();
  return { ...camera, ...size };
}

/**
 * @param {import("#core").Canvas | null} canvas
 * @param {Viewport} asked The window that the frame was asked for with.
 */
export function show(canvas, asked) {
  byId("canvas").hidden = !canvas;
  if (!canvas) {
    drawn = undefined;
    return surface.replaceChildren();
  }
  const { x, y, zoom } = canvas.viewport;
  // Unless the core moved the camera, the user may have gone on panning meanwhile.
  if (Math.abs(x - asked.x) + Math.abs(y - asked.y) + Math.abs(zoom / asked.zoom - 1) * 100 > 0.5)
    Object.assign(camera, { x, y, zoom });
  scene = canvas;
  const scale = Math.min(MINIMAP.width / canvas.width, MINIMAP.height / canvas.height);
  const [width, height] = [canvas.width, canvas.height].map((length) => `${Math.max(length * scale, MINIMAP.least)}px`);
  Object.assign(byId("thumbnail").style, { width, height });
  byId("thumbnail").replaceChildren(svgFrom(canvas.minimap));
  showDrawing(canvas.drawing);
}

/** @param {Drawing} drawing */
export function showDrawing(drawing) {
  const element = drawn?.svg === drawing.svg ? drawn.element : svgFrom(drawing.svg);
  drawn = { ...drawing, element };
  if (!element.isConnected) surface.replaceChildren(element);
  place();
}

/** Puts the drawing where the camera says, and asks for another if it no longer serves. */
function place() {
  if (!drawn) return;
  const [width, height] = [size.width / camera.zoom, size.height / camera.zoom];
  const [left, top] = [camera.x - width / 2, camera.y - height / 2];
  const [x, y] = [drawn.x - left, drawn.y - top].map((offset) => Math.round(offset * camera.zoom));
  const scale = camera.zoom / drawn.zoom;
  drawn.element.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;

  byId("minimap").hidden = left <= 0 && top <= 0 && left + width >= scene.width && top + height >= scene.height;
  const percent = (/** @type {number} */ share) => `${share * 100}%`;
  Object.assign(byId("lens").style, {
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
  clearTimeout(settleTimer);
  if (!isCovered || scale > 2.5) listener.onStale();
  else if (Math.abs(scale - 1) > 0.001) settleTimer = window.setTimeout(listener.onStale, SETTLE_MILLISECONDS);
}

/**
 * @param {number} x
 * @param {number} y
 */
function moveTo(x, y) {
  // Some of the picture always stays in the window.
  const clamp = (/** @type {number} */ at, /** @type {number} */ length, /** @type {number} */ room) => {
    const margin = (0.4 * room) / camera.zoom;
    return Math.min(Math.max(at, -margin), length + margin);
  };
  Object.assign(camera, { x: clamp(x, scene.width, size.width), y: clamp(y, scene.height, size.height) });
  place();
  listener.onMove();
}

/**
 * @param {number} dx In pixels.
 * @param {number} dy
 */
export const pan = (dx, dy) => moveTo(camera.x + dx / camera.zoom, camera.y + dy / camera.zoom);

/**
 * @param {number} across From 0 to 1.
 * @param {number} down
 */
export const jump = (across, down) => moveTo(across * scene.width, down * scene.height);

/**
 * @param {number} factor
 * @param {[number, number]} about The point of the picture that stays where it is.
 */
export function zoom(factor, [x, y] = [camera.x, camera.y]) {
  const least = Math.min(size.width / scene.width, size.height / scene.height, 1) / 2;
  const scale = Math.min(Math.max(camera.zoom * factor, least), 4) / camera.zoom;
  camera.zoom *= scale;
  moveTo(x + (camera.x - x) / scale, y + (camera.y - y) / scale);
}

/**
 * The point of the picture under the pointer.
 * @param {MouseEvent} event
 * @returns {[number, number]}
 */
export function pointOf({ clientX, clientY }) {
  const { left, top } = surface.getBoundingClientRect();
  return [
    camera.x + (clientX - left - size.width / 2) / camera.zoom,
    camera.y + (clientY - top - size.height / 2) / camera.zoom,
  ];
}
