// Sets up, builds, and runs the suites that are named, or all of them.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setUpChromium } from "./chromium.js";
import { root, runBeside } from "./commands.js";
import { setUp, setUpRust } from "./toolchain.js";

const SUITES = ["rust", "browser", "install"];
const CARGO_INSTALL = "cargo.test.js";

/**
 * The command that runs the tests of a folder.
 * @param {string} folder
 * @param {(name: string) => boolean} [isWanted]
 */
function testsIn(folder, isWanted = () => true) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith(".test.js") && isWanted(name));
  if (!names.length) throw new Error(`${folder} has no tests`);
  const files = names.sort().map((name) => join(folder, name));
  return [process.execPath, "--test", "--test-concurrency=1", "--test-reporter=spec", ...files];
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
if (!chosen.every((name) => SUITES.includes(name))) {
  console.error(`Usage: npm test -- [${SUITES.join("] [")}]`);
  process.exit(2);
}

// What needs the page runs beside what does not.
const [web, native] = /** @type {string[][][]} */ ([[], []]);
if (chosen.includes("rust")) native.push(["cargo", "test", "--locked"]);
if (chosen.includes("browser")) web.push(testsIn("tests/browser"));
if (chosen.includes("install")) {
  web.push(testsIn("tests/install", (name) => name !== CARGO_INSTALL));
  native.push(testsIn("tests/install", (name) => name === CARGO_INSTALL));
}
if (web.length) {
  setUp();
  await setUpChromium();
  web.unshift([process.execPath, "scripts/build.js"]);
} else {
  setUpRust();
}
await runBeside(web, native);
