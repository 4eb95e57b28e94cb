// Trunk's last step. The page and the worker become one classic script each, so that a standalone file can hold them.

import { join, resolve } from "node:path";
import { build } from "esbuild";
import { root } from "./toolchain.js";

const dist = resolve(root, process.env.TRUNK_STAGING_DIR ?? "dist");

await build({
  absWorkingDir: root,
  entryPoints: { app: "www/main.js", worker: "www/worker/main.js", style: "www/style/main.css" },
  outdir: dist,
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome111", "firefox115", "safari16.4"],
  alias: { "#core": join(dist, "core.js") },
  // The page compiles the core once and hands it to each worker, so the glue never needs its own address.
  define: { "import.meta.url": "undefined", BUILD_BASE: JSON.stringify(process.env.IRSCOPE_BASE ?? "") },
  logLevel: "warning",
});
