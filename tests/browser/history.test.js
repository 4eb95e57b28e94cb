// What was open stays open: through Back, Forward, reloads, cancels and failed drops, in both browsers.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { sample } from "./support.js";
import { BROWSERS, HELD_FROM, launch, openSite } from "./tab.js";

const scratch = mkdtempSync(join(tmpdir(), "irscope-"));
after(() => rmSync(scratch, { recursive: true }));

function write(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

const UNITS = 40;

/** Units `u0` and on, each a chain of so many nodes. Only the last names `late.c`. A held one stalls about halfway. */
function chains(name, length) {
  const graphs = Array.from({ length: UNITS }, (_, unit) => {
    const nodes = Array.from({ length }, (_, id) => ({ id, class: "Op", inputs: id ? [id - 1] : [], position: 0 }));
    const positions = [{ file: unit === UNITS - 1 ? "late.c" : "early.c", line: 1 }];
    return JSON.stringify({ unit: `u${unit}`, positions, nodes });
  });
  const padding = name.includes("held") ? " ".repeat((2 * HELD_FROM) / UNITS) : "";
  return write(name, `{"irscope":1,"graphs":[${graphs.join(`,${padding}`)}]}`);
}

const [SIEVE, BLOWUP] = [sample("Loops-sieve.bgv.gz"), sample("blowup-changed.log.gz")];
const [HELD, OLD, NEW, NEWEST] = [chains("held", 3), chains("old", 3), chains("new", 5), chains("newest", 7)];
const NOTE = write("note.txt", "Remember the milk.");

async function holdRead(site, tab, act = () => tab.choose(HELD)) {
  await tab.after(() => site.untilHeld(act));
}

const finishRead = (site, tab) => tab.after(site.letReadsGoOn, "loaded");

async function assertReloads(tab) {
  const view = await tab.view();
  await tab.reload();
  assert.deepEqual(await tab.view(), view);
}

const CASES = {
  async "Back, Forward and reload return to the dump and view of each entry"(site, tab) {
    const views = [];
    for (const path of [SIEVE, BLOWUP]) {
      await tab.open(path);
      views.push(await tab.view());
      await tab.press("ArrowRight");
      views.push(await tab.view());
    }
    await tab.after(() => tab.go(-2), "loaded");
    assert.deepEqual(await tab.view(), views[1]);
    await assertReloads(tab);
    await tab.after(() => tab.go(-1));
    assert.deepEqual(await tab.view(), views[0]);
    await tab.after(() => tab.go(3), "loaded");
    assert.deepEqual(await tab.view(), views[3]);
    await tab.go(-4);
    await tab.untilKept(["blowup-changed.log.gz", "Loops-sieve.bgv.gz"]);
  },

  async "a reload during a read shows the same view before the read ends, and the dump before it stays"(site, tab) {
    await tab.open(SIEVE);
    await holdRead(site, tab);
    await tab.press("]");
    await site.untilHeld(() => tab.reload("painted"));
    assert.equal(await tab.text("#unit"), "u1");
    await finishRead(site, tab);
    assert.deepEqual([await tab.text("#unit"), await tab.unitCount()], ["u1", UNITS]);
    await tab.after(() => tab.go(-2), "loaded");
    assert.equal(await tab.text("#unit"), "Loops.sieve(int)");
  },

  async "a reload before the first graph goes on with the drop"(site, tab) {
    const late = write(
      "held-late",
      `{"irscope":1,"graphs":[${" ".repeat(2 * HELD_FROM)}{"nodes":[{"id":1,"class":"A"}]}]}`,
    );
    await tab.open(SIEVE);
    await site.untilHeld(() => tab.choose(late));
    await site.untilHeld(() => tab.reload());
    assert.equal(await tab.text("#title"), "Loops-sieve.bgv.gz");
    await finishRead(site, tab);
    assert.equal(await tab.text("#title"), "held-late");
  },

  async "a reload while the browser still copies a large file loses nothing"(site, tab) {
    const large = chains("held-large", 3);
    truncateSync(large, 300e6);
    await tab.after(() => tab.choose(large));
    await tab.reload("painted");
    assert.deepEqual([await tab.text("#title"), await tab.text("#alert")], ["held-large", ""]);
  },

  async "a note or a word during a read gives an alert, source code is attached, and the read goes on"(site, tab) {
    await holdRead(site, tab);
    await tab.choose(NOTE);
    assert.match(await tab.alert(), /^note\.txt: /);
    await tab.paste("word");
    assert.match(await tab.alert(), /^pasted text: /);
    await tab.after(() => tab.choose(write("early.c", "int early;")));
    assert.match(await tab.text("[data-table=source]"), /int early;/);
    await tab.choose(write("late.c", "int late;"));
    assert.match(await tab.alert(), /^late\.c: /);
    await finishRead(site, tab);
    await tab.until(() => !document.getElementById("alert").textContent);
    assert.deepEqual([await tab.unitCount(), await tab.text("#notice")], [UNITS, ""]);
    await tab.press("[");
    await tab.reload();
    assert.match(await tab.text("[data-table=source]"), /int late;/);
  },

  async "a cancelled read comes back as the same part, with its notice"(site, tab) {
    await holdRead(site, tab, () => tab.choose(OLD, HELD, BLOWUP));
    await tab.until((units) => document.querySelector("[data-table=units] .note").textContent > units, UNITS);
    await tab.after(() => tab.click("#cancel"), "loaded");
    const view = await tab.view();
    assert.match(view.messages.join(), /cancelled/);
    assert.ok((await tab.unitCount()) < 2 * UNITS);
    site.letReadsGoOn();
    await assertReloads(tab);
    await tab.open(OLD);
    await tab.after(() => tab.go(-1), "loaded");
    assert.deepEqual(await tab.view(), view);
  },

  async "Compare during a read waits for the older run, also across a reload"(site, tab) {
    await holdRead(site, tab);
    await tab.compare(NEW);
    assert.match(await tab.text("#loading"), /held[^]*then new/);
    await site.untilHeld(() => tab.reload("painted"));
    site.letReadsGoOn();
    await tab.until(() => history.state.runs.length === 2 && !history.state.isLoading);
    await tab.settled();
    assert.deepEqual([await tab.text("#title"), await tab.text("#notice")], ["held and new", ""]);
    assert.equal(await tab.unitCount(), 2 * UNITS);
    await assertReloads(tab);
  },

  async "two runs are split where a cancelled one ended"(site, tab) {
    await holdRead(site, tab);
    await tab.after(() => tab.click("#cancel"), "loaded");
    const older = await tab.unitCount();
    site.letReadsGoOn();
    await tab.after(() => tab.compare(NEW), "loaded");
    assert.equal(await tab.unitCount(), older + UNITS);
    await assertReloads(tab);
  },

  async "a second Compare replaces the newer run, a failed one changes nothing, and Back undoes each"(site, tab) {
    const overwritten = chains("overwritten", 3);
    await tab.open(overwritten);
    await tab.click("#home");
    await tab.untilKept(["overwritten"]);
    await tab.after(() => tab.go(-1), "loaded");
    writeFileSync(overwritten, "");
    const views = [await tab.view()];
    for (const path of [NEW, NEWEST]) {
      await tab.compare(NOTE);
      assert.match(await tab.alert(), /^note\.txt: /);
      await tab.click("#dismiss");
      assert.deepEqual(await tab.view(), views.at(-1));
      await tab.after(() => tab.compare(path), "loaded");
      views.push(await tab.view());
    }
    assert.deepEqual([await tab.text("#title"), await tab.unitCount()], ["overwritten and newest", 2 * UNITS]);
    await assertReloads(tab);
    for (const view of [views[1], views[0]]) {
      await tab.after(() => tab.go(-1), "loaded");
      assert.deepEqual(await tab.view(), view);
    }
  },

  async "a row that is pressed while the list grows takes the click"(site, tab) {
    await holdRead(site, tab);
    await tab.press("]");
    await tab.page.hover('[data-table=units] [data-row="5"]');
    await tab.page.mouse.down();
    site.letReadsGoOn();
    await tab.until(() => document.getElementById("loading").hidden);
    await tab.page.evaluate(async () => {
      for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
    });
    await tab.after(() => tab.page.mouse.up());
    assert.equal(await tab.text("#unit"), "u5");
  },

  async "the logo leads to the kept dumps, which reopen and can be deleted"(site, tab) {
    await tab.after(() => tab.click('[data-sample="scev-index.dot"]'), "loaded");
    await tab.open(OLD);
    await tab.choose(NOTE);
    await tab.alert();
    await tab.click("#home");
    await tab.untilKept(["old", "scev-index.dot"]);
    await tab.page.reload();
    await tab.untilKept(["old", "scev-index.dot"]);
    assert.match(await tab.text("#kept tr"), /^old8\.\d+ kB.*\d:\d\d/);
    await tab.after(() => tab.click("#kept tr:last-child th button"), "loaded");
    assert.equal(await tab.text("#title"), "scev-index.dot");
    await tab.go(-1);
    await tab.untilKept(["scev-index.dot", "old"]);
    await tab.click('[aria-label="Delete old"]');
    await tab.untilKept(["scev-index.dot"]);
    await tab.go(-1);
    assert.match(await tab.alert(), /no longer kept/);
    assert.ok(await tab.isVisible("#welcome"));
    await tab.click("#delete-all");
    await tab.untilKept([]);
  },

  async "the dumps used longest ago make room, but never one that a tab shows"(site, tab) {
    await tab.open(SIEVE);
    const other = await site.visit();
    const names = Array.from({ length: 21 }, (_, index) => `d${index}`);
    for (const name of names) await other.open(write(name, `digraph { ${name} -> b }`));
    await other.click("#home");
    await other.untilKept([...names.slice(1).reverse(), "Loops-sieve.bgv.gz"]);
    await other.click("#delete-all");
    await other.untilKept(["Loops-sieve.bgv.gz"]);
    assert.match(await other.text("#kept tr"), /Open in another tab/);
    await tab.page.bringToFront();
    await assertReloads(tab);
  },

  async "the theme outlasts a reload"(site, tab) {
    const theme = () => tab.page.evaluate(() => document.documentElement.dataset.theme);
    const first = await theme();
    await tab.click("#theme");
    await tab.page.reload();
    assert.notEqual(await theme(), first);
  },
};

for (const [name, options] of Object.entries(BROWSERS)) {
  describe(name, { skip: !options.executablePath && !options.channel && `${name} is not on PATH` }, () => {
    let browser;
    before(async () => (browser = await launch(options)));
    after(() => browser.close());
    for (const [title, run] of Object.entries(CASES)) {
      test(`${name}: ${title}`, { timeout: 180_000 }, async (t) => {
        const site = await openSite(t, browser);
        const tab = await site.visit();
        await run(site, tab);
        // Firefox counts a request that was given up as an error of the page.
        assert.deepEqual(
          tab.problems.filter((problem) => !problem.startsWith("Failed to load")),
          [],
        );
      });
    }
  });
}
