// Fetches the dump that a #url= link points to. This is the page's only request to another origin.

import { byId, dialogById } from "../dom.js";

/**
 * @param {string} url
 * @param {AbortSignal} signal
 */
export async function fetchHosted(url, signal) {
  const dialog = dialogById("consent");
  byId("consent-url").textContent = url;
  dialog.returnValue = "";
  dialog.showModal();
  signal.addEventListener("abort", () => dialog.close());
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue !== "yes") throw new DOMException("Declined", "AbortError");
  const { host, pathname } = new URL(url);
  byId("loading-name").textContent = host;
  byId("progress").removeAttribute("value");
  byId("loading").hidden = false;
  const advice = "Download the file yourself and drop it here.";
  const response = await fetch(url, { credentials: "omit", signal }).catch(() => {
    signal.throwIfAborted();
    throw new Error(`${host} could not be reached, or does not let other sites read its files (CORS). ${advice}`);
  });
  if (!response.ok) throw new Error(`${host} refused the request with status ${response.status}. ${advice}`);
  return new File([await response.blob()], pathname.split("/").pop() || host);
}
