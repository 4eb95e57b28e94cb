import { basename } from "node:path";
import { timeOpening, unfold, withPage } from "../page.js";
import { printTable } from "../table.js";

export const title = "Drawing a graph in the browser";

export async function measure(inputs, site) {
  const rows = [];
  for (const file of inputs.layoutGraphs()) {
    await withPage(site, async (page) => {
      const { first } = await timeOpening(page, [file]);
      rows.push({ graph: basename(file), "drop to paint, ms": first, "unfolding, ms": await unfold(page) });
    });
  }
  printTable(rows);
}
