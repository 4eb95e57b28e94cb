// Sends the user's actions to the core, one exchange at a time, and shows the frames that come back.

import { complain } from "../alert.js";
import { byId, dialogById, inputById } from "../dom.js";
import * as canvas from "./canvas.js";
import { hideTip } from "./tip.js";
import { render } from "./widgets.js";

/** @typedef {import("#core").Action} Action */
/** @typedef {import("#core").Frame} Frame */
/** @typedef {import("#core").ViewState} ViewState */
/** @typedef {import("../core.js").Core} Core */
/** @typedef {{id: string, view: ViewState}} Entry An entry of the browser's history. */

/** Browsers refuse more than a few changes of history in a second. */
const HISTORY_MILLISECONDS = 500;

/** @typedef {{core: Core, id: string, address: string, frame?: Frame}} Shown */
/** @type {Shown | undefined} */
let shown;
/** @type {Action[]} */
const actions = [];
const wanted = { frame: false, growth: false, drawing: false };
/** @type {Promise<void> | undefined} */
let exchange;
let historyTimer = 0;

export const lastFrame = () => shown?.frame;
export const shownId = () => shown?.id;

/** The core, once it has caught up with all that the user did. */
export async function settledCore() {
  await exchange;
  if (!shown) throw new Error("No dump is open.");
  await shown.core.call("camera", canvas.viewport());
  return shown.core;
}

/** @type {import("./widgets.js").Host} */
const host = { dispatch, core: () => shown?.core };

/**
 * @param {Core} core
 * @param {{id: string, link?: string}} recipe
 * @param {ViewState} [state]
 */
export function show(core, { id, link }, state) {
  shown = { core, id, address: location.pathname + (link && link === location.hash ? link : "") };
  document.body.classList.add("has-dump");
  byId("welcome").hidden = true;
  byId("workspace").hidden = false;
  // Its link is to the dump before this one.
  dialogById("sharing").close();
  actions.length = 0;
  return state ? dispatch({ restore: state }) : redraw();
}

/** @param {Action} action */
export function dispatch(action) {
  if (shown) actions.push(action);
  return redraw();
}

export const redraw = () => want("frame");
/** Brings the lists up to a dump that is still being read. */
export const refresh = () => want("growth");
/** Draws for the window that the user has panned or zoomed to. */
export const look = () => want("drawing");

/** @param {keyof typeof wanted} what */
function want(what) {
  wanted[what] = true;
  document.body.ariaBusy = "true";
  return (exchange ??= Promise.resolve().then(async () => {
    while (shown && Object.values(wanted).includes(true)) await exchangeOnce(shown).catch(complainIfAlive);
    exchange = undefined;
    document.body.ariaBusy = null;
  }));
}

/** A worker's death is told by whoever restarts it. @param {unknown} error */
function complainIfAlive(error) {
  if (shown?.core.isAlive) complain(error);
}

/** @param {Shown} asked */
async function exchangeOnce(asked) {
  const [{ core }, needs, viewport] = [asked, { ...wanted }, canvas.viewport()];
  wanted.frame = wanted.growth = wanted.drawing = false;
  if (needs.frame || (needs.growth && (await core.call("hasMoved")))) {
    const batch = actions.splice(0);
    const acted = batch.length && core.call("act", { all: batch }, viewport);
    const [frame] = await Promise.all([core.call("frame", viewport), acted]);
    if (asked !== shown) return;
    paint(frame, viewport);
    record(frame.state, !batch.some((action) => typeof action === "object" && "restore" in action));
    asked.frame = frame;
    return;
  }
  if (needs.growth) paintGrowth(await core.call("growth"));
  if (needs.drawing) {
    const drawing = await core.call("look", viewport);
    if (drawing && asked === shown) canvas.showDrawing(drawing);
  }
}

/** @param {import("#core").Growth} growth */
function paintGrowth({ sidebar, timeline }) {
  render(byId("sidebar"), sidebar, host);
  render(byId("timeline"), timeline, host);
}

/**
 * @param {Frame} frame
 * @param {import("#core").Viewport} asked
 */
function paint(frame, asked) {
  const { title, unit, phase, counts, state } = frame;
  for (const [id, text] of Object.entries({ title, unit, phase, counts, notice: frame.notices.join("\n") })) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
  document.title = `${title} – irscope`;
  byId("notices").hidden = !frame.notices.length;
  if (document.activeElement !== byId("search")) inputById("search").value = state.search ?? "";
  for (const tab of byId("tabs").children) tab.ariaSelected = String(tab.getAttribute("data-view") === state.view);
  paintGrowth(frame.growth);
  render(byId("toolbar"), frame.toolbar, host);
  render(byId("inspector"), frame.inspector, host);
  byId("sheet").hidden = Boolean(frame.canvas);
  render(byId("sheet"), frame.sheet, host);
  render(byId("overlay"), frame.canvas?.overlay ?? [], host);
  canvas.show(frame.canvas, asked);
  hideTip();
  // A task queued from an animation frame runs once that frame is on screen.
  requestAnimationFrame(() => setTimeout(onPainted));
}

function onPainted() {
  performance.mark("irscope:painted");
  if (!exchange) shown?.core.call("anticipate").catch(complainIfAlive);
}

/** What must differ for a state to be worth an entry in the history. @param {ViewState} state */
const gist = (state) => JSON.stringify({ ...state, camera: 0, search: 0, tables: 0, note: 0 });

/**
 * @param {ViewState} view
 * @param {boolean} mayPush
 */
function record(view, mayPush) {
  if (!shown) return;
  const [entry, address] = [{ id: shown.id, view }, shown.address];
  const isNew = mayPush && shown.frame && gist(shown.frame.state) !== gist(view);
  clearTimeout(historyTimer);
  try {
    if (isNew) history.pushState(entry, "", address);
    else history.replaceState(entry, "", address);
  } catch {
    // The browser found these too many, as when a key is held down. The last one is tried again.
    historyTimer = window.setTimeout(() => record(view, false), HISTORY_MILLISECONDS);
  }
}

/** Notes where the user looks, once they have stopped moving. */
export function recordCamera() {
  clearTimeout(historyTimer);
  historyTimer = window.setTimeout(async () => {
    await exchange;
    const frame = shown?.frame;
    const camera = await shown?.core.call("camera", canvas.viewport()).catch(() => undefined);
    if (camera && frame && frame === shown?.frame) record(Object.assign(frame.state, { camera }), false);
  }, HISTORY_MILLISECONDS);
}

/**
 * @param {number} x
 * @param {number} y
 */
export const tipAt = async (x, y) => (exchange ? undefined : shown?.core.call("tip", x, y).catch(() => undefined));
