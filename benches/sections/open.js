import { basename } from "node:path";
import { profileColumns, profileOpening, timeOpening, withPage } from "../page.js";
import { bestOfThree } from "../process.js";
import { printTable, times } from "../table.js";
import { timeOpt } from "./native.js";

export const title = "Opening a dump in the browser";

/** The least that a viewer does if it parses a trace whole. */
async function readAndParse(page, file) {
  const input = await page.evaluateHandle(() => Object.assign(document.createElement("input"), { type: "file" }));
  await input.setInputFiles(file);
  return input.evaluate(async ({ files }) => {
    const start = performance.now();
    JSON.parse(await files[0].text());
    return { ms: performance.now() - start };
  });
}

export async function measure(inputs, site) {
  const [module, trace] = [inputs.plain("module"), inputs.plain("v8")];
  const parsing = await bestOfThree(() => withPage(site, (page) => readAndParse(page, trace)));
  const cases = [[inputs.packed("bgv")], [module, "`opt`", await timeOpt(module)], [trace, "`JSON.parse`", parsing.ms]];
  const rows = [];
  for (const [file, peer, peerMs] of cases) {
    const profile = await bestOfThree(() => profileOpening(site, [file]));
    const hasty = await bestOfThree(() => withPage(site, (page) => timeOpening(page, [file]), true));
    rows.push({
      file: basename(file),
      ...profileColumns(profile),
      "dropped at once: paint, loaded": `${Math.round(hasty.first)}, ${Math.round(hasty.ms)}`,
      beside: peer,
      "its ms": peerMs,
      "first paint, loaded over its": peerMs && `${times(profile.first / peerMs)}, ${times(profile.ms / peerMs)}`,
    });
  }
  printTable(rows);
}
