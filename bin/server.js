// A static server for dist/ and one dump or link. It listens on loopback only.

import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { Readable, pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import sirv from "sirv";

const dist = fileURLToPath(new URL("../dist", import.meta.url));

/**
 * @param {object} [options]
 * @param {string} [options.file]
 * @param {string} [options.link] Served in place of a file.
 * @param {number} [options.port]
 * @param {string} [options.path] Where the page stands, ending in a slash.
 */
export async function serve({ file, link, port = 0, path = "/" } = {}) {
  const files = sirv(dist, { dev: true, etag: true });
  const server = createServer((request, response) => {
    const url = request.url ?? "";
    // Another site could point a name of its own at this machine, and so read the dump.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? ""))
      return void response.writeHead(403).end();
    if (!url.startsWith(path)) return void response.writeHead(404).end();
    request.url = url.slice(path.length - 1);
    if (!(file || link) || request.url !== "/dump") return void files(request, response);
    response.writeHead(200, {
      "Content-Type": "application/octet-stream",
      "Cache-Control": "no-store",
      "Cross-Origin-Resource-Policy": "same-origin",
      "X-Content-Type-Options": "nosniff",
    });
    pipeline(file ? createReadStream(file) : Readable.from([link]), response, () => {});
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    server,
    url: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}${path}`,
  };
}
