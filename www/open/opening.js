// Opens dumps and links. What is on screen stays until its successor has a graph to show.

import { complain, dismiss } from "../alert.js";
import { Core } from "../core.js";
import { byId } from "../dom.js";
import * as page from "../view/page.js";
import { fetchHosted } from "./hosted.js";
import { readFiles } from "./read.js";
import { save } from "./store.js";

/** @typedef {import("./store.js").Recipe} Recipe */
/** @typedef {import("#core").ViewState} ViewState */

const REFRESH_MILLISECONDS = 300;
const LARGEST_SOURCE = 4 << 20;

/** @type {{core: Core, recipe: Recipe} | undefined} */
let opened;
let reading = new AbortController();
/** Settles once the last opening has wound up, so that two never overlap. */
let turn = Promise.resolve();

/** Aborts when the next opening starts. */
export const untilOpening = () => reading.signal;

export const cancel = () => reading.abort();

/**
 * Gives up one opening when its worker fails, and never the opening that has replaced it.
 * @param {AbortSignal} signal
 */
const giveUp = (signal) => () => void (signal === reading.signal && cancel());

/** @param {(signal: AbortSignal) => Promise<void>} task */
function inTurn(task) {
  cancel();
  const { signal } = (reading = new AbortController());
  dismiss();
  turn = turn
    .then(() => (signal.aborted ? undefined : task(signal)))
    .catch(complain)
    .finally(() => {
      byId("loading").hidden = true;
      Core.warmUp();
    });
  return turn;
}

/** @param {Partial<Recipe>} parts */
const newRecipe = (parts) => ({
  id: crypto.getRandomValues(new Uint32Array(3)).join("-"),
  files: [],
  newer: [],
  sources: [],
  ...parts,
});

/** @param {File[]} files */
export const openFiles = (files) => reopen(newRecipe({ files }));

/** @param {string} link */
export const openLink = (link) => reopen(newRecipe({ link }));

/**
 * @param {Recipe} recipe
 * @param {ViewState} [state]
 */
export function reopen(recipe, state) {
  return inTurn(async (signal) => {
    const core = Core.take();
    try {
      await fill(core, recipe, signal, state);
    } finally {
      if (core !== opened?.core) core.stop();
    }
  });
}

/** @param {File[]} files */
export function openNewer(files) {
  return inTurn(async (signal) => {
    if (!opened) return;
    const { core, recipe } = opened;
    await core.call("startSecondRun");
    const { failures, hasFed } = await feed(core, files, signal, () => page.refresh());
    if (hasFed) await Promise.all(failures.map(({ message }) => core.call("warn", message)));
    await core.call("finish");
    if (!hasFed && failures.length) throw new Error(failures[0].message);
    [recipe.files, recipe.newer] = [[...recipe.files, ...recipe.newer], files];
    await windUp(recipe);
  });
}

/**
 * @param {Core} core
 * @param {Recipe} recipe
 * @param {AbortSignal} signal
 * @param {ViewState} [state]
 */
async function fill(core, recipe, signal, state) {
  const hosted = recipe.link && (await core.call("openLink", recipe.link));
  if (hosted && !recipe.files.length) recipe.files = [await fetchHosted(hosted, signal)];
  if (recipe.files.length === 1 && !hosted) core.call("expectViewOf", recipe.files[0]).catch(giveUp(signal));
  // A view that is to be restored may need all of the dump, so nothing is shown before that.
  const showSoFar = async () => {
    if (core === opened?.core) await page.refresh();
    else if (!state && (await core.call("hasGraph")) && core !== opened?.core && !signal.aborted) adopt(core, recipe);
  };
  const { failures } = await feed(core, recipe.files, signal, showSoFar);
  if (recipe.newer.length) {
    await core.call("startSecondRun");
    failures.push(...(await feed(core, recipe.newer, signal, showSoFar)).failures);
  }
  if (signal.aborted && core !== opened?.core) return;
  if (!(await core.call("hasGraph"))) return takeAsSources(failures);
  for (const { file, message } of failures) {
    if (!(await addSource(core, file))) await core.call("warn", message);
  }
  for (const file of recipe.sources) await addSource(core, file);
  if (recipe.files.length) await core.call("finish");
  if (core !== opened?.core) adopt(core, recipe, state);
  await windUp(recipe);
}

/**
 * Reads files into a session, calling `onGrowth` at once for the first batch and then now and again.
 * @param {Core} core
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} onGrowth
 */
async function feed(core, files, signal, onGrowth) {
  let [hasFed, dueAt, growing] = [false, 0, Promise.resolve()];
  const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
  byId("loading-name").textContent = files.length === 1 ? files[0].name : `${files.length} files`;
  byId("loading").hidden = !files.length;
  progress.value = 0;
  /** @param {Uint8Array<ArrayBuffer>} batch */
  const onBatch = (batch) => {
    hasFed = true;
    core.call("feed", batch).catch(giveUp(signal));
    if (performance.now() < dueAt) return;
    dueAt = Infinity;
    growing = onGrowth().then(() => void (dueAt = performance.now() + REFRESH_MILLISECONDS), giveUp(signal));
  };
  const failures = await readFiles(files, signal, onBatch, (share) => (progress.value = Math.floor(share * 100) / 100));
  await growing;
  if (signal.aborted && hasFed)
    await core.call("warn", "Reading was cancelled, so this is only the start of the dump.");
  return { failures, hasFed };
}

/**
 * @param {Core} core
 * @param {File} file
 */
async function addSource(core, file) {
  const text = file.size <= LARGEST_SOURCE && (await file.text().catch(() => ""));
  return Boolean(text && (await core.call("addSource", file.name, text)));
}

/**
 * Files that are no dumps may be the open dump's source code.
 * @param {{file: File, message: string}[]} failures
 */
async function takeAsSources(failures) {
  const known = opened?.recipe.sources.length;
  for (const { file } of failures) {
    if (opened && (await addSource(opened.core, file))) opened.recipe.sources.push(file);
  }
  if (opened && opened.recipe.sources.length !== known) return windUp(opened.recipe);
  const lead = failures.length > 1 ? `None of the ${failures.length} files could be read. ` : "";
  throw new Error(lead + (failures[0]?.message ?? "There is no file to open."));
}

/**
 * @param {Core} core
 * @param {Recipe} recipe
 * @param {ViewState} [state]
 */
function adopt(core, recipe, state) {
  opened?.core.stop();
  opened = { core, recipe };
  core.onDeath = (cause) => recover(recipe, cause);
  page.show(core, recipe, state);
}

/** @param {Recipe} recipe */
async function windUp(recipe) {
  performance.mark("irscope:loaded");
  await page.redraw();
  // Storage may be full or forbidden. All that is lost then is the dump's return after a reload, which says so.
  save(recipe).catch(() => {});
}

/** @type {string | undefined} */
let recoveredId;

/**
 * Reads the dump again in a new worker, back to the last view that was drawn. It tries once until that has worked.
 * @param {Recipe} recipe
 * @param {Error} cause
 */
async function recover(recipe, cause) {
  if (recoveredId === recipe.id) return complain(cause);
  recoveredId = recipe.id;
  const reopening = reopen(recipe, page.lastFrame()?.state);
  complain(`${cause.message} The dump is being opened again in a new one.`);
  await reopening;
  if (opened?.core.isAlive) recoveredId = undefined;
}
