import { graphJson } from "../generate.js";
import { timeKey, timeOpening, toFirstGraph, unfold, withPage } from "../page.js";
import { printTable } from "../table.js";

export const title = "Panning and zooming 100,000 nodes";

/** Turns the wheel in every frame for three seconds, and reverses it each second if it zooms. */
async function turnWheel({ deltaY, ctrlKey }) {
  const surface = document.getElementById("surface");
  const { x, y, width, height } = surface.getBoundingClientRect();
  const wheel = { clientX: x + width / 2, clientY: y + height / 2, ctrlKey, cancelable: true };
  const nextFrame = () => new Promise(requestAnimationFrame);
  let [frames, longest, drawings, elements] = [0, 0, 0, 0];
  const count = () => (elements = Math.max(elements, document.getElementsByTagName("*").length));
  const observer = new MutationObserver(() => ++drawings && count());
  observer.observe(surface, { childList: true });
  count();
  const start = await nextFrame();
  let now = start;
  for (; now - start < 3000; frames++) {
    const isReversed = ctrlKey && Math.floor((now - start) / 1000) % 2;
    surface.dispatchEvent(new WheelEvent("wheel", { ...wheel, deltaY: isReversed ? -deltaY : deltaY }));
    const before = now;
    now = await nextFrame();
    longest = Math.max(longest, now - before);
  }
  observer.disconnect();
  return {
    "frames a second": (frames / (now - start)) * 1000,
    "longest frame, ms": longest,
    "fresh drawings": drawings,
    "most DOM elements": elements,
  };
}

export function measure(inputs, site) {
  return withPage(site, async (page) => {
    await timeOpening(page, [inputs.write("generated.json", graphJson(100_000))]);
    await toFirstGraph(page);
    if (!(await unfold(page))) throw new Error("The graph did not open as an overview that could be unfolded.");
    const row = async (motion, wheel) => ({ motion, ...(await page.evaluate(turnWheel, wheel)) });
    const rows = [await row("pan", { deltaY: 30 }), await row("zoom out and in", { deltaY: 6, ctrlKey: true })];
    await timeKey(page, "f");
    printTable([...rows, await row("zoom in from the whole graph", { deltaY: -6, ctrlKey: true })]);
  });
}
