// The service worker. It prefers the network, so that an update shows at once, and falls back on its copy.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const cache = `irscope ${worker.registration.scope}`;
const addresses = BUILD.files.map((file) => new URL(file, worker.registration.scope).href);

worker.addEventListener("install", (event) => {
  event.waitUntil(
    caches
      .open(cache)
      .then((copies) => copies.addAll(addresses))
      .then(() => worker.skipWaiting()),
  );
});

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/(index\.html)?([?#].*)?$/s, "");
  if (!addresses.includes(address)) return;
  const copy = async () => (await caches.match(address, { cacheName: cache })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(copy));
});
