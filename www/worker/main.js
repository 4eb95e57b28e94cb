// A worker: one instance of the core, which reads files or holds a session.

import { Session, initSync, isLink, readFile } from "#core";

const PROGRESS_MILLISECONDS = 50;
const TINY_DUMP = "define void @f() {\na:\n  br label %b\nb:\n  br i1 true, label %b, label %c\nc:\n  ret void\n}\n";

/** @type {Session} */
let session;

const functions = {
  isLink,
  /** @param {WebAssembly.Module} module */
  start(module) {
    initSync({ module });
    session = new Session();
  },
  /** Browsers compile a function when it is first called. Drawing a tiny graph has that done before the first drop. */
  rehearse() {
    const trial = new Session();
    trial.read(new TextEncoder().encode(TINY_DUMP), "");
    trial.finish();
    trial.frame({ x: 0, y: 0, zoom: 1, width: 100, height: 100 });
    trial.free();
  },
  /**
   * @param {Blob} file
   * @param {string} name
   */
  readBlob(file, name) {
    let toldAt = 0;
    /** @param {number} bytes */
    const tell = (bytes) => {
      if (performance.now() - toldAt < PROGRESS_MILLISECONDS) return;
      toldAt = performance.now();
      postMessage({ bytes });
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
