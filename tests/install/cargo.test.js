import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/toolchain.js";
import { TWINS, emptyFolder, repositoryUrl, shellIn, target } from "./support.js";

// Both tests build the same dependencies, once, and as quickly as can be.
const quickly = { CARGO_TARGET_DIR: join(target, "install/cargo"), CARGO_PROFILE_DEV_OPT_LEVEL: "0" };
const url = repositoryUrl();

test("cargo install --git gives the command line", (t) => {
  const folder = emptyFolder(t);
  const run = shellIn(folder, quickly);
  run("cargo", "install", "--git", url, "--locked", "--debug", "--root", folder);
  writeFileSync(join(folder, "twins.json"), TWINS);
  const [graph] = JSON.parse(run(join(folder, "bin/irscope"), "report", "twins.json")).graphs;
  assert.deepEqual([graph.unique, graph.nonequivalent], [3, 2]);
});

test("cargo package makes a crate that builds by itself", (t) => {
  const run = shellIn(emptyFolder(t), quickly);
  run("git", "clone", url, ".");
  // This unpacks the crate and builds it.
  run("cargo", "package", "--locked");
  const [, version] = /^version = "(.+)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"));
  const crate = `irscope-${version}`;
  const files = run("tar", "-tzf", join(quickly.CARGO_TARGET_DIR, `package/${crate}.crate`)).split("\n");
  for (const name of ["Cargo.lock", "LICENSE-MIT", "LICENSE-APACHE", "src/main.rs"]) {
    assert.ok(files.includes(`${crate}/${name}`), name);
  }
});
