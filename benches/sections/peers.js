import { run } from "../../scripts/toolchain.js";

export const title = "Layout beside Graphviz, ELK and dagre";

export async function measure(inputs) {
  console.log("```");
  run(process.execPath, "benches/layout.mjs", inputs.layoutFolder);
  console.log("```");
}
