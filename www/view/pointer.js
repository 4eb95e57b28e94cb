// What the mouse, the wheel and fingers do on a picture.

import { partOf } from "../dom.js";
import { dispatch, look, recordCamera, tipAt } from "./page.js";
import { first, second } from "./panes.js";
import { hideTip, showTip } from "./tip.js";

/** A press that moves less than this many pixels is a click. */
const SLOP = 4;
const HOVER_MILLISECONDS = 150;
const LINE_PIXELS = 30;
const ZOOM_STEP = 1.4;

export function watchPointer() {
  first.canvas.onMove = recordCamera;
  [first, second].forEach(watchPane);
}

/** @param {import("./panes.js").Pane} pane */
function watchPane(pane) {
  const { canvas, element } = pane;
  const [surface, minimap] = [partOf(element, "surface"), partOf(element, "minimap")];
  canvas.onStale = () => look(pane);
  partOf(element, "fit").onclick = () => dispatch(pane.own("fit"));
  partOf(element, "zoom-in").onclick = () => canvas.zoom(ZOOM_STEP);
  partOf(element, "zoom-out").onclick = () => canvas.zoom(1 / ZOOM_STEP);
  /** @type {Map<number, PointerEvent>} */
  const pressed = new Map();
  let [travel, hoverTimer] = [0, 0];

  function endHover() {
    clearTimeout(hoverTimer);
    hoverTimer = 0;
    hideTip();
  }

  /** @param {PointerEvent} event */
  function hover(event) {
    const timer = (hoverTimer = window.setTimeout(async () => {
      const text = await tipAt(pane, canvas.pointOf(event));
      if (text && timer === hoverTimer) showTip(text, event);
    }, HOVER_MILLISECONDS));
  }

  surface.onpointerdown = (event) => {
    if (event.button > 1) return;
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, event);
    travel = 0;
  };
  surface.onpointermove = (event) => {
    endHover();
    const last = pressed.get(event.pointerId);
    if (!last) return hover(event);
    pressed.set(event.pointerId, event);
    const other = [...pressed.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    const apart = (/** @type {PointerEvent} */ a, /** @type {PointerEvent} */ b) => Math.hypot(a.x - b.x, a.y - b.y);
    travel += apart(event, last);
    if (other) canvas.zoom(apart(event, other) / (apart(last, other) || 1), canvas.pointOf(other));
    else canvas.pan(last.x - event.x, last.y - event.y);
  };
  surface.onpointerup = surface.onpointercancel = (event) => pressed.delete(event.pointerId);
  surface.onpointerleave = endHover;
  surface.onclick = (event) => travel < SLOP && event.detail < 2 && dispatch(pane.own({ pick: canvas.pointOf(event) }));
  surface.ondblclick = (event) => dispatch(pane.own({ expand: canvas.pointOf(event) }));
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      endHover();
      const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? LINE_PIXELS : 1));
      // A pinch on a touchpad arrives as a wheel with Ctrl, in far smaller steps than a mouse takes.
      if (event.ctrlKey || event.metaKey)
        canvas.zoom(Math.exp(-Math.max(-25, Math.min(dy, 25)) / 100), canvas.pointOf(event));
      else canvas.pan(dx, dy);
    },
    { passive: false },
  );

  minimap.onpointerdown = minimap.onpointermove = (event) => {
    if (!event.buttons) return;
    minimap.setPointerCapture(event.pointerId);
    const { left, top, width, height } = minimap.getBoundingClientRect();
    canvas.jump((event.x - left) / width, (event.y - top) / height);
  };
}
