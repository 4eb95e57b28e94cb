// Runs Cargo with the toolchain that builds the page, so that the two share what is compiled.

import { run } from "./commands.js";
import { setUp } from "./toolchain.js";

setUp();
run("cargo", ...process.argv.slice(2));
