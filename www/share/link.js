// "Copy link", and the panel that tells the writer what the link holds.

import { complain } from "../alert.js";
import { byId, definitions, dialogById, inputById } from "../dom.js";
import { dispatch, lastFrame, settledCore } from "../view/page.js";

/** @typedef {import("#core").LinkReport} LinkReport */

const LOCAL =
  "This link points to your own machine, so it is of no use to a reader as it is. Set the base address to a hosted irscope; they can also paste the link into their own.";
const PART =
  "The graph is too large for a link, so this one carries the part in view, with the whole graph's numbers. For all of it, export a bundle.";

async function makeLink() {
  const [base, hosted] = [inputById("base"), inputById("hosted")].map((input) => input.value.trim());
  const options = { base, hosted: hosted || null, anonymous: inputById("anonymous").checked };
  return (await settledCore()).call("link", options);
}

/** @param {LinkReport} link */
function describe({ url, is_local, is_part, discloses, fits }) {
  const places = (/** @type {boolean} */ wanted) =>
    fits
      .filter(([, fit]) => fit === wanted)
      .map(([place]) => place)
      .join(", ");
  /** @type {[string, string][]} */
  const facts = [
    ["Length", `${url.length.toLocaleString("en")} characters`],
    ["Fits", places(true)],
    ["Too long for", places(false)],
    ["Discloses", discloses.join("; ")],
  ];
  inputById("link").value = url;
  byId("link-facts").replaceChildren(...definitions(facts.filter(([, value]) => value)));
  byId("link-warnings").textContent = [is_local && LOCAL, is_part && PART].filter(Boolean).join("\n\n");
}

/** @param {"url" | "markdown"} form */
async function copy(form) {
  const link = makeLink();
  const blob = link.then((link) => new Blob([link[form]], { type: "text/plain" }));
  // Safari lets a click write only at once, so the clipboard is handed a promise.
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const isCopied = await write().then(
    () => true,
    () => false,
  );
  describe(await link);
  const what = form === "url" ? "Link" : "Markdown";
  byId("link-status").textContent = isCopied
    ? `${what} copied`
    : "The browser refused the clipboard: copy it from here";
  if (!dialogById("sharing").open) dialogById("sharing").show();
  if (!isCopied) Object.assign(inputById("link"), { value: (await link)[form] }).select();
}

export function watchLinks() {
  const copyLink = () => copy("url").catch(complain);
  inputById("base").value = BUILD_BASE || location.href.replace(/[?#].*/s, "");
  byId("copy-link").onclick = () => {
    inputById("note").value = lastFrame()?.state.note ?? "";
    copyLink();
  };
  byId("copy-markdown").onclick = () => copy("markdown").catch(complain);
  for (const id of ["anonymous", "base", "hosted"]) byId(id).onchange = copyLink;
  byId("note").onchange = () => {
    dispatch({ note: inputById("note").value });
    copyLink();
  };
}
