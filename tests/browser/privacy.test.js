// "Replace names…" is one lasting setting, and covers all that leaves the page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync, inflateRawSync } from "node:zlib";
import * as ui from "./support.js";

const app = await ui.launch();
after(app.close);

const MARKER = /zqx|密/i;
const dictionary = Buffer.concat(
  ["dictionary.txt", "dictionary-2.txt"].map((name) =>
    readFileSync(new URL(`../../crates/link/src/${name}`, import.meta.url)),
  ),
);
const box = (page) => page.getByRole("checkbox", { name: "Replace names…" });

/** The text, with the data of each link and bundle in it inflated. */
function inflated(text) {
  const link = (_, data) => inflateRawSync(Buffer.from(data.slice(0, -8), "base64url"), { dictionary });
  const bundle = (_, data) => gunzipSync(Buffer.from(data, "base64"));
  const unbundled = text.replace(/data:application\/gzip;base64,([^"]*)/, bundle).replace(/"data:[^"]*"/g, "");
  return unbundled.replace(/ir2\.\d+\.([\w-]+)/g, link);
}

/** All that the page can give of its view, with the names of the files. */
async function outputs(page) {
  const paths = [];
  for (const name of await page.locator("#exports button:not([data-copy])").allTextContents())
    paths.push(await ui.exported(page, name));
  for (const button of await page.locator("[data-table]:not([data-table=source]) [data-csv]").all()) {
    paths.push(await ui.downloaded(page, () => button.click()));
  }
  const files = paths.map((path) => {
    const bytes = path.endsWith(".png") ? "" : readFileSync(path);
    return basename(path) + inflated(String(path.endsWith(".gz") ? gunzipSync(bytes) : bytes));
  });
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.getByLabel("Note").fill("See ZqxSum in /home/zqx/a.c.");
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await page.getByText("Markdown copied").waitFor();
  return [...files, inflated(await page.evaluate(() => navigator.clipboard.readText()))];
}

test("nothing that leaves the page has a name, and the page still shows them", async () => {
  const page = await app.visit();
  await box(page).check();
  await ui.open(page, { ...ui.text("zqx.log.gz", ""), buffer: readFileSync(ui.fixture("links/private/llvm.log.gz")) });
  await ui.tab(page, "Loops");
  await ui.after(page, () => page.getByLabel("Search nodes").fill("zqx_total"));
  assert.match(await page.textContent("#unit"), MARKER);
  const hidden = await outputs(page);
  assert.ok(hidden.length >= 13);
  for (const output of hidden) assert.doesNotMatch(output, MARKER);
  assert.match(hidden.at(-1), /npx irscope-web LINK/);
  assert.match(await page.textContent("#link-warnings"), /The rest is sent as typed/);

  const standalone = await app.visit(pathToFileURL(await ui.exported(page, "Standalone HTML of this unit")).href);
  await ui.settled(standalone);
  assert.doesNotMatch((await standalone.title()) + (await standalone.textContent("body")), MARKER);
  assert.equal(await standalone.textContent("#counts"), await page.textContent("#counts"));

  await box(page).uncheck();
  assert.ok((await outputs(page)).filter((output) => MARKER.test(output)).length >= 12);
  assert.deepEqual(page.problems, []);
});

test("the setting outlasts a reload, and holds in other tabs", async () => {
  const page = await app.visit();
  const other = await page.context().newPage();
  await other.goto(app.url);
  await ui.open(page, ui.fixture("links/private/spirv.spv"));
  assert.equal(await page.getByRole("checkbox", { name: "Replace names" }).count(), 1);
  await box(page).check();
  await other.locator("#anonymous:checked").waitFor();
  await page.reload();
  await ui.settled(page);
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.getByText("Link copied").waitFor();
  assert.doesNotMatch(inflated(await page.inputValue("#link")), MARKER);
  await box(other).uncheck();
  await page.locator("#anonymous:not(:checked)").waitFor();
});
