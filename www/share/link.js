// "Copy link", and the panel that tells the writer what the link holds.

import { complain } from "../alert.js";
import { byId, definitions, dialogById, inputById } from "../dom.js";
import { dispatch, lastFrame, settledCore, shownId } from "../view/page.js";
import { isAnonymous, watchPrivacy } from "./privacy.js";

/** @typedef {import("#core").LinkReport} LinkReport */
/** @typedef {"url" | "markdown"} Form */

const LOCAL =
  "This link points to your own machine, so it is of no use to a reader as it is. Set the base address to a hosted irscope; they can also paste the link into their own.";
/** Where `npx irscope-web` serves the page. */
const LOCAL_BASE = "http://127.0.0.1:8080/";
const ADDRESS_FIELDS = /** @type {const} */ (["base", "hosted"]);

/** The address that was typed for each dump. @type {Map<string, string>} */
const hostedAddresses = new Map();

/** The address of a standalone file is a path on the writer's machine, which is nothing to hand out. */
const defaultBase = () =>
  BUILD_BASE || (location.protocol === "file:" ? LOCAL_BASE : location.origin + location.pathname);

/** The link, or nothing if an address must be mended first, which is then told beside its field. */
async function makeLink() {
  const [base, hosted] = ADDRESS_FIELDS.map((id) => inputById(id).value.trim());
  const anonymous = isAnonymous();
  const options = { base, hosted: (!anonymous && hosted) || null, anonymous };
  const core = await settledCore();
  const problems = await core.call("addressProblems", options);
  for (const id of ADDRESS_FIELDS) {
    byId(`${id}-problem`).textContent = problems[id] ?? "";
    byId(id).ariaInvalid = String(Boolean(problems[id]));
  }
  return problems.base || problems.hosted ? undefined : core.call("link", options);
}

/** @param {LinkReport} link */
function factsOf({ url, discloses, fits }) {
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
  return facts.filter(([, value]) => value);
}

/**
 * @param {string} status
 * @param {LinkReport} [link]
 */
function describe(status, link) {
  byId("link-status").textContent = status;
  inputById("link").value = link?.url ?? "";
  byId("link-facts").replaceChildren(...definitions(link ? factsOf(link) : []));
  byId("link-warnings").textContent = [link?.caution, link?.is_local && LOCAL, ...(link?.notices ?? [])]
    .filter(Boolean)
    .join("\n\n");
}

/** @param {Form} form */
async function copy(form) {
  const making = makeLink();
  const blob = making.then((link) => (link ? new Blob([link[form]], { type: "text/plain" }) : Promise.reject()));
  // Safari lets a click write only at once, so the clipboard is handed a promise.
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const [written] = await Promise.allSettled([write(), blob]);
  const link = await making;
  if (!link) return describe("No link was made: mend the address below");
  if (written.status === "fulfilled") return describe(`${form === "url" ? "Link" : "Markdown"} copied`, link);
  describe("The browser refused the clipboard: copy it from here", link);
  inputById("link").value = link[form];
}

async function copyAndShow() {
  const frame = lastFrame();
  if (!frame) return;
  inputById("note").value = frame.state.note ?? "";
  Object.assign(inputById("hosted"), { value: hostedAddresses.get(shownId()) ?? "", disabled: isAnonymous() });
  await copy("url");
  if (!dialogById("sharing").open) dialogById("sharing").show();
  const invalid = ADDRESS_FIELDS.find((id) => byId(id).ariaInvalid === "true");
  inputById(invalid ?? "link").select();
}

export function watchLinks() {
  // A field also changes as its panel closes, so this must not open the panel.
  const copyAgain = () => void (lastFrame() && copy("url").catch(complain));
  inputById("base").value = defaultBase();
  byId("copy-link").onclick = () => copyAndShow().catch(complain);
  byId("copy-markdown").onclick = () => copy("markdown").catch(complain);
  byId("hosted").oninput = () => hostedAddresses.set(shownId(), inputById("hosted").value);
  for (const id of ADDRESS_FIELDS) byId(id).onchange = copyAgain;
  byId("note").onchange = () => {
    dispatch({ note: inputById("note").value });
    copyAgain();
  };
  // The panel describes a link that was made with the other setting.
  watchPrivacy(() => dialogById("sharing").close());
}
