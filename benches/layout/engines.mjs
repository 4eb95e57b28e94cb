// The engines that run in the browser. Each turns a graph into `{ ms, width, height, routes }`, with its default settings.

import library from "@dagrejs/dagre";
import Elk from "elkjs/lib/elk.bundled.js";
import { Job, initSync } from "#layout";
import wasm from "#layout.wasm";

const BOX = { width: 120, height: 40 };
const RUNS = 5;

async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [result, performance.now() - start];
}

export async function irscope({ nodes, edges }) {
  initSync({ module: await WebAssembly.compile(wasm) });
  const role = (kind) => (kind === "control" || kind === "effect" ? "Flow" : "Data");
  const links = edges.map(({ from, to, kind }) => ({ from, to, role: role(kind), weight: 0.5 }));
  const job = new Job(JSON.stringify({ boxes: Array(nodes).fill(BOX), groups: [], edges: links }));
  const times = [];
  while (times.length < RUNS) times.push((await timed(() => job.run()))[1]);
  return { ...JSON.parse(job.json()), ms: Math.min(...times), firstMs: times[0] };
}

export async function ELK({ nodes, edges }) {
  const engine = new Elk();
  const graph = {
    id: "graph",
    layoutOptions: { "elk.algorithm": "layered", "elk.direction": "DOWN" },
    children: Array.from({ length: nodes }, (_, id) => ({ id: `n${id}`, ...BOX })),
    edges: edges.map(({ from, to }, id) => ({ id: `e${id}`, sources: [`n${from}`], targets: [`n${to}`] })),
  };
  const [{ width, height, edges: drawn }, ms] = await timed(() => engine.layout(graph));
  const routes = drawn.map(({ sections: [s] }) => [s.startPoint, ...(s.bendPoints ?? []), s.endPoint]);
  return { ms, width, height, routes };
}

export async function dagre({ nodes, edges }) {
  const graph = new library.graphlib.Graph({ multigraph: true }).setGraph({});
  for (let id = 0; id < nodes; id++) graph.setNode(`${id}`, { ...BOX });
  edges.forEach(({ from, to }, id) => graph.setEdge(`${from}`, `${to}`, {}, `${id}`));
  const [, ms] = await timed(() => library.layout(graph));
  const { width, height } = graph.graph();
  return { ms, width, height, routes: graph.edges().map((edge) => graph.edge(edge).points) };
}
