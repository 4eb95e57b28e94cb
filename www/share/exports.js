// The Export menu.

import { complain } from "../alert.js";
import { byId, make, onClickOf } from "../dom.js";
import { lastFrame, settledCore } from "../view/page.js";
import { download } from "./download.js";
import { standalone } from "./standalone.js";

/** @typedef {import("#core").Choice} Choice */

const SVG = "image/svg+xml";
/** What every browser's canvas can hold. */
const PNG = { side: 16_000, pixels: 16e6 };

/** @param {string} svg */
async function rasterise(svg) {
  const image = make("img", { src: URL.createObjectURL(new Blob([svg], { type: SVG })) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(2, PNG.side / Math.max(width, height), Math.sqrt(PNG.pixels / (width * height)));
  const canvas = make("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** @param {"svg" | "png" | "dot" | "graph-json"} form */
async function exportView(form) {
  const text = await (await settledCore()).call("export", form === "png" ? "svg" : form);
  if (text === undefined) throw new Error("This view has nothing to export in that form. Each table has a CSV button.");
  const blob = form === "png" ? await rasterise(text) : new Blob([text], { type: form === "svg" ? SVG : "text/plain" });
  save(blob, form === "graph-json" ? "graph.json" : form);
}

/** @param {Choice} choice */
async function bundle(choice) {
  const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (await (await settledCore()).call("bundle", choice));
  return new Blob([bytes], { type: "application/gzip" });
}

/**
 * @param {Blob} blob
 * @param {string} extension
 */
function save(blob, extension) {
  download(
    blob,
    `${lastFrame()?.unit.replace(/\W+/g, "-").replace(/^-|-$/g, "").slice(0, 60) || "irscope"}.${extension}`,
  );
}

export function watchExports() {
  onClickOf("export", (/** @type {Parameters<typeof exportView>[0]} */ form) => exportView(form).catch(complain));
  onClickOf("bundle", (/** @type {Choice} */ choice) => bundle(choice).then((blob) => save(blob, "json.gz"), complain));
  onClickOf("standalone", (/** @type {Choice} */ choice) => {
    bundle(choice)
      .then(standalone)
      .then((blob) => save(blob, "html"), complain);
  });
  byId("exports").onclick = ({ target }) => {
    if (target instanceof HTMLButtonElement) byId("exports").removeAttribute("open");
  };
}
