// Moving about in a graph, exporting it, and doing so without a mouse or good eyes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import axe from "axe-core";
import * as ui from "./support.js";

const app = await ui.launch();
after(app.close);

async function opened(file = ui.sample("Loops-sieve.bgv.gz"), options = {}) {
  const page = await app.visit(app.url, options);
  await ui.open(page, file);
  await ui.toFirstGraph(page);
  return page;
}

const boxOf = (page, node) => page.locator(`[data-node="${node}"] > rect`).first().boundingBox();

test("stepping keeps the selected node in its place, and back returns", async () => {
  const page = await opened();
  await ui.click(page, page.locator('[data-node="8"]'));
  const before = await boxOf(page, 8);
  await ui.press(page, "ArrowRight");
  await ui.press(page, "ArrowRight");
  assert.equal(await page.textContent("#phase"), "LoopPeelingPhase");
  const now = await boxOf(page, 8);
  assert.ok(Math.hypot(now.x - before.x, now.y - before.y) < 3, JSON.stringify([before, now]));
  await ui.after(page, () => page.goBack());
  assert.equal(await page.textContent("#phase"), "CanonicalizerPhase");
  assert.equal((await ui.facts(page)).Id, "8");
});

test("dragging pans, and Ctrl with the wheel zooms", async () => {
  const page = await opened();
  const before = await boxOf(page, 8);
  await page.mouse.move(300, 500);
  await page.mouse.down();
  await page.mouse.move(360, 540, { steps: 3 });
  await page.mouse.up();
  const panned = await boxOf(page, 8);
  assert.deepEqual([panned.x - before.x, panned.y - before.y].map(Math.round), [60, 40]);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.waitForFunction(
    (width) => document.querySelector('[data-node="8"] > rect').getBoundingClientRect().width > width * 1.2,
    before.width,
  );
});

test("hits are listed, stepped through and marked on the timeline; a neighbourhood hides the rest", async () => {
  const page = await opened();
  await page.getByLabel("Search nodes").fill("class:If loop:30");
  await ui.press(page, "Enter");
  assert.deepEqual(await ui.rows(page, "hits"), [["41", "If"]]);
  assert.equal((await ui.facts(page)).Id, "41");
  assert.ok(await page.locator(".timeline .hits").count());
  await ui.button(page, "Neighbours");
  assert.deepEqual(await ui.drawn(page), ["30", "33", "36", "41", "43"]);
});

test("a dropped source file is shown with its heat, and selects both ways", async () => {
  const positions = [{ file: "/src/a.c", line: 2 }];
  const nodes = [
    { id: 1, class: "Load", opaque: true },
    { id: 2, class: "Add", inputs: [1], position: 0 },
  ];
  const blocks = [
    { name: "loop", nodes: [1, 2], successors: [{ to: "loop", probability: 0.75 }, { to: "end" }] },
    { name: "end" },
  ];
  const page = await opened(ui.text("dump", JSON.stringify({ irscope: 1, graphs: [{ positions, nodes, blocks }] })));
  await ui.open(page, ui.text("a.c", "int f() {\n  n++;\n}\n"));
  assert.deepEqual((await ui.rows(page, "source"))[1], ["2", "4", "n++;"]);
  await ui.click(page, page.getByText("n++;"));
  assert.equal((await ui.facts(page)).Id, "2");
  await page.locator("[data-table=source] [aria-current=true]", { hasText: "n++" }).waitFor();
});

test("a graph of 100,000 nodes and a list of 4,000 units keep the page small", async () => {
  const nodes = Array.from({ length: 100_000 }, (_, id) => ({
    id,
    class: "Op",
    inputs: id > 50 ? [id - 50, id - 49] : [],
  }));
  const page = await opened(ui.text("large", JSON.stringify({ irscope: 1, graphs: [{ nodes }] })));
  const elements = () => page.evaluate(() => document.querySelectorAll("*").length);
  assert.ok((await ui.drawn(page)).length > 0 && (await elements()) < 20_000);
  await ui.press(page, "f");
  assert.ok((await page.locator("#surface .dots").count()) > 0 && (await elements()) < 20_000);
  await ui.open(page, ui.longDump());
  await ui.after(page, () => page.getByLabel("Filter Units").fill("u3999"));
  assert.deepEqual(await ui.rows(page, "units"), [["u3999", "250"]]);
});

test("a view exports as SVG, PNG, DOT and Graph JSON", async () => {
  const page = await opened();
  const nodes = await ui.drawn(page);
  assert.equal(readFileSync(await ui.exported(page, "PNG"), "latin1").slice(1, 4), "PNG");
  assert.match(readFileSync(await ui.exported(page, "DOT"), "utf8"), /^digraph[^]*LoopBegin/);
  const viewer = await app.visit(`file://${await ui.exported(page, "SVG")}`);
  assert.deepEqual(await ui.drawn(viewer), nodes);
  await ui.open(page, await ui.exported(page, "Graph JSON"));
  await ui.toFirstGraph(page);
  assert.deepEqual(await ui.drawn(page), nodes);
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${colorScheme} theme at 1280×720`, async () => {
    const page = await app.visit(app.url, { colorScheme, viewport: { width: 1280, height: 720 } });
    await page.evaluate(axe.source);
    async function check() {
      await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`),
        [],
      );
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
    await check();
    await ui.open(page, ui.sample("Loops-sieve.bgv.gz"));
    for (const key of ["ArrowDown", "2", "3", "4", "5", "6"]) {
      await ui.press(page, key);
      await check();
    }
  });
}
