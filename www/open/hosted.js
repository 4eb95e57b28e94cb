// Fetches the dump that a #url= link points to. This is the page's only request to another origin.

import { byId, dialogById } from "../dom.js";
import { withProgress } from "./progress.js";

const ADVICE = "Download the file yourself and drop it here.";

/**
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function askConsent(url, signal) {
  const [dialog, address] = [dialogById("consent"), byId("consent-url")];
  // Another link may be pasted while the question stands. The answer is to the address that was on show.
  const isOnShow = () => address.textContent === url;
  address.textContent = url;
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  signal.addEventListener("abort", () => isOnShow() && dialog.close());
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "yes" || !isOnShow()) throw new DOMException("Declined", "AbortError");
}

/**
 * @param {string} url
 * @param {AbortController} controller
 * @returns {Promise<import("./store.js").NamedFile>}
 */
export async function fetchHosted(url, controller) {
  const { signal } = controller;
  await askConsent(url, signal);
  const { host, pathname } = new URL(url);
  return withProgress(host, controller, async () => {
    const response = await fetch(url, { credentials: "omit", signal }).catch(() => {
      signal.throwIfAborted();
      throw new Error(`${host} could not be reached, or does not let other sites read its files (CORS). ${ADVICE}`);
    });
    if (!response.ok) throw new Error(`${host} refused the request with status ${response.status}. ${ADVICE}`);
    const name = pathname.split("/").pop() || host;
    return { name, file: new File([await response.blob()], name) };
  });
}
