// However a dump arrives, and whatever goes wrong, the page ends in a sane state.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import * as ui from "./support.js";

const app = await ui.launch();
const scratch = mkdtempSync(join(tmpdir(), "irscope-"));
after(() => app.close().then(() => rmSync(scratch, { recursive: true })));

const SIEVE = ui.sample("Loops-sieve.bgv.gz");
const SIEVE_COPY = ui.text("sieve", readFileSync(SIEVE));
const llvm = (name) => `define i32 @${name}(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n`;
const choose = (page, ...files) => page.setInputFiles("input[type=file]", files);

const unitCount = async (page) => Number(await page.textContent("[data-table=units] .caption .note"));

test("bad input gives an alert that names the cause, and what was open stays", async () => {
  const page = await app.visit();
  await ui.open(page, SIEVE);
  await ui.toFirstGraph(page);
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
  for (let file = 0; file < 120; file++) ui.writeFiles(scratch, { [`many/inner/${file}`]: llvm(`f${file}`) });
  await ui.dropFolder(page, join(scratch, "many"));
  assert.equal(await unitCount(page), 120);
});

test("a dropped or chosen folder keeps its dot files and their paths, and passes over clutter", async () => {
  const folder = join(scratch, "project");
  const files = {
    ".main.dot": "digraph main { a -> b }",
    "lib/._Z3hoti.dot": "digraph hot { a -> b }",
    "lib/notes.txt": "hello",
    ".git/objects/a.ll": llvm("unwanted"),
    ".DS_Store": "junk",
    "._.main.dot": "\0\x05\x16\x07 macOS attributes",
    "main.c": "int main() {}",
  };
  ui.writeFiles(folder, files);
  for (const give of [ui.dropFolder, ui.chooseFolder]) {
    const page = await app.visit();
    await give(page, folder);
    assert.deepEqual((await ui.rows(page, "units")).map(([unit]) => unit).sort(), ["hot", "main"]);
    assert.match(await page.textContent("#notice"), /^[^\n]* lib\/notes\.txt: [^\n]*$/);
  }
});

test("a link opens from a file, from within a sentence and from the command line", async (t) => {
  const [, link] = /^bgv\S* (\S+)/.exec(readFileSync(ui.fixture("links/version-1.txt"), "utf8"));
  const sentence = `It is the loop in ${link}, I think.`;
  const page = await app.visit();
  for (const give of [() => choose(page, ui.text("link.md", `# Bug\n${sentence}\n`)), () => ui.paste(page, sentence)]) {
    await ui.open(page, ui.text("other", llvm("other")));
    await ui.after(page, give, "loaded");
    await page.reload();
    await ui.settled(page);
    assert.match(await page.textContent("#unit"), /sieve/);
  }
  const program = fileURLToPath(new URL("../../bin/irscope-web.js", import.meta.url));
  const server = spawn(process.execPath, [program, link, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  await page.goto(line.split(" ").at(-1));
  await ui.settled(page);
  assert.match(await page.textContent("#unit"), /sieve/);
});

test("notices stay closed until they are asked for, or another dump has its own", async () => {
  const page = await app.visit();
  const files = [SIEVE_COPY, ui.text("notes", "hello")];
  const close = () => page.getByRole("button", { name: "Close the notices" }).click();
  await ui.open(page, ...files);
  await close();
  await ui.press(page, "ArrowRight");
  assert.equal(await page.isVisible("#notice"), false);
  await page.getByRole("button", { name: "1 notice" }).click();
  assert.ok(await page.isVisible("#notice"));
  await close();
  await ui.open(page, ...files);
  assert.ok(await page.isVisible("#notice"));
});

test("no key does harm on the empty page", async () => {
  const page = await app.visit();
  await ui.open(page, SIEVE);
  await page.getByRole("link", { name: "irscope" }).click();
  for (const key of [..."l1fwxn+/]", "ArrowRight"]) await page.keyboard.press(key);
  await page.getByRole("button", { name: "Delete Loops-sieve.bgv.gz" }).waitFor();
  assert.deepEqual([page.problems, await page.textContent("#alert")], [[], ""]);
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

for (const name of ["RuntimeError", "InternalError"]) {
  test(`when the worker dies of ${name}, the page says so and comes back to the same view`, async () => {
    const page = await app.visit();
    await ui.open(page, SIEVE);
    await ui.toFirstGraph(page);
    await ui.tab(page, "Loops");
    const trapOnFit = (name) => {
      const serve = self.onmessage;
      const trap = new Proxy(
        {},
        {
          get: () => {
            throw Object.assign(new Error("trapped"), { name });
          },
        },
      );
      const isFit = ({ data }) => data.method === "act" && data.args[0].all.includes("fit");
      self.onmessage = (event) => serve(isFit(event) ? { data: { method: "act", args: trap } } : event);
    };
    await Promise.all(page.workers().map((worker) => worker.evaluate(trapOnFit, name).catch(() => {})));
    await ui.after(page, () => page.keyboard.press("f"), "loaded");
    assert.match(await ui.alertOf(page), /worker stopped/);
    await ui.press(page, "ArrowDown");
    assert.equal((await ui.drawn(page, "block")).length, 10);
  });
}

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
  for (const key of ["ArrowDown", "ArrowDown", "2", "3", "4", "5", "6", "t", "x", "b", "1"]) {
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

test("the warm-up leaves no trace, and the next drop needs no request", async () => {
  const page = await app.visit();
  await ui.warmedUp(page);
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
