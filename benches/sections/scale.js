import { mkdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fixture } from "../../tests/browser/support.js";
import { bgvCopier, copiesUpTo, logCopier } from "../generate.js";
import { megabytesIn, unpack } from "../inputs.js";
import { profileColumns, profileOpening } from "../page.js";
import { IRSCOPE, runOnce } from "../process.js";
import { printTable } from "../table.js";

export const title = "Scale";

const BYTES = 1e9;
const FILES = 5000;

export async function measure(inputs, site) {
  const folder = join(inputs.scratch, "scale");
  async function oneFile(kind, copier) {
    const path = join(folder, `repeated.${kind}`);
    await writeFile(path, copiesUpTo(BYTES, copier(unpack(inputs.packed(kind)))));
    return [path];
  }
  function manyFiles() {
    const copy = bgvCopier(unpack(fixture("bgv/Loops-sieve-level1.bgv.gz")));
    return Array.from({ length: FILES }, (_, nth) => inputs.write(`scale/${nth}.bgv`, copy(nth)));
  }
  const cases = {
    "one BGV": () => oneFile("bgv", bgvCopier),
    "one pass log": () => oneFile("log", logCopier),
    [`${FILES.toLocaleString("en")} BGV files`]: manyFiles,
  };
  const rows = [];
  for (const [input, make] of Object.entries(cases)) {
    mkdirSync(folder);
    const files = await make();
    const native = await runOnce([IRSCOPE, "report", folder]);
    const browser = await profileOpening(site, files).then(profileColumns, (error) => {
      process.exitCode = 1;
      return { "loaded, ms": `failed: ${error.message.split("\n")[0]}` };
    });
    rows.push({
      input,
      MB: megabytesIn(files),
      ...browser,
      "`report`, ms": native.ms,
      "its peak, MB": native.megabytes,
    });
    rmSync(folder, { recursive: true });
  }
  printTable(rows);
}
