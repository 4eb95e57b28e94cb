// Drives Chromium and Firefox alike, in a profile on disk: only there does a browser really copy the files that it keeps.

import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { serve } from "../../bin/server.js";
import { chromiumPath, onPath } from "./support.js";

const PATIENCE_MILLISECONDS = 30_000;
/** A file with "held" in its name is read up to here, until the site lets it go on. */
export const HELD_FROM = 2 << 20;

export const BROWSERS = {
  Chromium: { ...(chromiumPath ? { executablePath: chromiumPath } : { channel: "chrome" }), args: ["--no-sandbox"] },
  Firefox: { browser: "firefox", executablePath: onPath("firefox-esr", "firefox") },
};

export const launch = (options) => puppeteer.launch({ ...options, timeout: 4 * PATIENCE_MILLISECONDS });

/** Runs in each worker before its own script: a disk that stalls, and a clock by which every graph is worth a batch. */
function stallingDisk(heldFrom) {
  const { slice } = Blob.prototype;
  let now = Date.now();
  Blob.prototype.slice = function (start, end) {
    if (this.name?.includes("held")) {
      Date.now = () => (now += 1000);
      if (start >= heldFrom) {
        const request = new XMLHttpRequest();
        request.open("POST", "gate", false);
        request.send();
      }
    }
    return slice.call(this, start, end);
  };
}

/** Serves the page on an origin of its own, and so with storage of its own. */
export async function openSite(t, browser) {
  const { server, url } = await serve();
  const [servePage] = server.listeners("request");
  const worker = `(${stallingDisk})(${HELD_FROM});${readFileSync(new URL("../../dist/worker.js", import.meta.url))}`;
  const gate = new EventEmitter();
  let isOpen = false;
  server.removeAllListeners("request").on("request", (request, response) => {
    if (request.url === "/worker.js") return response.writeHead(200, { "Content-Type": "text/javascript" }).end(worker);
    // A service worker would stand between the stalled read and its gate.
    if (request.url === "/offline.js") return response.writeHead(404).end();
    if (request.url !== "/gate") return servePage(request, response);
    if (isOpen) return response.end();
    gate.once("open", () => response.end()).emit("reached");
  });
  const tabs = [];
  t.after(async () => {
    for (const { page } of tabs) if (!page.isClosed()) await page.close();
    server.close().closeAllConnections();
  });
  return {
    url,
    async visit(address = url) {
      const tab = new Tab(await browser.newPage());
      tabs.push(tab);
      await tab.page.setViewport({ width: 1440, height: 900 });
      await tab.page.goto(address);
      return tab;
    },
    /** Does something, and waits until a read stalls. */
    untilHeld: (act) => Promise.all([once(gate, "reached"), act()]),
    letReadsGoOn() {
      isOpen = true;
      gate.emit("open");
    },
  };
}

class Tab {
  problems = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.on("pageerror", (error) => this.problems.push(error.message));
  }

  until(condition, ...args) {
    return this.page.waitForFunction(condition, { polling: 10 }, ...args).catch(async (cause) => {
      throw new Error(`Gave up waiting. The page shows ${JSON.stringify(await this.view())}`, { cause });
    });
  }

  /** Waits for a frame that was painted after this mark. */
  settled(mark = "loaded") {
    return this.until((mark) => {
      const times = (name) => performance.getEntriesByName(`irscope:${name}`).map((entry) => entry.startTime);
      return times("painted").at(-1) >= times(mark)[0] && !document.querySelector("[aria-busy]");
    }, mark);
  }

  async after(act, mark = "painted") {
    await this.page.evaluate(() => performance.clearMarks());
    await act();
    await this.settled(mark);
  }

  async choose(...paths) {
    await (await this.page.$("input[type=file]")).uploadFile(...paths);
  }

  /** Drops a file as the newer run. */
  compare(path) {
    const dropOnNewer = (name, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      const event = new Event("drop", { bubbles: true, cancelable: true });
      document.getElementById("drop-newer").dispatchEvent(Object.assign(event, { dataTransfer }));
    };
    return this.page.evaluate(dropOnNewer, path.split(/[\\/]/).at(-1), readFileSync(path, "utf8"));
  }

  paste(text) {
    return this.page.evaluate((text) => {
      const clipboardData = { files: [], getData: () => text };
      document.body.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
    }, text);
  }

  open = (...paths) => this.after(() => this.choose(...paths), "loaded");
  press = (key) => this.after(() => this.page.keyboard.press(key));
  click = (selector) => this.page.locator(selector).click();
  go = (steps) => this.page.evaluate((steps) => history.go(steps), steps);
  text = (selector) => this.page.$eval(selector, (element) => element.textContent);
  isVisible = (selector) => this.page.$eval(selector, (element) => element.checkVisibility());

  async reload(mark = "loaded") {
    await this.page.reload();
    await this.settled(mark);
  }

  async alert() {
    await this.until(() => document.getElementById("alert").textContent);
    return this.text("#alert");
  }

  /** What a user would say is on screen. */
  view() {
    return this.page.evaluate(() => {
      const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
      return {
        heading: texts("#title, #unit, #phase, #counts, [role=tab][aria-selected=true]"),
        sidebar: texts("#sidebar > :not(.table), #sidebar .caption"),
        selected: texts("#surface .figure.selected"),
        messages: texts("#notice, #alert"),
      };
    });
  }

  async unitCount() {
    return Number(await this.text("[data-table=units] .caption .note"));
  }

  /** Waits until the empty page lists just these dumps. */
  async untilKept(names) {
    const listed = () => [...document.querySelectorAll("#welcome:not([hidden]) #kept th")].map((th) => th.textContent);
    await this.until(`JSON.stringify((${listed})()) === ${JSON.stringify(JSON.stringify(names))}`).catch(async () => {
      throw new Error(`The page lists ${await this.page.evaluate(listed)}, and not ${names}`);
    });
  }
}
