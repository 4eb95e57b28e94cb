// The main job in Firefox, driven over WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sample } from "./support.js";
import { BROWSERS, launch, openSite } from "./tab.js";

test(
  "Firefox shows the graph, both heatmaps and the evolution",
  { skip: !BROWSERS.Firefox.executablePath && "Firefox is not on PATH" },
  async (t) => {
    const browser = await launch(BROWSERS.Firefox);
    const site = await openSite(t, browser);
    t.after(() => browser.close());
    const tab = await site.visit();
    await tab.open(sample("Loops-sieve.bgv.gz"));
    const { page } = tab;
    await page.keyboard.press("g");
    const textOf = async (selector) =>
      (await page.waitForSelector(selector)).evaluate((element) => element.textContent);
    assert.match(await textOf('.heat4[data-node="30"]'), /LoopBegin/);
    assert.match(await textOf(".findings button"), /LoopPeelingPhase/);
    await page.click("[data-view=loops]");
    assert.match(await textOf('[data-block="30"]'), /39\.7/);
    await page.click("[data-view=sharing]");
    assert.equal(await textOf('.tile[data-tip^="AddNode after LoopPeelingPhase"]'), "9");
    await page.click("[data-view=evolution]");
    assert.match(await textOf("#overlay pre"), /#10 = \{2,\+,1\}<L8>/);
  },
);
