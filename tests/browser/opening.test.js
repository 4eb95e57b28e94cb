// However a dump arrives, and whatever goes wrong, the page ends in a sane state.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import * as ui from "./support.js";

const app = await ui.launch();
const scratch = mkdtempSync(join(tmpdir(), "irscope-"));
after(() => app.close().then(() => rmSync(scratch, { recursive: true })));

const SIEVE = ui.sample("Loops-sieve.bgv.gz");
const llvm = (name) => `define i32 @${name}(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n`;
const choose = (page, ...files) => page.setInputFiles("input[type=file]", files);
const unitCount = async (page) => Number(await page.textContent("[data-table=units] .caption .note"));

test("bad input gives an alert that names the cause, and what was open stays", async () => {
  const page = await app.visit();
  await ui.open(page, SIEVE);
  await choose(page, ui.text("a.bc", Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35, 0x14, 0, 0])));
  assert.match(await ui.alertOf(page), /a\.bc.*llvm-dis/);
  await ui.tab(page, "Loops");
  assert.equal((await ui.drawn(page, "block")).length, 10);
});

test("a cut dump and a stray file cost nothing else, and are named", async () => {
  const page = await app.visit();
  const cut = ui.text("cut", gunzipSync(readFileSync(SIEVE)).subarray(0, 60_000));
  await ui.open(page, cut, ui.text("notes", "hello"), ui.text("wide", Buffer.from(`\ufeff${llvm("f")}`, "utf16le")));
  assert.deepEqual(
    (await ui.rows(page, "units")).map(([unit]) => unit),
    ["Loops.sieve(int)", "f"],
  );
  assert.match(await page.textContent("#notice"), /cut: .*byte[^]*notes: /);
});

test("pasted text and a dropped folder open", async () => {
  const page = await app.visit();
  await ui.after(page, () => ui.paste(page, llvm("pasted").replaceAll("\n", "\r\n")), "loaded");
  assert.equal(await page.textContent("#unit"), "pasted");
  mkdirSync(join(scratch, "inner"));
  for (let file = 0; file < 120; file++) writeFileSync(join(scratch, "inner", `${file}`), llvm(`f${file}`));
  const devtools = await page.context().newCDPSession(page);
  const drag = (type) =>
    devtools.send("Input.dispatchDragEvent", {
      type,
      x: 300,
      y: 400,
      data: { items: [], files: [scratch], dragOperationsMask: 1 },
    });
  await ui.after(
    page,
    async () => {
      for (const type of ["dragEnter", "dragOver", "drop"]) await drag(type);
    },
    "loaded",
  );
  assert.equal(await unitCount(page), 120);
});

test("the first graph shows while the rest is read, and reading can be cancelled", async () => {
  const page = await app.visit();
  await page.evaluate(() => {
    const cancelAtOnce = () => document.querySelector("[data-node]") && document.getElementById("cancel").click();
    new MutationObserver(cancelAtOnce).observe(document.getElementById("surface"), { childList: true });
  });
  await ui.open(page, ui.longDump());
  assert.match(await page.textContent("#notice"), /cancelled/);
  assert.ok((await unitCount(page)) < 4000);
});

test("a second drop during the first wins", async () => {
  const page = await app.visit();
  await choose(page, ui.longDump());
  await choose(page, ui.text("between", llvm("between")));
  await choose(page, ui.text("second", llvm("second")));
  await page.locator("#unit", { hasText: "second" }).waitFor();
  await ui.tab(page, "Phases");
  assert.equal(await unitCount(page), 1);
});

test("when the worker dies, the page says so and comes back to the same view", async () => {
  const page = await app.visit();
  await ui.open(page, SIEVE);
  await ui.tab(page, "Loops");
  const trapOnFit = () => {
    const serve = self.onmessage;
    const isFit = ({ data }) => data.method === "act" && data.args[0].all.includes("fit");
    self.onmessage = (event) => (isFit(event) ? postMessage({ error: "unreachable", isFatal: true }) : serve(event));
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(trapOnFit).catch(() => {})));
  await ui.after(page, () => page.keyboard.press("f"), "loaded");
  assert.match(await ui.alertOf(page), /worker stopped/);
  await ui.press(page, "ArrowDown");
  assert.equal((await ui.drawn(page, "block")).length, 10);
});

test("a file that changes on disk changes nothing that is open", async () => {
  const [page, path] = [await app.visit(), join(scratch, "changing")];
  writeFileSync(path, readFileSync(SIEVE));
  await ui.open(page, path);
  writeFileSync(path, llvm("other"));
  await ui.press(page, "ArrowRight");
  assert.equal(await page.textContent("#phase"), "CanonicalizerPhase");
  await ui.open(page, path);
  assert.equal(await page.textContent("#unit"), "other");
});

test("text from a dump stays text, and no request leaves the origin", async () => {
  const page = await app.visit();
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const bad = '"><img src=x class=planted></text><image class=planted href=x>';
  const nodes = [
    { id: bad, class: bad, type: bad, value: bad, constant: true },
    { id: 2, class: bad, name: bad, line: bad, inputs: [bad], properties: { [bad]: bad } },
  ];
  const graph = (phase) => ({
    unit: bad,
    phase,
    nodes,
    blocks: [{ name: bad, nodes: [2], successors: [{ to: bad, label: bad }] }],
  });
  await ui.open(page, ui.text(bad, JSON.stringify({ irscope: 1, graphs: [graph(bad), graph("next")] })));
  assert.equal(await page.textContent("#unit"), bad);
  for (const key of ["ArrowDown", "ArrowDown", "2", "3", "4", "5", "6", "1"]) {
    await ui.press(page, key);
    assert.equal(await page.locator(".planted").count(), 0);
  }
  assert.ok((await ui.drawn(page)).includes(bad));
  assert.deepEqual(
    requests.filter((url) => !url.startsWith(app.url)),
    [],
  );
  assert.deepEqual(page.problems, []);
});

test("the rehearsal leaves no trace, and the next drop needs no request", async () => {
  const page = await app.visit();
  await ui.rehearsed(page);
  assert.deepEqual([await ui.drawn(page), await ui.marks(page, "painted"), page.problems], [[], [], []]);
  assert.ok(await page.isVisible("#welcome"));
  await page.context().setOffline(true);
  await ui.open(page, SIEVE);
  assert.equal(await page.textContent("#unit"), "Loops.sieve(int)");
});

test("a drop puts away the link to the dump before it", async () => {
  const page = await app.visit();
  await ui.open(page, SIEVE);
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.locator("#sharing").waitFor();
  await ui.drop(page, [ui.sample("blowup-changed.log.gz")]);
  assert.equal(await page.isVisible("#sharing"), false);
  await ui.press(page, "2");
  assert.equal(await page.getByRole("tab", { selected: true }).textContent(), "Loops");
});
