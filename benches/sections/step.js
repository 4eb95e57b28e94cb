import { basename } from "node:path";
import { graphJson } from "../generate.js";
import { timeKey, timeOpening, toFirstGraph, unfold, withPage } from "../page.js";
import { printTable } from "../table.js";

export const title = "Stepping to the next phase";

const STEPS = 10;
/** About as fast as a key is pressed over and over. */
const PAUSE_MILLISECONDS = 150;

/** Steps onward from the phase that is shown, and then back from it, so that no graph is met twice. */
async function walk(page) {
  const shown = () => page.evaluate(() => history.state.view.step);
  const [steps, seen] = [[], new Set([await shown()])];
  for (const key of ["ArrowRight", "ArrowLeft"]) {
    for (let from; steps.length < STEPS && from !== (from = await shown());) {
      await page.waitForTimeout(PAUSE_MILLISECONDS);
      const ms = await timeKey(page, key);
      const nodes = parseInt((await page.textContent("#counts")).replaceAll(",", ""));
      if (!seen.has(await shown())) steps.push({ ms, nodes });
      seen.add(await shown());
    }
  }
  return steps;
}

export async function measure(inputs, site) {
  const rows = [];
  for (const file of [inputs.write("generated.json", graphJson(5000, STEPS + 1)), inputs.packed("bgv")]) {
    for (const drawn of ["as it opens", "unfolded"]) {
      const steps = await withPage(site, async (page) => {
        await timeOpening(page, [file]);
        await toFirstGraph(page);
        if (drawn === "unfolded") await unfold(page);
        return walk(page);
      });
      const [ms, nodes] = ["ms", "nodes"].map((key) => steps.map((step) => step[key]).sort((a, b) => a - b));
      rows.push({
        file: basename(file),
        drawn,
        "median nodes": nodes[steps.length >> 1],
        "median, ms": ms[steps.length >> 1],
        "worst, ms": ms.at(-1),
      });
    }
  }
  printTable(rows);
}
