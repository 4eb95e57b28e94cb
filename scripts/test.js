// Sets up, builds, and runs the suites that are named, or all of them.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import "./build.js";
import { setUpChromium } from "./chromium.js";
import { root, run } from "./toolchain.js";

/** @param {string} folder */
function runFolder(folder) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith(".test.js"));
  const files = names.sort().map((name) => join(folder, name));
  if (!files.length) throw new Error(`${folder} has no tests`);
  run(process.execPath, "--test", "--test-concurrency=1", "--test-reporter=spec", ...files);
}

/** @type {Record<string, () => void>} */
const SUITES = {
  rust: () => run("cargo", "test", "--locked"),
  browser: () => runFolder("tests/browser"),
  install: () => runFolder("tests/install"),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
if (!chosen.every((name) => name in SUITES)) {
  console.error(`Usage: npm test -- [${Object.keys(SUITES).join("] [")}]`);
  process.exit(2);
}
if (chosen.some((name) => name !== "rust")) await setUpChromium();
for (const name of chosen) SUITES[name]();
