// A worker: one instance of the core, which reads files or holds a session.

import { Session, initSync, isClutter, isLink, readFile } from "#core";

const PROGRESS_MILLISECONDS = 50;
/** A trap, or running out of memory or stack, leaves the core in no state to go on. The last name is Firefox's. */
const FATAL_ERRORS = ["RuntimeError", "RangeError", "InternalError"];

/** @type {Session} */
let session;

const functions = {
  isLink,
  /** @param {string[]} paths */
  areClutter: (paths) => paths.map((path) => isClutter(path)),
  /** @param {WebAssembly.Module} module */
  start(module) {
    initSync({ module });
    session = new Session();
    session.openOnEvidence();
  },
  /**
   * Opens a dump only to have the code for that compiled.
   * @param {Blob} file
   */
  warmUp(file) {
    const trial = new Session();
    trial.openOnEvidence();
    trial.expectViewOf(file);
    readFile(
      file,
      "",
      (batch) => trial.feed(batch),
      () => {},
    );
    trial.finish();
    const frame = trial.frame({ x: 0, y: 0, zoom: 1, width: 1000, height: 700 });
    trial.free();
    return frame;
  },
  /**
   * @param {Blob} file
   * @param {string} name
   * @param {number} [mostEvents]
   * @param {boolean} [isInFolder]
   */
  readBlob(file, name, mostEvents, isInFolder) {
    let toldAt = performance.now();
    /** @param {number} bytes */
    const tell = (bytes) => {
      if (performance.now() - toldAt < PROGRESS_MILLISECONDS) return;
      toldAt = performance.now();
      postMessage({ share: bytes / file.size });
    };
    /** @type {Parameters<typeof readFile>[2]} */
    const send = (bytes, events) => postMessage({ batch: { bytes, events } }, { transfer: [bytes.buffer] });
    readFile(file, name, send, tell, mostEvents, isInFolder);
  },
};

/** @typedef {typeof functions & Omit<Session, "free" | symbol>} Api */

onmessage = ({ data: { method, args } }) => {
  try {
    const owner = method in functions ? functions : session;
    postMessage({ value: Reflect.get(owner, method).apply(owner, args) });
  } catch (error) {
    const isFatal = error instanceof Error && FATAL_ERRORS.includes(error.name);
    postMessage({ error: error instanceof Error ? error.message : String(error), isFatal });
  }
};
