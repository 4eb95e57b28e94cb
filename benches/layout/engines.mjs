// Each engine turns a graph into `{ seconds, width, height, routes }`, with its default settings.
// Run as a program, this lays out one file with one engine, so that the benchmark can set it a time limit.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { BOX, readGraph } from "./graph.mjs";

const POINTS_PER_INCH = 72;
const CURVE_STEPS = 6;
const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const run = (program, args, options) => String(execFileSync(program, args, { maxBuffer: 2 ** 30, ...options }));

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [result, (performance.now() - start) / 1000];
}

export function irscope({ nodes, edges }) {
  const input = JSON.stringify({
    boxes: Array(nodes).fill(BOX),
    groups: [],
    edges: edges.map(({ from, to, kind }) => ({
      from,
      to,
      role: kind === "control" || kind === "effect" ? "Flow" : "Data",
      weight: 0.5,
    })),
  });
  const args = ["run", "--quiet", "--release", "--example", "layout"];
  return JSON.parse(run("cargo", args, { input, cwd: ROOT, stdio: "pipe" }));
}

/** Follows a chain of cubic Bézier curves with short lines. */
function flatten(controls) {
  const points = [controls[0]];
  for (let i = 0; i + 3 < controls.length; i += 3) {
    for (let step = 1; step <= CURVE_STEPS; step++) {
      const [t, u] = [step / CURVE_STEPS, 1 - step / CURVE_STEPS];
      const shares = [u ** 3, 3 * u * u * t, 3 * u * t * t, t ** 3];
      const mix = (axis) => shares.reduce((sum, share, k) => sum + share * controls[i + k][axis], 0);
      points.push({ x: mix("x"), y: mix("y") });
    }
  }
  return points;
}

async function dot({ text }, limit) {
  const [plain, seconds] = await timed(() => run("dot", ["-Tplain"], { input: text, timeout: limit }));
  const lines = plain.replaceAll("\\\n", "").split("\n");
  const rows = lines.map((line) => line.split(" "));
  const at = (row, i) => ({ x: row[i] * POINTS_PER_INCH, y: row[i + 1] * POINTS_PER_INCH });
  const routes = rows
    .filter((row) => row[0] === "edge")
    .map((row) => flatten(Array.from({ length: Number(row[3]) }, (_, i) => at(row, 4 + 2 * i))));
  const { x: width, y: height } = at(rows[0], 2);
  return { seconds, width, height, routes };
}

async function elk({ nodes, edges }) {
  const { default: Elk } = await import("elkjs");
  const engine = new Elk();
  const graph = {
    id: "graph",
    layoutOptions: { "elk.algorithm": "layered", "elk.direction": "DOWN" },
    children: Array.from({ length: nodes }, (_, id) => ({ id: `n${id}`, ...BOX })),
    edges: edges.map(({ from, to }, id) => ({ id: `e${id}`, sources: [`n${from}`], targets: [`n${to}`] })),
  };
  const [{ width, height, edges: drawn }, seconds] = await timed(() => engine.layout(graph));
  const routes = drawn.map(({ sections: [s] }) => [s.startPoint, ...(s.bendPoints ?? []), s.endPoint]);
  return { seconds, width, height, routes };
}

async function dagre({ nodes, edges }) {
  const { default: library } = await import("@dagrejs/dagre");
  const graph = new library.graphlib.Graph({ multigraph: true }).setGraph({});
  for (let id = 0; id < nodes; id++) graph.setNode(`${id}`, { ...BOX });
  edges.forEach(({ from, to }, id) => graph.setEdge(`${from}`, `${to}`, {}, `${id}`));
  const [, seconds] = await timed(() => library.layout(graph));
  const { width, height } = graph.graph();
  return { seconds, width, height, routes: graph.edges().map((edge) => graph.edge(edge).points) };
}

export const PEERS = { dot, elk, dagre };

/** A peer's drawing of the file, or a few words on why there is none. */
export function runPeer(name, path, limit) {
  const args = [fileURLToPath(import.meta.url), name, path, `${limit}`];
  try {
    // The margin lets the child end a program of its own first.
    return JSON.parse(run(process.execPath, args, { timeout: limit + 500, stdio: "pipe" }));
  } catch (error) {
    const cause = `${error.code} ${error.stderr}`;
    if (cause.includes("ETIMEDOUT")) return `over ${limit / 1000} s`;
    return /ENOENT|ERR_MODULE_NOT_FOUND/.test(cause) ? "not installed" : "failed";
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [name, path, limit] = process.argv.slice(2);
  console.log(JSON.stringify(await PEERS[name](readGraph(path), Number(limit))));
}
