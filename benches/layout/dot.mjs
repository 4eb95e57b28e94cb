// Graphviz, run natively, which is faster than any build of it for browsers.

import { spawnSync } from "node:child_process";

const POINTS_PER_INCH = 72;
const CURVE_STEPS = 6;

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

/** Its drawing, or nothing if that takes more than `limit` milliseconds. */
export function dot({ text }, limit) {
  const start = performance.now();
  const { stdout, status } = spawnSync("dot", ["-Tplain"], { input: text, timeout: limit, maxBuffer: 2 ** 30 });
  const ms = performance.now() - start;
  if (status !== 0) return;
  const lines = String(stdout).replaceAll("\\\n", "").split("\n");
  const rows = lines.map((line) => line.split(" "));
  const at = (row, i) => ({ x: row[i] * POINTS_PER_INCH, y: row[i + 1] * POINTS_PER_INCH });
  const routes = rows
    .filter((row) => row[0] === "edge")
    .map((row) => flatten(Array.from({ length: Number(row[3]) }, (_, i) => at(row, 4 + 2 * i))));
  const { x: width, y: height } = at(rows[0], 2);
  return { ms, width, height, routes };
}
