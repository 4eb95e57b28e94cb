// Heatmaps, lists and exports in a small window, and by keyboard.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import * as ui from "./support.js";

const app = await ui.launch();
after(app.close);

async function opened(view) {
  const page = await app.visit(app.url, { viewport: { width: 1024, height: 700 } });
  await ui.open(page, ui.sample("blowup-changed.log.gz"));
  await ui.tab(page, view);
  return page;
}

const keys = async (page, ...names) => {
  for (const name of names) await page.keyboard.press(name);
};

test("the heatmap scrolls, and is one tab stop in which the arrows move and Enter acts", async () => {
  const page = await opened("Sharing");
  assert.equal(await page.locator(".heatmap .tile").count(), await page.locator(".heatmap .tile text").count());
  const phase = await page.textContent("#phase");
  await page.locator('.heatmap [tabindex="0"]').focus();
  await keys(page, "Home", "ArrowRight", "ArrowDown", "End");
  assert.equal(await page.textContent("#phase"), phase);
  const { row, tip, isInSight } = await page.evaluate(() => {
    const { x, y } = document.activeElement.getBoundingClientRect();
    const isInSight = document.activeElement.contains(document.elementFromPoint(x + 5, y + 5));
    return { ...document.activeElement.dataset, isInSight };
  });
  assert.ok(row > 0 && isInSight);
  assert.equal(await page.locator('.heatmap [tabindex="0"]').count(), 1);
  await ui.press(page, "Enter");
  assert.ok(tip.includes(` after ${await page.textContent("#phase")}\n`) && (await ui.drawn(page)).length > 0);
});

test("a list is one tab stop in which the keys move, and keeps its names legible", async () => {
  const page = await opened("Phases");
  await ui.rows(page, "phases");
  const list = page.locator("#sheet [data-table=phases]");
  const narrowest = await list.locator(".row > :nth-child(2)").first().boundingBox();
  assert.ok(narrowest.width > 180);
  await list.getByText("CSV").focus();
  await keys(page, "Tab", "End", "ArrowUp");
  await ui.press(page, "Enter");
  const current = (number) => list.locator(`[data-row="${number}"][aria-current=true].active`).waitFor();
  await current(Number(await list.locator(".caption .note").textContent()) - 2);
  await keys(page, "Home", "PageDown", "PageUp", "ArrowDown");
  await ui.press(page, "Enter");
  await current(1);
  await keys(page, "ArrowUp", "ArrowUp", "ArrowRight");
  await ui.press(page, "Enter");
  await list.getByText("↓Pass").waitFor();
  await keys(page, "Tab");
  assert.equal(await list.locator(":focus").count(), 0);
});

test("a picture too large for a PNG is refused, and its window is not", async () => {
  const nodes = Array.from({ length: 1400 }, (_, id) => ({ id, class: "Op", inputs: id ? [id - 1] : [] }));
  const page = await app.visit();
  await ui.open(page, ui.text("chain", JSON.stringify({ irscope: 1, graphs: [{ nodes }] })));
  await page.getByText("Export", { exact: true }).click();
  await page.getByRole("button", { name: "PNG", exact: true }).click();
  assert.match(await ui.alertOf(page), /too large for a PNG.*the window alone/);
  const png = readFileSync(await ui.exported(page, "PNG of the window"));
  assert.ok(png.readUInt32BE(20) > 1000 && png.readUInt32BE(20) < 2000);
});
