// Checks format, lints and types, the quickest first. The types of the core come from its build.

import "./build.js";
import { run } from "./toolchain.js";

run("cargo", "fmt", "--check");
run("cargo", "fmt", "--check", "--manifest-path", ".fuzz/Cargo.toml");
run(process.execPath, "node_modules/prettier/bin/prettier.cjs", "--check", "**/*.{js,mjs,ts}");
run(process.execPath, "node_modules/eslint/bin/eslint.js", "--max-warnings=0");
for (const project of ["tsconfig.json", "tsconfig.offline.json", "tsconfig.node.json"]) {
  run(process.execPath, "node_modules/typescript/bin/tsc", "--project", project);
}

const core = ["--target", "wasm32-unknown-unknown", "--lib", "--bin", "irscope_core", "--features", "web"];
for (const targets of [["--all-targets"], core]) run("cargo", "clippy", "--locked", ...targets, "--", "-D", "warnings");
for (const flags of ["-D warnings --cfg internals", "-D warnings"]) {
  process.env.RUSTDOCFLAGS = flags;
  run("cargo", "doc", "--locked", "--no-deps");
}
