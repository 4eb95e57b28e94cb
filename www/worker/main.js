// A worker: one instance of the core, which reads files or holds a session.

import { Session, initSync, isLink, readFile } from "#core";

const PROGRESS_MILLISECONDS = 50;

/** @type {Session} */
let session;

const functions = {
  isLink,
  /** @param {WebAssembly.Module} module */
  start(module) {
    initSync({ module });
    session = new Session();
  },
  /**
   * Opens a dump only to have the code for that compiled.
   * @param {Blob} file
   */
  rehearse(file) {
    const trial = new Session();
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
   */
  readBlob(file, name) {
    let toldAt = performance.now();
    /** @param {number} bytes */
    const tell = (bytes) => {
      if (performance.now() - toldAt < PROGRESS_MILLISECONDS) return;
      toldAt = performance.now();
      postMessage({ share: bytes / file.size });
    };
    readFile(file, name, (batch) => postMessage({ batch }, { transfer: [batch.buffer] }), tell);
  },
};

/** @typedef {typeof functions & Omit<Session, "free" | symbol>} Api */

onmessage = ({ data: { method, args } }) => {
  try {
    const owner = method in functions ? functions : session;
    postMessage({ value: Reflect.get(owner, method).apply(owner, args) });
  } catch (error) {
    // A trap, such as running out of memory or stack, leaves the core in no state to go on.
    const isFatal = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    postMessage({ error: error instanceof Error ? error.message : String(error), isFatal });
  }
};
