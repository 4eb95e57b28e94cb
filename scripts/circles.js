// Fails if files of one crate use each other in a circle. Cargo does the same for crates.
// A name leads to the file that defines it, through any `pub use`. What an enclosing module defines is free to use.

import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { root } from "./commands.js";

/** @typedef {{ file: string, paths: string[][], imports: Map<string, string[]> }} Module */

const COMMENT_OR_LITERAL = /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/g;
const INLINE_TESTS = /#\[cfg\(test\)\]\s*mod \w+ \{[^]*/;
const USE = /\b(pub(?:\([^)]*\))? )?use ([^;]+);/g;

/**
 * Spells out `a::{b, c::{self, d as e}}`, as each name with its path.
 * @param {string} tree
 * @returns {[string, string[]][]}
 */
function flatten(tree) {
  for (let before = ""; before !== tree;) {
    before = tree;
    tree = tree.replace(/([\w:]*)\{([^{}]*)\}/, (_, prefix, list) =>
      list.replace(/[^,\s][^,]*/g, (/** @type {string} */ item) => prefix + item),
    );
  }
  return (tree.match(/[^,\s][^,]*/g) ?? []).map((item) => {
    const [written, alias] = item.trim().split(" as ");
    const path = written.replace(/::self$/, "").split("::");
    return [alias ?? path[path.length - 1], path];
  });
}

/**
 * @param {string} file
 * @returns {Module}
 */
function readModule(file) {
  const code = readFileSync(file, "utf8").replace(COMMENT_OR_LITERAL, "").replace(INLINE_TESTS, "");
  const body = code.replace(USE, "");
  const paths = (body.match(/\b\w+(?:::\w+)+/g) ?? []).map((path) => path.split("::"));
  const imports = new Map();
  for (const [, isPublic, tree] of code.matchAll(USE)) {
    for (const [name, path] of flatten(tree)) {
      imports.set(name, path);
      if (!isPublic || body.match(/\w+/g)?.includes(name)) paths.push(path);
    }
  }
  return { file, paths, imports };
}

/**
 * The module that defines what a path names, unless it is in another crate.
 * @param {Map<string, Module>} modules
 * @param {string} from
 * @param {string[]} path
 * @returns {string | undefined}
 */
function resolve(modules, from, path) {
  let at = from;
  for (const [index, name] of path.entries()) {
    const imported = modules.get(at)?.imports.get(name);
    if (name === "crate") at = "";
    else if (name === "super") at = at.replace(/\/[^/]*$/, "");
    else if (modules.has(`${at}/${name}`)) at += `/${name}`;
    else if (imported && imported[0] !== name) return resolve(modules, at, [...imported, ...path.slice(index + 1)]);
    else if (name !== "self") return index ? at : undefined;
  }
  return at;
}

/**
 * One circle for each use that closes one.
 * @param {string} source
 */
function circlesIn(source) {
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".rs"));
  const nameOf = (/** @type {string} */ file) => `/${file}`.replaceAll("\\", "/").replace(/(\/mod|^\/lib)?\.rs$/, "");
  const modules = new Map(files.sort().map((file) => [nameOf(file), readModule(join(source, file))]));
  const done = new Set();
  /** @type {(name: string, trail: string[]) => string[]} */
  const visit = (name, trail) => {
    const module = modules.get(name);
    if (!module || done.has(name)) return [];
    const file = relative(root, module.file);
    if (trail.includes(file)) return [[...trail.slice(trail.indexOf(file)), file].join(" → ")];
    const used = new Set(module.paths.map((path) => resolve(modules, name, path) ?? name));
    const others = [...used].filter((other) => !`${name}/`.startsWith(`${other}/`));
    const circles = others.flatMap((other) => visit(other, [...trail, file]));
    done.add(name);
    return circles;
  };
  return [...modules.keys()].flatMap((name) => visit(name, []));
}

const crates = [".", ...readdirSync(join(root, "crates")).map((name) => join("crates", name))];
const sources = process.argv.length > 2 ? process.argv.slice(2) : crates.map((crate) => join(root, crate, "src"));
for (const circle of sources.filter(existsSync).flatMap(circlesIn)) {
  console.error(`These files use each other in a circle: ${circle}`);
  process.exitCode = 1;
}
