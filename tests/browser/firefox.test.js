// The main job in Firefox, driven over WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { serve } from "../../bin/server.js";
import { onPath, sample } from "./support.js";

const executablePath = onPath("firefox-esr", "firefox");

test(
  "Firefox shows the graph, both heatmaps and the evolution",
  { skip: !executablePath && "Firefox is not on PATH" },
  async (t) => {
    const { server, url } = await serve({ path: "/some/where/" });
    t.after(() => server.close());
    const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(url);
    await (await page.$("input[type=file]")).uploadFile(sample("Loops-sieve.bgv.gz"));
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
