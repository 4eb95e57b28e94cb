// Drives the built page in the Chromium on PATH, served under a sub-path.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { serve } from "../../bin/server.js";

export const sample = (name) => fileURLToPath(new URL(`../../www/samples/${name}`, import.meta.url));
export const fixture = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const chromiumPath = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");

/** Starts a server and a browser. `visit` gives a page in a fresh profile. */
export async function launch() {
  const { server, url } = await serve({ path: "/some/where/" });
  const browser = await chromium.launch(chromiumPath ? { executablePath: chromiumPath } : { channel: "chrome" });
  async function visit(address = url, options = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, permissions, ...options });
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    page.problems = [];
    page.on("pageerror", (error) => page.problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
    await page.goto(address);
    return page;
  }
  async function close() {
    await browser.close();
    server.close();
  }
  return { url, server, browser, visit, close };
}

export const marks = (page, name) =>
  page.evaluate((name) => performance.getEntriesByName(`irscope:${name}`).map((mark) => mark.startTime), name);

/** Does something, and waits for the frame that shows it, painted after the load if `mark` is "loaded". */
export async function after(page, act, mark = "painted") {
  await page.evaluate(() => performance.clearMarks());
  await act();
  await settled(page, mark);
}

export async function settled(page, mark = "loaded") {
  await page.waitForFunction(
    (mark) => {
      const times = (name) => performance.getEntriesByName(`irscope:${name}`).map((entry) => entry.startTime);
      return times(mark).length && times("painted").at(-1) >= times(mark)[0] && !document.body.ariaBusy;
    },
    mark,
    { polling: 10 },
  );
}

export const warmedUp = (page) =>
  page.waitForFunction(() => performance.getEntriesByName("irscope:warmed-up").length, null, { polling: 100 });

export const open = (page, ...files) => after(page, () => page.setInputFiles("input[type=file]", files), "loaded");
export const press = (page, key) => after(page, () => page.keyboard.press(key));
export const click = (page, locator) => after(page, () => locator.first().click());
export const tab = (page, name) => click(page, page.getByRole("tab", { name }));
export const button = (page, name) => click(page, page.getByRole("button", { name, exact: true }));
export const text = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

/** Leaves the evidence that a dump opens on, for all of the unit's first graph in the Graph view. */
export const toFirstGraph = (page) => press(page, "g");

/** Drops files on an element, as a user does from a file manager. */
export async function drop(page, paths, selector = "main") {
  const files = paths.map((path) => [basename(path), [...readFileSync(path)]]);
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name, { lastModified: 1 }));
    return transfer;
  }, files);
  await after(page, () => page.dispatchEvent(selector, "drop", { dataTransfer }), "loaded");
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export async function dropFolder(page, folder) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  async function drag() {
    for (const type of ["dragEnter", "dragOver", "drop"])
      await devtools.send("Input.dispatchDragEvent", { type, x: 300, y: 400, data });
  }
  await after(page, drag, "loaded");
}

export async function chooseFolder(page, folder) {
  const button = page.getByRole("button", { name: "Choose a folder" });
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button.click()]);
  await after(page, () => chooser.setFiles(folder), "loaded");
}

/** The cells of the rows of a list that are in sight. */
export async function rows(page, table) {
  await page.waitForSelector(`[data-table=${table}] .row`);
  await page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  return page.$$eval(`[data-table=${table}] .row`, (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent)),
  );
}

export const drawn = (page, kind = "node") =>
  page.$$eval(`[data-${kind}]`, (all, kind) => all.map((element) => element.dataset[kind]).sort(), kind);

/** The inspector's facts, by name. */
export const facts = (page) =>
  page.$$eval("#inspector dt", (terms) =>
    Object.fromEntries(terms.reverse().map((term) => [term.textContent, term.nextSibling.textContent])),
  );

/** The path of the file that an act downloads. */
export async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  const path = `${await download.path()}-${download.suggestedFilename()}`;
  await download.saveAs(path);
  return path;
}

export function exported(page, name) {
  return downloaded(page, async () => {
    await page.getByText("Export", { exact: true }).click();
    await page.getByRole("button", { name, exact: true }).click();
  });
}

export function paste(page, text) {
  return page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

export async function alertOf(page) {
  await page.getByRole("alert").filter({ hasText: /./ }).waitFor();
  return page.getByRole("alert").textContent();
}

/** A Graph JSON file of many units, which takes a while to read. */
export function longDump(units = 4000) {
  const nodes = JSON.stringify(
    Array.from({ length: 250 }, (_, id) => ({ id, class: "Op", inputs: id ? [id >> 1] : [] })),
  );
  const graphs = Array.from({ length: units }, (_, unit) => `{"unit":"u${unit}","nodes":${nodes}}`);
  return text("long", `{"irscope":1,"graphs":[${graphs.join()}]}`);
}
