// Gives the install tests a repository of the working tree, and folders outside it.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/commands.js";

export const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/** Where the checkout's own `npm test` points npm is nothing that a user's shell would have. */
const shell = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle)_|npm_config_local_prefix|INIT_CWD)/i.test(name),
  ),
);

export const optionsIn = (cwd, env = {}) => ({ cwd, env: { ...shell, ...env } });

/** Gives a function that runs a command in a folder and returns its output. A failure throws, with the error output. */
export function shellIn(cwd, env) {
  const options = { ...optionsIn(cwd, env), encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
  return (command, ...args) => execFileSync(command, args, options).trim();
}

export function emptyFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "irscope-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Commits the working tree to a repository of its own. The same files give the same commit, which Cargo builds once. */
export function repositoryUrl(name) {
  const repository = join(target, `install/${name}.git`);
  mkdirSync(repository, { recursive: true });
  shellIn(repository)("git", "init", "--bare", "--initial-branch=main");
  const signature = { NAME: "irscope", EMAIL: "irscope@example.org", DATE: "2020-01-01T00:00:00Z" };
  const signed = ["AUTHOR", "COMMITTER"].flatMap((who) =>
    Object.entries(signature).map(([key, value]) => [`GIT_${who}_${key}`, value]),
  );
  const run = shellIn(root, { ...Object.fromEntries(signed), GIT_DIR: repository, GIT_WORK_TREE: root });
  run("git", "read-tree", "--empty");
  run("git", "add", "--all");
  run(
    "git",
    "update-ref",
    "HEAD",
    run("git", "commit-tree", "--no-gpg-sign", "-m", "Snapshot", run("git", "write-tree")),
  );
  return pathToFileURL(repository).href;
}

/** Two of its three nodes are equal. */
export const TWINS = JSON.stringify({
  irscope: 1,
  graphs: [
    {
      unit: "twins",
      nodes: [
        { id: 1, class: "One" },
        { id: 2, class: "One" },
        { id: 3, class: "Add", inputs: [1, 2] },
      ],
    },
  ],
});
