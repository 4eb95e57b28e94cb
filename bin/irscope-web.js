#!/usr/bin/env node
// Serves the page on loopback, with one dump if one is given.

import { statSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import open from "open";
import { serve } from "./server.js";

const USAGE = `Usage: irscope-web [FILE] [--port N] [--no-open]

Serves irscope on this machine only, and opens FILE in it.`;

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { port: { type: "string" }, "no-open": { type: "boolean" }, help: { type: "boolean", short: "h" } },
  });
  const [file, extra] = positionals;
  if (values.help || extra) {
    console.log(USAGE);
    process.exit(extra ? 2 : 0);
  }
  if (file && !statSync(file).isFile()) throw new Error(`${file} is not a file; drop a folder on the page instead`);
  const port = values.port ?? process.env.PORT;
  const { url } = await (port
    ? serve({ file, port: Number(port) })
    : serve({ file, port: 8080 }).catch(() => serve({ file })));
  const address = file ? `${url}?open=${encodeURIComponent(basename(file))}` : url;
  console.log(`irscope is at ${address}`);
  if (!values["no-open"] && process.stdout.isTTY) await open(address).catch(() => {});
} catch (error) {
  console.error(`irscope-web: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}
