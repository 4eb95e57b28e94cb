// Opens the samples unseen while the user looks for a file. Browsers compile code and load fonts only when those are
// first used, which would otherwise take half the time of the first drop.

import { Core } from "../core.js";
import { make, svgFrom } from "../dom.js";
import { render } from "../view/widgets.js";

/** The first few samples have every font between them. */
const SAMPLES_WITH_ALL_FONTS = 3;

/** @param {import("#core").Frame} frame */
function layOutUnseen({ lists, toolbar, sheet, inspector, canvas }) {
  const panel = make("div", { className: "panel unseen" });
  render(panel, [...lists.sidebar, ...lists.timeline, ...toolbar, ...sheet, ...inspector], {
    dispatch() {},
    core: () => undefined,
  });
  if (canvas) panel.append(svgFrom(canvas.drawing.svg));
  document.body.append(panel);
  panel.getBoundingClientRect();
  panel.remove();
}

/** @param {AbortSignal} signal Ends it at once, when there is a real dump to open. */
export async function warmUp(signal) {
  signal.throwIfAborted();
  const core = new Core();
  signal.addEventListener("abort", () => core.stop());
  try {
    for (const [index, button] of [...document.querySelectorAll("[data-sample]")].entries()) {
      const response = await fetch(`samples/${button.getAttribute("data-sample")}`, { signal });
      const frame = await core.call("warmUp", await response.blob());
      if (index < SAMPLES_WITH_ALL_FONTS) layOutUnseen(frame);
    }
    performance.mark("irscope:warmed-up");
  } finally {
    core.stop();
  }
}
