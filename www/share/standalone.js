// One HTML file that holds the viewer and a bundle, and needs no network.

import { make } from "../dom.js";

const POLICY =
  "default-src 'none'; script-src data: 'wasm-unsafe-eval'; worker-src blob:; style-src data:; img-src data: blob:; connect-src data:; base-uri 'none'; form-action 'none'";
const PARTS = [
  ["script[src]", "src"],
  ["link[rel=stylesheet]", "href"],
  ["meta[name=irscope-core]", "content"],
  ["meta[name=irscope-worker]", "content"],
];

/** The page as it was served, before any dump was drawn into it. */
const blank = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(blob);
  });
}

/**
 * A part of the program, as a data URL.
 * @param {string} address
 */
async function fetchPart(address) {
  const response = await fetch(address).catch(() => undefined);
  // Some hosts answer for any missing file with a page of their own.
  if (!response?.ok || response.headers.get("content-type")?.startsWith("text/html")) {
    const status = response ? ` (status ${response.status})` : "";
    throw new Error(`No standalone file was made, as ${address} could not be fetched${status}. Reload, and try again.`);
  }
  return dataUrl(await response.blob());
}

/** @param {Blob} bundle */
export async function standalone(bundle) {
  // In a document of its own, changing an address starts no request.
  const copy = document.implementation.createHTMLDocument().importNode(blank, true);
  for (const [selector, attribute] of PARTS) {
    const element = copy.querySelector(selector);
    element?.setAttribute(attribute, await fetchPart(element.getAttribute(attribute) ?? ""));
  }
  copy.querySelector("meta[http-equiv]")?.setAttribute("content", POLICY);
  copy.querySelectorAll("meta[name=irscope-dump], [data-sample]").forEach((element) => element.remove());
  copy.querySelector("head")?.append(make("meta", { name: "irscope-dump", content: await dataUrl(bundle) }));
  return new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" });
}
