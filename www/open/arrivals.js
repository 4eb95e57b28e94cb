// The ways that a dump arrives: dropped, chosen, pasted, as a sample, or through the address.

import { complain } from "../alert.js";
import { Core } from "../core.js";
import { addressOf, byId, inputById, make, onClickOf } from "../dom.js";
import * as page from "../view/page.js";
import { cancel, openFiles, openLink, openNewer, reopen, untilOpening } from "./opening.js";
import { rehearse } from "./rehearsal.js";
import { recall, sweep } from "./store.js";

/**
 * Of two files the older comes first, since they may be two runs.
 * @param {File[]} files
 */
const inOrder = (files) => (files.length === 2 ? files.sort((a, b) => a.lastModified - b.lastModified) : files);

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.isFile)
    return [await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  // A reader gives a folder's entries a hundred at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;)
    entries.push(...some);
  const visible = entries.filter(({ name }) => !name.startsWith("."));
  visible.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return (await Promise.all(visible.map(filesIn))).flat();
}

/** @param {DataTransfer} transfer */
async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return inOrder([...transfer.files]);
  return (await Promise.all(entries.map(filesIn))).flat();
}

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
    droppedFiles(event.dataTransfer).then(event.target === newer ? openNewer : openFiles, complain);
  });
}

/**
 * @param {HTMLInputElement} input
 * @param {(files: File[]) => unknown} open
 */
function onChoice(input, open) {
  input.onchange = () => {
    if (input.files?.length) open(inOrder([...input.files]));
    // Otherwise choosing the same file again, once it has been rewritten, would do nothing.
    input.value = "";
  };
  return input;
}

function watchChoosers() {
  const choosers = {
    files: onChoice(inputById("files"), openFiles),
    folder: onChoice(make("input", { type: "file", webkitdirectory: true }), openFiles),
    newer: onChoice(make("input", { type: "file", multiple: true }), openNewer),
  };
  onClickOf("choose", (/** @type {keyof typeof choosers} */ which) => choosers[which].click());
  onClickOf("sample", (name) => openAddress(`samples/${name}`, name).catch(complain));
}

/**
 * @param {string} address Of this page's own origin.
 * @param {string} name
 */
async function openAddress(address, name) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${name} could not be loaded (status ${response.status}).`);
  await openFiles([new File([await response.blob()], name)]);
}

/** @param {string} text */
async function isLink(text) {
  const core = Core.take();
  return core.call("isLink", text).finally(() => core.stop());
}

/** @param {ClipboardEvent} event */
async function paste({ target, clipboardData }) {
  if (!clipboardData || target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) return;
  const [files, text] = [[...clipboardData.files], clipboardData.getData("text/plain")];
  if (files.length) await openFiles(files);
  else if (text) await ((await isLink(text)) ? openLink(text) : openFiles([new File([text], "pasted text")]));
}

/** Shows what this entry of the browser's history stands for. */
async function followAddress() {
  /** @type {import("../view/page.js").Entry | null} */
  const entry = history.state;
  if (entry && entry.id === page.shownId()) return page.dispatch({ restore: entry.view });
  const recipe = entry && (await recall(entry.id).catch(() => undefined));
  const served = new URLSearchParams(location.search).get("open");
  if (recipe) await reopen(recipe, entry.view);
  else if (location.hash.length > 1) await openLink(location.hash);
  else if (addressOf("dump")) await openAddress(addressOf("dump"), document.title);
  else if (served) await openAddress("dump", served);
  else if (entry) complain("The dump that was open here is no longer kept by the browser. Open it again.");
}

export function watchArrivals() {
  watchDrops();
  watchChoosers();
  byId("cancel").onclick = cancel;
  addEventListener("paste", (event) => paste(event).catch(complain));
  addEventListener("popstate", () => followAddress().catch(complain));
  const idle = untilOpening();
  followAddress()
    .catch(complain)
    .then(() => Promise.allSettled([sweep(), rehearse(idle)]));
}
