// The core for Node, loaded and ready to call.

import { readFileSync } from "node:fs";
import { initSync } from "#core";

initSync({ module: readFileSync(new URL("../dist/irscope_core_bg.wasm", import.meta.url)) });

export * from "#core";
export { default } from "#core";
