// Shows what the address and the entry of the history stand for, on arrival, Back, Forward and reload.

import { dismiss } from "../alert.js";
import { addressOf, byId } from "../dom.js";
import { currentEntry, newEntry, writeEntry } from "../history.js";
import { dumpOfLoose } from "./files.js";
import { compareWith, dumpOfLink, open, restore, showEmptyPage, waitingDrop } from "./opening.js";
import { withProgress } from "./progress.js";
import { addUnsaved, unsavedDumps } from "./store.js";

/** @typedef {import("./store.js").Dump} Dump */
/** @typedef {{unsaved: Dump[], drop?: {dump: Dump, isNewer: boolean}}} Handover */
/** @typedef {{updateCurrentEntry(options: {state: Handover | null}): void, currentEntry: {getState(): Handover | null | undefined} | null}} Navigation */

/** How the id of a standalone file's own dump starts. */
const EMBEDDED = "embedded ";
const FIRST_TITLE = document.title;

/** @type {Navigation | undefined} */
const navigation = Reflect.get(window, "navigation");

/**
 * @param {string} address Of this page's own origin.
 * @param {string} name
 * @param {AbortController} controller
 */
export function fetchDump(address, name, controller) {
  return withProgress(name, controller, async () => {
    const response = await fetch(address, { signal: controller.signal });
    if (!response.ok) throw new Error(`${name} could not be loaded (status ${response.status}).`);
    return dumpOfLoose([new File([await response.blob()], name)]);
  });
}

/** @param {AbortController} controller */
async function fetchEmbedded(controller) {
  const dump = await fetchDump(addressOf("dump"), FIRST_TITLE, controller);
  return { ...dump, id: EMBEDDED + dump.id };
}

/**
 * Opens the dump that the address or a standalone file holds, if there is one.
 * @param {import("#core").ViewState} [view]
 */
function openAddress(view) {
  const options = { isAddress: true, view };
  const served = new URLSearchParams(location.search).get("open");
  if (location.hash.length > 1) return open(dumpOfLink(location.hash), options);
  if (served) return open((controller) => fetchDump("dump", served, controller), options);
  // An entry of a standalone file may also be of a dump that was dropped on it.
  const isEmbedded = currentEntry()?.runs[0].dumpId.startsWith(EMBEDDED) ?? true;
  if (addressOf("dump") && isEmbedded) return open(fetchEmbedded, options);
}

async function followAddress() {
  const entry = currentEntry();
  await (entry ? restore(entry, () => openAddress(entry.view)) : (openAddress() ?? showEmptyPage()));
}

/**
 * A reload ends the browser's copying of a large file. Where there is a navigation API, its entry carries the
 * files themselves over to the next page, which copies them again.
 */
function handOver() {
  const state = { unsaved: unsavedDumps(), drop: waitingDrop() };
  if (navigation?.currentEntry && (state.unsaved.length || state.drop)) navigation.updateCurrentEntry({ state });
}

/** Goes on with what the page was doing before a reload. */
async function resume() {
  const handover = navigation?.currentEntry?.getState();
  if (handover) navigation?.updateCurrentEntry({ state: null });
  handover?.unsaved.forEach(addUnsaved);
  const drop = handover?.drop;
  // The drop takes over from the entry's dump when it has a graph, as it would have done.
  await Promise.all([followAddress(), drop && (drop.isNewer ? compareWith(drop.dump) : open(drop.dump))]);
}

/** @param {MouseEvent} event */
function goHome(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isHome = !currentEntry()?.runs.length && !location.hash && !location.search;
  writeEntry(isHome ? "replaceState" : "pushState", newEntry([]), location.pathname);
  dismiss();
  showEmptyPage();
}

export function watchAddress() {
  byId("home").onclick = goHome;
  addEventListener("beforeunload", handOver);
  addEventListener("popstate", () => {
    dismiss();
    followAddress();
  });
  return resume();
}
