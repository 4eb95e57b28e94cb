// Finds or installs what the build needs. It prefers what is installed, then conda-forge, then rustup.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { ask, has, root, run } from "./commands.js";

export const WASM = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "irscope");
const condaPrefix = join(cache, "toolchain");
const hasCondaRust = () => existsSync(join(condaPrefix, "bin/trunk"));
const hasWasmTarget = () => existsSync(ask("rustc", "--print", "target-libdir", "--target", WASM));

/** @param {string} prefix */
function putOnPath(prefix) {
  process.env.PATH = join(prefix, "bin") + delimiter + process.env.PATH;
}

/** @param {string} path */
const readJson = (path) => (existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), "utf8")) : {});

function setUpNodeModules() {
  const installed = readJson("node_modules/.package-lock.json").packages ?? {};
  const wanted = Object.entries(readJson("package-lock.json").packages).filter(
    ([path, { optional }]) => path && !optional,
  );
  if (wanted.every(([path, { version }]) => installed[path]?.version === version)) return;
  // This may run inside `prepare`, which npm must not start again, and under the outer npm's flags.
  const args = ["ci", "--ignore-scripts", "--include=dev", "--no-global", "--no-dry-run", "--no-audit", "--no-fund"];
  if (process.platform === "win32") run("cmd", "/c", "npm", ...args);
  else run("npm", ...args);
}

/** Rust for WebAssembly, and Trunk. */
function setUpWebRust() {
  putOnPath(join(cache, "trunk"));
  if (hasWasmTarget() && has("trunk")) return;
  const conda = ["micromamba", "mamba", "conda"].find(has);
  if (conda && !hasCondaRust()) {
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM}=${CONDA_RUST}`, "trunk", "binaryen"];
    run(conda, "create", "-y", "-p", condaPrefix, "-c", "conda-forge", ...packages);
  }
  if (hasCondaRust()) return putOnPath(condaPrefix);
  if (!has("rustup")) {
    console.error("irscope needs Rust to build. Install rustup (https://rustup.rs) or micromamba, then try again.");
    process.exit(1);
  }
  if (!hasWasmTarget()) run("rustup", "target", "add", WASM);
  if (!has("trunk")) run("cargo", "install", "trunk", "--locked", "--root", join(cache, "trunk"));
}

/** Rust for this machine: the one that builds the page if that is here already, so that nothing is compiled twice. */
export function setUpRust() {
  if (hasCondaRust() || !has("cargo")) setUpWebRust();
}

/** Puts Node's packages in place, and Rust and Trunk on this process's PATH. */
export function setUp() {
  setUpNodeModules();
  setUpWebRust();
}

/**
 * Puts the place of `wasm-bindgen` on PATH, and gives the command that builds it unless it is there.
 * It must be of the very version that the core links.
 */
export function bindgenToBuild() {
  const [version, own] = ["Cargo.lock", ".bindgen/Cargo.lock"].map(
    (lock) => /name = "wasm-bindgen-shared"\s+version = "(.+)"/.exec(readFileSync(join(root, lock), "utf8"))?.[1],
  );
  if (version !== own) throw new Error(`.bindgen/Cargo.toml must name version ${version} of wasm-bindgen`);
  const prefix = join(cache, `wasm-bindgen-${version}`);
  putOnPath(prefix);
  if (ask("wasm-bindgen", "--version").split(" ")[1] === version) return undefined;
  const where = ["--root", prefix, "--target-dir", "target/bindgen"];
  return ["cargo", "install", "--path", ".bindgen", "--debug", "--locked", "--quiet", ...where];
}
