// Reads files in a few workers, and hands on what they learn in the order of the files.

import { messageOf } from "../alert.js";
import { Core } from "../core.js";

const MOST_READERS = 4;
/** Asking for a file's size waits for the disk, so past this many, each file counts the same in the progress. */
const MOST_SIZED = 100;

/**
 * @param {File[]} files
 * @param {AbortSignal} signal Ends the reading at once.
 * @param {(batch: Uint8Array<ArrayBuffer>) => void} onBatch
 * @param {(share: number) => void} onProgress
 * @returns {Promise<{file: File, message: string}[]>} The files that could not be read.
 */
export async function readFiles(files, signal, onBatch, onProgress) {
  const jobs = files.map((file) => ({
    file,
    batches: /** @type {Uint8Array<ArrayBuffer>[]} */ ([]),
    weight: files.length > MOST_SIZED ? 1 : file.size,
    share: 0,
    isDone: false,
    message: "",
  }));
  const total = jobs.reduce((sum, job) => sum + job.weight, 0);
  const unclaimed = jobs.values();
  let [head, read] = [0, 0];

  /**
   * @param {(typeof jobs)[number]} job
   * @param {number} share
   */
  function advance(job, share) {
    read += (share - job.share) * job.weight;
    job.share = share;
    onProgress(total && read / total);
    for (; head < jobs.length; head++) {
      jobs[head].batches.splice(0).forEach(onBatch);
      if (!jobs[head].isDone) break;
    }
  }

  async function work() {
    let core = Core.take();
    signal.addEventListener("abort", () => core.stop());
    for (const job of unclaimed) {
      if (signal.aborted) break;
      if (!core.isAlive) core = Core.take();
      core.onNews = ({ batch, share }) => {
        if (batch) job.batches.push(batch);
        advance(job, share ?? job.share);
      };
      await core.call("readBlob", job.file, job.file.name).catch((error) => {
        if (!signal.aborted) job.message = (core.isAlive ? "" : `${job.file.name}: `) + messageOf(error);
      });
      job.isDone = true;
      advance(job, 1);
    }
    core.stop();
  }

  const readers = Math.min(files.length, MOST_READERS, navigator.hardwareConcurrency);
  await Promise.all(Array.from({ length: readers }, work));
  return jobs.filter((job) => job.message);
}
