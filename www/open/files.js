// Makes a dump of the files and folders that were dropped or chosen.

import { Core } from "../core.js";
import { dumpOfFiles } from "./opening.js";

/** @typedef {import("./store.js").NamedFile} NamedFile */

const PATH_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {string[]} names */
const nameOfAll = (names) =>
  names.length <= 2 ? names.join(" and ") : `${names[0]} and ${(names.length - 1).toLocaleString("en")} more`;

/** @param {File[]} files */
export function dumpOfLoose(files) {
  const named = files.map((file) => ({ name: file.name, file }));
  return dumpOfFiles(nameOfAll(named.map(({ name }) => name)), named);
}

/**
 * Leaves out `.git` and the like, and puts the rest in the order of their paths.
 * @template {{name: string}} Item
 * @param {Item[]} items
 */
async function withoutClutter(items) {
  const paths = items.map(({ name }) => name);
  const isClutter = await Core.ask("areClutter", paths);
  return items.filter((_, index) => !isClutter[index]).sort((a, b) => PATH_ORDER.compare(a.name, b.name));
}

/** @param {File[]} files All that a chosen folder holds. */
export async function dumpOfFolder(files) {
  const [folder] = files[0].webkitRelativePath.split("/");
  const named = files.map((file) => ({ name: file.webkitRelativePath.slice(folder.length + 1), file }));
  return { ...dumpOfFiles(`${folder}/`, await withoutClutter(named)), isFolder: true };
}

/** @param {FileSystemDirectoryEntry} folder */
async function entriesIn(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (;;) {
    // A reader gives a folder's entries a hundred at a time.
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return entries;
    entries.push(...some);
  }
}

/**
 * @param {FileSystemEntry} entry
 * @param {string} folder The path that it is in, which is empty or ends in a slash.
 */
const pathOf = ({ name, isDirectory }, folder = "") => folder + name + (isDirectory ? "/" : "");

/**
 * @param {FileSystemEntry} entry
 * @param {string} path Its name in the dump.
 * @returns {Promise<NamedFile[]>}
 */
async function filesIn(entry, path) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ name: path, file }];
  }
  const entries = await entriesIn(/** @type {FileSystemDirectoryEntry} */ (entry));
  const wanted = await withoutClutter(entries.map((entry) => ({ name: pathOf(entry, path), entry })));
  return (await Promise.all(wanted.map(({ name, entry }) => filesIn(entry, name)))).flat();
}

/**
 * This must be called during the drop's event, after which the browser empties the transfer.
 * @param {DataTransfer} transfer
 */
export async function dumpOfDrop(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return dumpOfLoose([...transfer.files]);
  const paths = entries.map((entry) => pathOf(entry));
  // Only their own names tell several folders apart.
  const files = await Promise.all(
    entries.map((entry, index) => filesIn(entry, entries.length > 1 ? paths[index] : "")),
  );
  return { ...dumpOfFiles(nameOfAll(paths), files.flat()), isFolder: true };
}
