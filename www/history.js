// The tab's history. An entry names the kept dumps that it shows, how far they were read, and the view.

/** @typedef {import("#core").ViewState} ViewState */
/**
 * Where a cancelled read ended: in the file of this index, after so many of its events.
 * @typedef {{file: number, events: number}} ReadEnd
 */
/** @typedef {{dumpId: string, end?: ReadEnd}} Run */
/**
 * @typedef {object} Entry
 * @property {string} id The same in all entries that one session can show.
 * @property {Run[]} runs None for the empty page, and two after Compare.
 * @property {boolean} isLoading Whether the view is from before the end of the read.
 * @property {ViewState} [view]
 */

/** Browsers refuse more than a few changes of history in a second. */
const RETRY_MILLISECONDS = 500;

let retryTimer = 0;

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/**
 * @param {Run[]} runs
 * @returns {Entry}
 */
export const newEntry = (runs) => ({ id: randomId(), runs, isLoading: runs.length > 0 });

/** @returns {Entry | undefined} Nothing for an address that has just been entered. */
export const currentEntry = () => (history.state?.runs ? history.state : undefined);

/**
 * @param {"pushState" | "replaceState"} method
 * @param {Entry} entry
 * @param {string} address
 */
export function writeEntry(method, entry, address) {
  clearTimeout(retryTimer);
  try {
    history[method](entry, "", address);
  } catch {
    // The browser found these too many, as when a key is held down. The last one is tried again.
    retryTimer = window.setTimeout(() => writeEntry(method, entry, address), RETRY_MILLISECONDS);
  }
}

addEventListener("popstate", () => clearTimeout(retryTimer));

/** @param {ViewState} view */
const withoutDetails = (view) => JSON.stringify({ ...view, camera: 0, search: 0, tables: 0, note: 0 });

/**
 * Whether a change of view is worth an entry of its own. Panning and typing are not.
 * @param {ViewState} before
 * @param {ViewState} after
 */
export const isNavigation = (before, after) => withoutDetails(before) !== withoutDetails(after);
