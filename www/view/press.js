// A click is lost if its element is replaced between press and release, so painting waits for the release.

let released = Promise.resolve();
let release = () => {};

/** Settles once no button is held down, and its click has been handled. */
export const untilReleased = () => released;

export function watchPresses() {
  addEventListener("pointerdown", ({ target, button }) => {
    if (button !== 0 || !(target instanceof Element && target.closest("button, label, summary, [data-action]"))) return;
    release();
    released = new Promise((resolve) => (release = () => resolve()));
  });
  // The click follows the release within the same task.
  const releaseSoon = () => setTimeout(release);
  for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(type, releaseSoon);
}
