// The strip that tells what is being read. Of several reads it shows, and cancels, the one that began last.

import { byId } from "../dom.js";

/** @typedef {{name: string, cancel: () => void, share?: number}} Task */

/** @type {Task[]} */
const tasks = [];

function paint() {
  const task = tasks.at(-1);
  byId("loading").hidden = !task;
  if (!task) return;
  if (byId("loading-name").textContent !== task.name) byId("loading-name").textContent = task.name;
  byId("cancel").onclick = task.cancel;
  if (task.share === undefined) byId("progress").removeAttribute("value");
  else byId("progress").setAttribute("value", task.share.toFixed(2));
}

/**
 * Shows the strip while `work` runs.
 * @template Result
 * @param {string} name
 * @param {AbortController} controller What Cancel aborts.
 * @param {(onProgress: (share: number) => void) => Promise<Result>} work
 */
export async function withProgress(name, controller, work) {
  /** @type {Task} */
  const task = { name, cancel: () => controller.abort() };
  tasks.push(task);
  paint();
  try {
    return await work((share) => {
      task.share = share;
      paint();
    });
  } finally {
    tasks.splice(tasks.indexOf(task), 1);
    paint();
  }
}

/**
 * Says in the strip that a newer run waits for its turn.
 * @param {string} name
 * @param {Promise<void>} turn
 */
export async function whileWaiting(name, turn) {
  const text = (byId("loading-next").textContent = `then ${name}`);
  await turn.finally(() => {
    if (byId("loading-next").textContent === text) byId("loading-next").textContent = "";
  });
}
