import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { buildSync } from "esbuild";
import { root } from "../../scripts/commands.js";
import { drawn, fixture, launch, settled } from "../browser/support.js";
import { TWINS, emptyFolder, optionsIn, repositoryUrl, shellIn, target } from "./support.js";

const browser = await launch();
after(browser.close);

const IN_NODE = `
import { readFileSync } from "node:fs";
import { Session, report } from "irscope-web";

const [graph] = JSON.parse(report(readFileSync("twins #1.json"), "twins")).graphs;
const session = new Session();
session.openLink(process.argv[2]);
const { unit } = session.frame({ x: 0, y: 0, zoom: 1, width: 800, height: 600 });
console.log(JSON.stringify([graph.unique, graph.nonequivalent, unit]));
`;

const IN_TYPESCRIPT = `
import { Session, report, type Frame } from "irscope-web";

export const json: string = report(new Uint8Array(), "a");
export const frame: Frame = new Session().frame({ x: 0, y: 0, zoom: 1, width: 800, height: 600 });
// @ts-expect-error: a dump is bytes.
report("text", "a");
`;

function install(t, source, env) {
  const folder = emptyFolder(t);
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  writeFileSync(join(folder, "twins #1.json"), TWINS);
  shellIn(folder, env)("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  return folder;
}

async function serveTwins(t, folder) {
  const args = ["--no", "--", "irscope-web", "twins #1.json", "--port", "0"];
  const npx = spawn("npx", args, { ...optionsIn(folder), detached: true, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => npx.exitCode === null && process.kill(-npx.pid));
  for await (const line of createInterface(npx.stdout)) return line.split(" ").at(-1);
  assert.fail("irscope-web printed no address");
}

async function checkPage(t, folder) {
  const address = await serveTwins(t, folder);
  assert.equal(new URL(address).hostname, "127.0.0.1");
  const page = await browser.visit(address);
  await settled(page);
  assert.equal(await page.textContent("#title"), "twins #1.json");
  assert.deepEqual(await drawn(page), ["1", "2", "3"]);
  assert.deepEqual(page.problems, []);
}

function checkNode(folder) {
  writeFileSync(join(folder, "main.js"), IN_NODE);
  const [, link] = /^bgv\S* (\S+)/.exec(readFileSync(fixture("links/version-1.txt"), "utf8"));
  const [unique, nonequivalent, unit] = JSON.parse(shellIn(folder)(process.execPath, "main.js", link));
  assert.deepEqual([unique, nonequivalent], [3, 2]);
  assert.match(unit, /sieve/);
}

function checkTypes(folder) {
  writeFileSync(join(folder, "typed.ts"), IN_TYPESCRIPT);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "esnext,dom"];
  shellIn(folder)(process.execPath, join(root, "node_modules/typescript/bin/tsc"), ...flags, "typed.ts");
}

/** Bundles the package for a browser, and runs it in a page that knows nothing else of irscope. */
async function checkOtherPage(folder) {
  const contents = 'export { default, report } from "irscope-web";';
  const bundled = buildSync({ stdin: { contents, resolveDir: folder }, bundle: true, format: "esm", write: false });
  const page = await browser.visit("about:blank");
  const files = {
    "index.html": { contentType: "text/html", body: "<title>Another page</title>" },
    "core.js": { contentType: "text/javascript", body: bundled.outputFiles[0].text },
    "irscope_core_bg.wasm": { path: join(folder, "node_modules/irscope-web/dist/irscope_core_bg.wasm") },
  };
  for (const [name, response] of Object.entries(files)) {
    await page.route(`**/other/${name}`, (route) => route.fulfill(response));
  }
  await page.goto(`${browser.url}other/index.html`);
  const json = await page.evaluate(async (dump) => {
    const core = await import(new URL("core.js", location.href).href);
    await core.default();
    return core.report(new TextEncoder().encode(dump), "twins");
  }, TWINS);
  assert.equal(JSON.parse(json).graphs[0].nonequivalent, 2);
}

test("the packed package", async (t) => {
  const packs = emptyFolder(t);
  shellIn(root)("npm", "pack", "--pack-destination", packs);
  const folder = install(t, join(packs, readdirSync(packs)[0]));
  await t.test("opens a file with npx", (t) => checkPage(t, folder));
  await t.test("loads itself in Node", () => checkNode(folder));
  await t.test("has types", () => checkTypes(folder));
  await t.test("works in another page", () => checkOtherPage(folder));
});

test("the package from a git URL", async (t) => {
  // Cargo goes by file times. With old ones it takes what the checkout compiled from the same sources.
  const hooks = emptyFolder(t);
  const age = "#!/bin/sh\ngit ls-files -z | xargs -0 touch -t 202001010000\n";
  writeFileSync(join(hooks, "post-checkout"), age, { mode: 0o755 });
  const folder = install(t, `git+${repositoryUrl("npm")}`, {
    CARGO_TARGET_DIR: target,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "core.hooksPath",
    GIT_CONFIG_VALUE_0: hooks,
  });
  await t.test("opens a file with npx", (t) => checkPage(t, folder));
  await t.test("loads itself in Node", () => checkNode(folder));
});
