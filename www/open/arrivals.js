// The ways that the user gives a dump: dropped, chosen, pasted, as a sample, or from those that are kept.

import { complain } from "../alert.js";
import { Core } from "../core.js";
import { byId, inputById, make, onClickOf } from "../dom.js";
import { fetchDump } from "./address.js";
import { dumpOfDrop, dumpOfFolder, dumpOfLoose } from "./files.js";
import { watchKept } from "./kept.js";
import { compareWith, dumpOfLink, open, openKept } from "./opening.js";

function watchDrops() {
  const [overlay, newer] = [byId("drop"), byId("drop-newer")];
  // A drop is refused unless the last of these two was cancelled, and the overlay itself causes a dragenter.
  window.ondragenter = window.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    overlay.hidden = false;
    for (const zone of overlay.children) zone.classList.toggle("over", zone === event.target);
  };
  overlay.addEventListener("dragleave", (event) => (overlay.hidden = !event.relatedTarget));
  overlay.addEventListener("pointermove", () => (overlay.hidden = true));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    overlay.hidden = true;
    const dump = dumpOfDrop(event.dataTransfer);
    if (event.target === newer) dump.then(compareWith, complain);
    else open(() => dump);
  });
}

/**
 * @param {HTMLInputElement} input
 * @param {(files: File[]) => unknown} take
 */
function onChoice(input, take) {
  input.onchange = () => {
    if (input.files?.length) take([...input.files]);
    // Otherwise choosing the same file again, once it has been rewritten, would do nothing.
    input.value = "";
  };
  return input;
}

function watchChoosers() {
  const choosers = {
    files: onChoice(inputById("files"), (files) => open(dumpOfLoose(files))),
    folder: onChoice(make("input", { type: "file", webkitdirectory: true }), (files) =>
      open(() => dumpOfFolder(files)),
    ),
    newer: onChoice(make("input", { type: "file", multiple: true }), (files) => compareWith(dumpOfLoose(files))),
  };
  onClickOf("choose", (/** @type {keyof typeof choosers} */ which) => choosers[which].click());
}

/** @param {string} name */
function openSample(name) {
  // With an id that is always the same, a sample is kept once.
  open(async (controller) => ({ ...(await fetchDump(`samples/${name}`, name, controller)), id: `sample ${name}` }));
}

/** @param {ClipboardEvent} event */
function paste({ target, clipboardData }) {
  if (!clipboardData || target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) return;
  const [files, text] = [[...clipboardData.files], clipboardData.getData("text/plain")];
  const dumpOfText = async () =>
    (await Core.ask("isLink", text)) ? dumpOfLink(text) : dumpOfLoose([new File([text], "pasted text")]);
  if (files.length) open(dumpOfLoose(files));
  else if (text) open(dumpOfText);
}

export function watchArrivals() {
  watchDrops();
  watchChoosers();
  watchKept(openKept);
  onClickOf("sample", openSample);
  addEventListener("paste", paste);
}
