// What the page remembers of the user's choices.

/**
 * A browser may forbid storage. A choice then lasts as long as the page.
 * @param {(storage: Storage) => string | null | void} use
 */
export function withStorage(use) {
  try {
    return use(localStorage) ?? null;
  } catch {
    return null;
  }
}
