// The main job, and the six questions that a user brings, each within three clicks of the drop.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import * as ui from "./support.js";

const app = await ui.launch();
after(app.close);

const SIEVE = ui.sample("Loops-sieve.bgv.gz");
const fillOf = (page, selector) => page.$eval(`${selector} > rect`, (rect) => getComputedStyle(rect).fill);

async function dropped(path, options) {
  const page = await app.visit(app.url, options);
  await ui.drop(page, [path]);
  await ui.toFirstGraph(page);
  return page;
}

test("a Graal dump shows its graph, both heatmaps and a scalar-evolution DAG", async () => {
  const page = await dropped(SIEVE);
  assert.equal(await page.textContent("#counts"), "47 unique · 47 distinct");
  assert.ok((await ui.drawn(page)).includes("30"));
  assert.equal(await page.locator("#surface").getByText("FrameState").count(), 0);
  assert.equal(await fillOf(page, '[data-node="0"]'), "rgb(255, 251, 234)");
  assert.equal(await fillOf(page, '[data-node="30"]'), "rgb(244, 127, 75)");
  await page.hover('[data-node="30"]');
  await page.locator("#tip", { hasText: "LoopBeginNode" }).waitFor();

  await ui.tab(page, "Loops");
  assert.equal((await ui.drawn(page, "block")).length, 10);
  assert.deepEqual(await ui.rows(page, "loops"), [
    ["30", "2", "4", "39.7"],
    ["8", "1", "28.8", "28.8"],
  ]);

  await ui.tab(page, "Sharing");
  await ui.click(page, page.locator('.tile[data-tip^="AddNode after LoopPeelingPhase"]'));
  assert.equal(await page.textContent("#phase"), "LoopPeelingPhase");
  assert.equal(await page.locator("#surface .hit").count(), 9);

  await ui.tab(page, "Evolution");
  assert.ok(await page.locator("#surface").getByText("RecurrentAddExpr").count());
  assert.deepEqual(page.problems, []);
});

test("dark colours keep hot and cool apart", async () => {
  const page = await dropped(SIEVE, { colorScheme: "dark" });
  assert.equal(await fillOf(page, '[data-node="0"]'), "rgb(44, 42, 46)");
  assert.equal(await fillOf(page, '[data-node="30"]'), "rgb(221, 116, 52)");
});

for (const [name, pass] of [
  ["blowup-changed.log.gz", "LoopFullUnrollPass"],
  ["Growth-fullUnroll.bgv.gz", "LoopFullUnrollPhase"],
]) {
  test(`which pass blew up ${name}, and with what?`, async () => {
    const page = await dropped(ui.sample(name));
    const finding = page.locator(".findings button");
    assert.match(await finding.first().textContent(), new RegExp(pass));
    await ui.click(page, finding);
    assert.ok(await page.locator("#surface .figure.added, .line[data-change=added]").count());
    assert.ok(Number((await ui.rows(page, "changes"))[0][1]) > 10);
  });
}

test("what is duplicated?", async () => {
  const page = await dropped(ui.fixture("firrtl/Beacon.fir"));
  await ui.tab(page, "Sharing");
  await ui.rows(page, "duplicates");
  await ui.click(page, page.locator("[data-table=duplicates] .row"));
  assert.equal((await ui.facts(page))["Equal nodes"], "2");
  assert.ok((await page.locator("#surface text.badge", { hasText: "×2" }).count()) >= 2);
});

test("which loops are hot, and because of which branch?", async () => {
  const page = await dropped(SIEVE);
  await ui.tab(page, "Loops");
  await ui.rows(page, "loops");
  await ui.click(page, page.locator("[data-table=loops] .row"));
  assert.equal((await ui.facts(page))["With outer loops"], "28.8 × 4 = 115");
  const [exit, cool] = [page.getByLabel("Exit B30 → B38"), await fillOf(page, '[data-block="30"]')];
  await exit.fill("0.01");
  await ui.after(page, () => exit.press("Enter"));
  assert.equal((await ui.rows(page, "loops"))[0][2], "100*");
  assert.notEqual(await fillOf(page, '[data-block="30"]'), cool);
  await ui.button(page, "Undo edit");
  assert.equal((await ui.rows(page, "loops"))[0][2], "4");
});

test("how does this value evolve?", async () => {
  const page = await dropped(SIEVE);
  await ui.click(page, page.locator('[data-node="27"]'));
  await ui.tab(page, "Evolution");
  assert.equal((await page.textContent("#overlay pre")).split("\n")[0], "#27 = {4,+,2}<L8>");
  assert.equal(
    await page
      .locator("#surface")
      .getByText(/(Before|After) simplification/)
      .count(),
    2,
  );
});

test("which constants are used most, and which would be pooled?", async () => {
  const nodes = [
    { id: 1, class: "C", type: "f32", value: "0.0", constant: true },
    { id: 2, class: "C", type: "f32", value: "-0.0", constant: true },
    { id: 3, class: "Use", inputs: [1, 2, 2] },
  ];
  const page = await app.visit();
  await ui.open(page, ui.text("pool", JSON.stringify({ irscope: 1, graphs: [{ nodes }] })));
  await ui.tab(page, "Constants");
  const pool = [
    ["f32", "-0.0", "0x80000000", "2", "2", "pooled"],
    ["f32", "0.0", "0x00000000", "1", "1", ""],
  ];
  assert.deepEqual(await ui.rows(page, "constants"), pool);
  const csv = await ui.downloaded(page, () => page.locator("[data-table=constants]").getByText("CSV").click());
  assert.equal(readFileSync(csv, "utf8").split("\r\n")[1], pool[0].join());
});

test("what changed between two runs?", async () => {
  const run = (sizes) => {
    const nodes = (size) =>
      Array.from({ length: size }, (_, id) => ({ id, class: "Add", value: id, inputs: id ? [0] : [] }));
    return JSON.stringify({
      irscope: 1,
      graphs: Object.entries(sizes).map(([phase, size]) => ({ unit: "f", phase, nodes: nodes(size) })),
    });
  };
  const page = await app.visit();
  await ui.open(
    page,
    ui.text("old", run({ Parse: 3, Inline: 5, Lower: 6 })),
    ui.text("new", run({ Parse: 3, Check: 3, Inline: 9, Lower: 10 })),
  );
  const difference = page.locator(".findings button");
  assert.match(
    await difference.first().textContent(),
    /f first differs after Inline, and ends with 10 nodes where it had 6/,
  );
  await ui.click(page, difference);
  assert.deepEqual(await ui.rows(page, "changes"), [["Add", "4", "0", "0"]]);
  assert.ok(await page.getAttribute(".curve.old", "points"));
});
