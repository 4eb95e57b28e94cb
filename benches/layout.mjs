// Prints the time, crossings and area of irscope's layout beside those of Graphviz dot, ELK and dagre.
// Usage: node benches/layout.mjs [folder of .dot and .dot.gz files]

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { pairwiseCrossings, visibleCrossings } from "./layout/crossings.mjs";
import { PEERS, irscope, runPeer } from "./layout/engines.mjs";
import { readGraph } from "./layout/graph.mjs";

const LIMIT_MS = 15_000;
const FOLDERS = ["../../shared/corpus/v8/own/layout", "layout"].map((path) =>
  fileURLToPath(new URL(path, import.meta.url)),
);

/** Counting by pairs is quadratic, so it is left out where there is nothing to compare with. */
function measure({ seconds, width, height, routes }, isCompared) {
  return {
    ms: seconds * 1000,
    crossings: visibleCrossings(routes),
    ...(isCompared && { "by pairs": pairwiseCrossings(routes) }),
    "area (M)": (width * height) / 1e6,
  };
}

const mapValues = (row, change) => Object.fromEntries(Object.entries(row).map(([key, v]) => [key, change(v, key)]));
const rounded = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

const folder = process.argv[2] ?? FOLDERS.find(existsSync);
const graphs = readdirSync(folder)
  .filter((name) => /\.dot(\.gz)?$/.test(name))
  .map((name) => ({ name, family: name.replace(/\d.*/, ""), ...readGraph(join(folder, name)) }))
  .sort((a, b) => a.family.localeCompare(b.family) || a.nodes - b.nodes);

const givenUp = new Set();
for (const graph of graphs) {
  const [rows, finished] = [{ irscope: {} }, []];
  for (const peer of Object.keys(PEERS)) {
    const key = `${peer} ${graph.family}`;
    const drawing = givenUp.has(key) ? "skipped" : runPeer(peer, join(folder, graph.name), LIMIT_MS);
    if (typeof drawing === "string") {
      givenUp.add(key);
      rows[peer] = { note: drawing };
    } else {
      finished.push(measure(drawing, true));
      rows[peer] = mapValues(finished.at(-1), rounded);
    }
  }
  const own = measure(irscope(graph), finished.length > 0);
  rows.irscope = mapValues(own, rounded);
  if (finished.length > 0) {
    const best = (key) => Math.min(...finished.map((peer) => peer[key]));
    rows["irscope / best"] = mapValues(own, (value, key) => rounded(value === best(key) ? 1 : value / best(key)));
  }
  console.log(`\n${graph.name}: ${graph.nodes} nodes, ${graph.edges.length} edges`);
  console.table(rows);
}
