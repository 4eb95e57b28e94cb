import { basename } from "node:path";
import { sample } from "../../tests/browser/support.js";
import { timeKey, timeOpening, toFirstGraph, unlessAlerted, withPage } from "../page.js";
import { IRSCOPE, runOnce } from "../process.js";
import { printTable } from "../table.js";

export const title = "Every feature, worst first";

/** Chromium drops any download after the tenth in one second. */
const DOWNLOAD_PAUSE_MILLISECONDS = 150;

const KEYS = [
  ["Text view", "t"],
  ["Loops view", "2"],
  ["Sharing view", "3"],
  ["Evolution view", "4"],
  ["Constants view", "5"],
  ["Phases view", "6"],
  ["back to the Graph view", "1"],
  ["next colouring", "c"],
  ["diff", "x"],
  ["leave the diff", "x"],
];

const subcommands = (file) => [
  ["summary", file],
  ["report", file],
  ["diff", file, file],
  ["check", file, "--max-nodes", "100000000"],
  ["link", file],
  ["render", file],
];

/** These end outside the page, so their time includes driving the browser. One that fails has no time. */
async function timeButton(page, button, done) {
  const start = performance.now();
  try {
    await unlessAlerted(page, Promise.all([done, button.evaluate((element) => element.click())]));
    return performance.now() - start;
  } catch (error) {
    console.error(`${await button.textContent()} failed: ${error.message}`);
    // A picture that would not be legible is meant to be refused.
    if (!/too large for a PNG/.test(error.message)) process.exitCode = 1;
    await page.click("#dismiss");
  }
}

async function timePage(page, file) {
  const times = { open: (await timeOpening(page, [file])).ms };
  await toFirstGraph(page);
  for (const [name, key] of KEYS) times[name] = await timeKey(page, key);
  for (const button of await page.locator("#exports button:not([data-copy])").all()) {
    await page.waitForTimeout(DOWNLOAD_PAUSE_MILLISECONDS);
    times[`export: ${await button.textContent()}`] = await timeButton(page, button, page.waitForEvent("download"));
  }
  const isOpen = () => document.getElementById("sharing").open;
  times["copy link"] = await timeButton(page, page.locator("#copy-link"), page.waitForFunction(isOpen));
  await page.keyboard.press("Escape");
  // Typing would start the search by itself.
  await page.locator("#search").evaluate((input) => Object.assign(input, { value: "uses:>1" }).focus());
  times.search = await timeKey(page, "Enter");
  return times;
}

export async function measure(inputs, site) {
  const rows = {};
  for (const file of [sample("Loops-sieve.bgv.gz"), inputs.packed("bgv"), inputs.plain("module")]) {
    const times = await withPage(site, (page) => timePage(page, file));
    for (const args of subcommands(file)) times[`\`irscope ${args[0]}\``] = (await runOnce([IRSCOPE, ...args])).ms;
    for (const [feature, ms] of Object.entries(times)) (rows[feature] ??= {})[`${basename(file)}, ms`] = ms;
  }
  const worst = (row) => Math.max(...Object.values(row).map((ms) => ms ?? Infinity));
  const sorted = Object.entries(rows).sort(([, a], [, b]) => worst(b) - worst(a));
  printTable(sorted.map(([feature, row]) => ({ feature, ...row })));
}
