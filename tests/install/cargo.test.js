import assert from "node:assert/strict";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { TWINS, emptyFolder, repositoryUrl, shellIn, target } from "./support.js";

// The dependencies that the checkout's tests compiled serve here too.
const sharing = { CARGO_TARGET_DIR: target };
const url = repositoryUrl("cargo");

function checkProgram(folder, ...command) {
  writeFileSync(join(folder, "twins.json"), TWINS);
  const [graph] = JSON.parse(shellIn(folder, sharing)(...command, "report", "twins.json")).graphs;
  assert.deepEqual([graph.unique, graph.nonequivalent], [3, 2]);
}

test("cargo install --git gives the command line", (t) => {
  const folder = emptyFolder(t);
  shellIn(folder, sharing)("cargo", "install", "--git", url, "--locked", "--debug", "--root", folder);
  checkProgram(folder, join(folder, "bin/irscope"));
});

test("cargo package --workspace makes crates that build by themselves", (t) => {
  const [checkout, unpacked] = [emptyFolder(t), emptyFolder(t)];
  shellIn(checkout)("git", "clone", url, ".");
  // Cargo's own check would compile each crate's dependencies anew. One build of the program covers them all.
  shellIn(checkout)("cargo", "package", "--workspace", "--locked", "--no-verify", "--target-dir=target");
  const packages = join(checkout, "target/package");
  for (const name of readdirSync(packages).filter((name) => name.endsWith(".crate"))) {
    shellIn(unpacked)("tar", "-xzf", join(packages, name));
  }
  const folders = new Map(readdirSync(unpacked).map((name) => [name.replace(/-\d.*/, ""), join(unpacked, name)]));
  const program = folders.get("irscope");
  folders.delete("irscope");
  for (const name of ["Cargo.lock", "LICENSE-MIT", "LICENSE-APACHE"]) assert.ok(existsSync(join(program, name)), name);
  const patches = [...folders].map(([name, path]) => `--config=patch.crates-io.${name}.path=${JSON.stringify(path)}`);
  checkProgram(program, "cargo", "run", "--quiet", ...patches, "--");
});
