// Reads the benchmark's graphs: DOT with one statement on each line, and boxes of one size.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** The file's text, its number of nodes, and its edges between node indices, each with its `class` if it has one. */
export function readGraph(path) {
  const bytes = readFileSync(path);
  const text = String(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  const ids = new Map();
  const index = (name) => ids.get(name) ?? ids.set(name, ids.size).get(name);
  for (const [, name] of text.matchAll(/^\s*(\w+) \[label/gm)) index(name);
  const edges = [...text.matchAll(/^\s*(\w+) -> (\w+)(?: \[class="(.*?)")?/gm)].map(([, from, to, kind]) => ({
    from: index(from),
    to: index(to),
    kind: kind ?? "control",
  }));
  return { text, nodes: ids.size, edges };
}
