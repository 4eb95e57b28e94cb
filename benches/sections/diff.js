import { graphJson } from "../generate.js";
import { timeKey, timeOpening, toFirstGraph, withPage } from "../page.js";
import { printTable } from "../table.js";

export const title = "A diff of two graphs of 20,000 nodes";

const STEPS = 5;

export async function measure(inputs, site) {
  const rows = [];
  for (const identity of ["kept", "matched"]) {
    const dump = graphJson(20_000, STEPS + 1).replaceAll('"unit":', `"identity":"${identity}","unit":`);
    const ms = await withPage(site, async (page) => {
      await timeOpening(page, [inputs.write(`${identity}.json`, dump)]);
      await toFirstGraph(page);
      for (const key of ["6", "x"]) await timeKey(page, key);
      const times = [];
      while (times.length < STEPS) times.push(await timeKey(page, "ArrowRight"));
      return times.sort((a, b) => a - b);
    });
    rows.push({ ids: identity, "median, ms": ms[STEPS >> 1], "worst, ms": ms.at(-1) });
  }
  printTable(rows);
}
