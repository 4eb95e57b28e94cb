import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { Session } from "../../lib/node.js";
import { timeOpening, withPage } from "../page.js";
import { printTable } from "../table.js";

export const title = "The Text view";

const WINDOW = { x: 0, y: 0, zoom: 1, width: 1000, height: 700 };
const LINES = 200_000;

/** The lines that irscope's diffs mark in all steps of a log, and those that git's do. */
export function countMarks(inputs, log) {
  const session = new Session();
  session.read(readFileSync(log), basename(log));
  session.finish();
  const show = (action) => (session.act(action, WINDOW), session.frame(WINDOW));
  const marks = (diff) => diff.match(/^[+-](?![+-]{2} )/gm)?.length ?? 0;
  const row = { log: basename(log), steps: 0, irscope: 0, git: 0 };
  show({ view: "text" });
  for (const { action } of session.rows("units", 0, 1e9)) {
    show(action);
    let before;
    for (const pass of session.rows("passes", 0, 1e9)) {
      show({ all: [{ against: null }, pass.action] });
      const text = session.export("text");
      if (before !== undefined) {
        show({ against: "previous" });
        const files = [inputs.write("before.txt", before), inputs.write("after.txt", text)];
        row.git += marks(
          spawnSync("git", ["diff", "--no-index", ...files], { encoding: "utf8", maxBuffer: 1e9 }).stdout,
        );
        row.irscope += marks(session.export("text"));
        row.steps++;
      }
      before = text;
    }
  }
  session.free();
  return { ...row, "irscope's over git's": row.irscope / row.git };
}

/** Scrolls by so many pixels in every frame, for three seconds. */
async function scroll(pixels) {
  const [list, nextFrame] = [document.querySelector(".listing .scroller"), () => new Promise(requestAnimationFrame)];
  const start = await nextFrame();
  let [now, frames, longest] = [start, 0, 0];
  for (; now - start < 3000; frames++) {
    list.scrollTop += pixels;
    const before = now;
    now = await nextFrame();
    longest = Math.max(longest, now - before);
  }
  return { "pixels a frame": pixels, "frames a second": (frames / (now - start)) * 1000, "longest frame, ms": longest };
}

export async function measure(inputs, site) {
  printTable([countMarks(inputs, inputs.packed("log"))]);
  console.log();
  const body = Array.from({ length: LINES }, (_, at) => `  %v${at + 1} = add nsw i32 %v${at}, %v${at >> 1}`);
  const file = inputs.write("long.ll", ["define i32 @f(i32 %v0) {", ...body, `  ret i32 %v${LINES}`, "}\n"].join("\n"));
  await withPage(site, async (page) => {
    await timeOpening(page, [file]);
    await page.getByRole("tab", { name: "Text" }).click();
    await page.waitForSelector(".listing .line");
    printTable([await page.evaluate(scroll, 60), await page.evaluate(scroll, 600)]);
  });
}
