// Finds a browser for the tests and benchmarks, or has Playwright download one.

import { existsSync } from "node:fs";
import { has, run } from "./commands.js";

export async function setUpChromium() {
  if (process.env.CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].some(has)) return;
  // Set-up may only just have installed it.
  const { chromium } = await import("playwright-core");
  const chrome = await chromium.launch({ channel: "chrome" }).catch(() => undefined);
  if (chrome) return chrome.close();
  process.env.CHROMIUM = chromium.executablePath();
  if (existsSync(process.env.CHROMIUM)) return;
  console.error("Downloading Chromium. If that fails, install Chrome or Chromium, or set CHROMIUM to its path.");
  run(process.execPath, "node_modules/playwright-core/cli.js", "install", "--no-shell", "chromium");
}
