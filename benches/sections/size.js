import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "../../scripts/commands.js";
import { withPage } from "../page.js";
import { printTable } from "../table.js";

export const title = "Loaded before the first drop";

export async function measure(inputs, site) {
  const names = new Set();
  const note = ({ url }) => names.add(url.split("?")[0].slice(1) || "index.html");
  site.server.on("request", note);
  await withPage(site, (page) => page.evaluate(() => navigator.serviceWorker.ready.then(() => {})));
  site.server.off("request", note);
  const rows = [...names]
    .filter((name) => !name.startsWith("samples/"))
    .map((file) => ({ file, bytes: readFileSync(join(root, "dist", file)) }))
    .map(({ file, bytes }) => ({
      file,
      kB: bytes.length / 1e3,
      "gzipped, kB": gzipSync(bytes, { level: 9 }).length / 1e3,
    }));
  const sum = (key) => rows.reduce((total, row) => total + row[key], 0);
  printTable([...rows, { file: "all", kB: sum("kB"), "gzipped, kB": sum("gzipped, kB") }]);
}
