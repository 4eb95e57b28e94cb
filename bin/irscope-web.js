#!/usr/bin/env node
// Serves the page on loopback, with one dump or link if one is given.

import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import open from "open";
import { serve } from "./server.js";

const USAGE = `Usage: irscope-web [FILE | LINK] [--port N] [--no-open]

Serves irscope on this machine only, and opens FILE or LINK in it.`;

/**
 * What to serve for an argument, and the name that the page gives it.
 * @param {string} argument
 */
async function contentOf(argument) {
  if (!existsSync(argument) && (await import("../lib/node.js")).isLink(argument))
    return { link: argument, name: "link" };
  if (!statSync(argument).isFile()) throw new Error(`${argument} is not a file; drop a folder on the page instead`);
  return { file: argument, name: basename(argument) };
}

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { port: { type: "string" }, "no-open": { type: "boolean" }, help: { type: "boolean", short: "h" } },
  });
  const [argument, extra] = positionals;
  if (values.help || extra) {
    console.log(USAGE);
    process.exit(extra ? 2 : 0);
  }
  const content = argument ? await contentOf(argument) : undefined;
  const port = values.port ?? process.env.PORT;
  const { url } = await (port
    ? serve({ ...content, port: Number(port) })
    : serve({ ...content, port: 8080 }).catch(() => serve(content)));
  const address = content ? `${url}?open=${encodeURIComponent(content.name)}` : url;
  console.log(`irscope is at ${address}`);
  if (!values["no-open"] && process.stdout.isTTY) await open(address).catch(() => {});
} catch (error) {
  console.error(`irscope-web: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}
