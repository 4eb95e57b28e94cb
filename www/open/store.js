// Keeps the open dump in the browser's own storage, so that a reload finds it again.
// A tab holds a lock on its entry, and entries that no tab holds are deleted.

import { createStore, del, get, keys, set } from "idb-keyval";

/**
 * What it takes to open a dump again.
 * @typedef {{id: string, link?: string, files: File[], newer: File[], sources: File[]}} Recipe
 */

const store = () => createStore("irscope", "dumps");
let release = () => {};

/** @param {string} id */
export async function hold(id) {
  const previous = release;
  await new Promise((granted) => {
    const keep = () => new Promise((resolve) => granted((release = () => resolve(undefined))));
    navigator.locks.request(id, { mode: "shared" }, keep).catch(granted);
  });
  previous();
}

export async function sweep() {
  const { held = [] } = await navigator.locks.query();
  for (const id of await keys(store())) {
    if (!held.some((lock) => lock.name === id)) await del(id, store());
  }
}

/** @param {Recipe} recipe */
export async function save(recipe) {
  await hold(recipe.id);
  await set(recipe.id, recipe, store());
  await sweep();
}

/**
 * @param {string} id
 * @returns {Promise<Recipe | undefined>}
 */
export async function recall(id) {
  await hold(id);
  return get(id, store());
}
