// A drop of several files: what opened, which unit came from where, and whether they are two runs.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import * as ui from "./support.js";

const app = await ui.launch();
const scratch = mkdtempSync(join(tmpdir(), "irscope-"));
after(() => app.close().then(() => rmSync(scratch, { recursive: true })));

const archive = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** A function of so many additions. */
function llvm(name, additions = 1) {
  const lines = Array.from({ length: additions }, (_, nth) => `  %v${nth + 1} = add i32 %v${nth}, %v0\n`);
  return `define i32 @${name}(i32 %v0) {\n${lines.join("")}  ret i32 %v${additions}\n}\n`;
}

/** Writes files that were changed in the order given, and returns their folder. */
function folderOf(files) {
  const folder = mkdtempSync(join(scratch, "folder-"));
  ui.writeFiles(folder, files);
  Object.keys(files).forEach((name, nth) => utimesSync(join(folder, name), 1e9 + nth, 1e9 + nth));
  return folder;
}

/** The names of the old and the new run, or nothing. */
const runs = (page) => page.locator("#sidebar dd").allTextContents();

async function reload(page) {
  await page.reload();
  await ui.settled(page);
}

test("before.ll is the old run, in a folder and beside a third file", async () => {
  const folder = folderOf({ "before.ll": llvm("work", 5), "after.ll": llvm("work", 2) });
  const third = join(folderOf({ "other.ll": llvm("other") }), "other.ll");
  const page = await app.visit();
  const loose = () => ui.open(page, join(folder, "after.ll"), join(folder, "before.ll"), third);
  for (const give of [() => ui.chooseFolder(page, folder), () => ui.dropFolder(page, folder), loose]) {
    await give();
    assert.deepEqual(await runs(page), ["before.ll", "after.ll"]);
    const [, now, then] = /ends with (\d+) nodes where it had (\d+)/.exec(await page.textContent("#sidebar"));
    assert.equal(then - now, 3);
  }
});

test("where names do not tell, the older file is the old run; Swap and One dump can be undone and outlast a reload", async () => {
  const folder = folderOf({ "z.ll": llvm("work", 5), "a.ll": llvm("work", 2) });
  const page = await app.visit();
  await ui.open(page, join(folder, "a.ll"), join(folder, "z.ll"));
  for (const [button, expected] of [
    ["Swap", ["a.ll", "z.ll"]],
    ["One dump", []],
    ["Compare as two runs", ["z.ll", "a.ll"]],
  ]) {
    await ui.button(page, button);
    assert.deepEqual(await runs(page), expected);
    await reload(page);
    assert.deepEqual(await runs(page), expected);
  }
  await ui.after(page, () => page.evaluate(() => history.go(-2)));
  assert.deepEqual(await runs(page), ["a.ll", "z.ll"]);
});

test("of two archives, the older is the old run", async () => {
  const bytes = readFileSync(archive("junk.zip"));
  const folder = folderOf({ "z.zip": bytes, "a.zip": bytes });
  const page = await app.visit();
  await ui.open(page, join(folder, "a.zip"), join(folder, "z.zip"));
  assert.deepEqual(await runs(page), ["z.zip/good.ll", "a.zip/good.ll"]);
});

test("Compare replaces the newer of two runs that were dropped together", async () => {
  const page = await app.visit();
  await ui.open(page, ui.text("before.ll", llvm("work", 5)), ui.text("after.ll", llvm("work", 2)));
  await ui.drop(page, [join(folderOf({ "third.ll": llvm("work", 9) }), "third.ll")], "#drop-newer");
  assert.deepEqual(await runs(page), ["before.ll", "third.ll"]);
  await reload(page);
  assert.deepEqual(await runs(page), ["before.ll", "third.ll"]);
});

test("two shaders that each have a main are two units", async () => {
  const page = await app.visit();
  await ui.open(page, archive("unrelated.zip"));
  assert.deepEqual(await runs(page), []);
  const mains = (await ui.rows(page, "units")).filter(([unit]) => unit === "main");
  assert.deepEqual(mains.map((row) => row.at(-1)).sort(), ["modes.spv", "tiles.spv"]);
});

test("junk in a zip is named once, under its own name", async () => {
  const page = await app.visit();
  await ui.open(page, archive("junk.zip"));
  const notice = await page.textContent("#notice");
  const times = (word) => notice.split(word).length - 1;
  assert.deepEqual(["notes.txt", "todo.txt", "good.ll", "no dump"].map(times), [1, 1, 0, 1]);
});

test("nine files are listed, and each unit called main has its file", async () => {
  const files = Array.from({ length: 9 }, (_, nth) =>
    ui.text(`${nth}.ll`, llvm(nth % 3 ? `f${nth}` : "main", nth + 1)),
  );
  const page = await app.visit();
  await ui.open(page, ...files);
  const mains = (await ui.rows(page, "units")).filter(([unit]) => unit === "main");
  assert.deepEqual(
    mains.map((row) => row.at(-1)),
    ["0.ll", "3.ll", "6.ll"],
  );
  assert.deepEqual(
    (await ui.rows(page, "files")).map(([name]) => name),
    files.map(({ name }) => name),
  );
  await ui.click(page, page.locator("[data-table=files] .row", { hasText: "4.ll" }));
  assert.equal(await page.textContent("#unit"), "f4");
});

test("a unit keeps its edits and its phase while another is looked at, and through a reload", async () => {
  const graph = (unit, phase, size) => ({
    unit,
    phase,
    nodes: Array.from({ length: size }, (_, id) => ({ id, class: "Load", opaque: true })),
    blocks: [
      { name: "loop", nodes: [0, 1], successors: [{ to: "loop", probability: 0.75 }, { to: "end" }] },
      { name: "end" },
    ],
  });
  const graphs = [graph("a", "first", 2), graph("a", "second", 3), graph("b", "only", 2)];
  const page = await app.visit();
  await ui.open(page, ui.text("dump", JSON.stringify({ irscope: 1, graphs })));
  await ui.press(page, "ArrowRight");
  await ui.tab(page, "Loops");
  const loop = page.locator('#surface [data-block="loop"]');
  await ui.press(page, "ArrowDown");
  await page.getByLabel("Exit loop → end").fill("0.02");
  await ui.press(page, "Tab");
  await ui.click(page, page.locator('[data-table=units] [data-row="1"]'));
  assert.doesNotMatch(await loop.textContent(), /50/);
  await reload(page);
  await ui.click(page, page.locator('[data-table=units] [data-row="0"]'));
  assert.equal(await page.textContent("#phase"), "second");
  assert.match(await loop.textContent(), /^loop50\*/);
});
