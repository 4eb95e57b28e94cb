// Finds or installs what the build needs. It prefers what is installed, then conda-forge, then rustup.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const WASM = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "irscope");

/**
 * Runs a command in the project's root, and exits if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit" });
  if (status === 0) return;
  console.error(`${command} ${args.join(" ")} failed${error ? `: ${error.message}` : ""}`);
  process.exit(status ?? 1);
}

/**
 * What a command prints, or nothing if it is missing or fails.
 * @param {string} command
 * @param {string[]} args
 */
function ask(command, ...args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : "";
}

/** @param {string} command */
export const has = (command) => ask(command, "--version") !== "";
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

function setUpRust() {
  putOnPath(join(cache, "trunk"));
  if (hasWasmTarget() && has("trunk")) return;
  const prefix = join(cache, "toolchain");
  const conda = ["micromamba", "mamba", "conda"].find(has);
  if (conda && !existsSync(join(prefix, "bin/trunk"))) {
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM}=${CONDA_RUST}`, "trunk", "binaryen"];
    run(conda, "create", "-y", "-p", prefix, "-c", "conda-forge", ...packages);
  }
  if (existsSync(join(prefix, "bin/trunk"))) return putOnPath(prefix);
  if (!has("rustup")) {
    console.error("irscope needs Rust to build. Install rustup (https://rustup.rs) or micromamba, then try again.");
    process.exit(1);
  }
  if (!hasWasmTarget()) run("rustup", "target", "add", WASM);
  if (!has("trunk")) run("cargo", "install", "trunk", "--locked", "--root", join(cache, "trunk"));
}

/** The tool must be of the very version that the crate links. */
function setUpBindgen() {
  const lock = readFileSync(join(root, "Cargo.lock"), "utf8");
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(lock)?.[1] ?? "";
  const prefix = join(cache, `wasm-bindgen-${version}`);
  putOnPath(prefix);
  if (ask("wasm-bindgen", "--version").split(" ")[1] === version) return;
  console.error("Building wasm-bindgen. This takes a few minutes, once.");
  run("cargo", "install", "wasm-bindgen-cli", "--locked", "--version", version, "--bin=wasm-bindgen", "--root", prefix);
}

/** Puts every tool on this process's PATH, and tells whether Trunk has all that it needs without a download. */
export function setUp() {
  setUpNodeModules();
  setUpRust();
  setUpBindgen();
  return { offline: has("wasm-opt") };
}
