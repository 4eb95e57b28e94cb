// Opens the samples unseen while the user looks for a file. Browsers compile code and load fonts only when those are
// first used, which would otherwise take half the time of the first drop.

import { Core } from "../core.js";
import { make, svgFrom } from "../dom.js";
import { render } from "../view/widgets.js";

/** @param {import("#core").Frame} frame */
function layOutUnseen({ growth, toolbar, inspector, canvas }) {
  const panel = make("div", { className: "panel unseen" });
  render(panel, [...growth.sidebar, ...growth.timeline, ...toolbar, ...inspector], {
    dispatch() {},
    core: () => undefined,
  });
  if (canvas) panel.append(svgFrom(canvas.drawing.svg));
  document.body.append(panel);
  panel.getBoundingClientRect();
  panel.remove();
}

/** @param {AbortSignal} signal Ends it at once, when there is a real dump to open. */
export async function rehearse(signal) {
  signal.throwIfAborted();
  const core = new Core();
  signal.addEventListener("abort", () => core.stop());
  try {
    for (const [place, button] of [...document.querySelectorAll("[data-sample]")].entries()) {
      const response = await fetch(`samples/${button.getAttribute("data-sample")}`, { signal });
      const frame = await core.call("rehearse", await response.blob());
      // The first few have every font between them.
      if (place < 3) layOutUnseen(frame);
    }
    performance.mark("irscope:rehearsed");
  } finally {
    core.stop();
  }
}
