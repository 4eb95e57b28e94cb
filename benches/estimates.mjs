// How often static estimates find the block that a profile shows to be hottest: irscope beside LLVM.
//
//   node benches/estimates.mjs FILE.ll[.gz]...
//
// The files must hold a profile. IRSCOPE and OPT name the two programs.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";

const { IRSCOPE = "target/release/irscope", OPT = "opt-19" } = process.env;

/** LLVM prints frequencies to about five digits, so those this close count as equal. */
const TIE = 1e-3;

function run(program, ...args) {
  const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", maxBuffer: Infinity });
  if (error || status !== 0) throw new Error(`${program}: ${error?.message ?? stderr}`);
  return { stdout, stderr };
}

/** For each function, its blocks' frequencies in the file's order. */
function llvmFrequencies(file) {
  const { stderr } = run(OPT, "-disable-output", "-passes=print<block-freq>", file);
  const functions = stderr.split(/^block-frequency-info: /m).slice(1);
  const blocks = (text) => Array.from(text.matchAll(/: float = ([^,]+),/g), (match) => Number(match[1]));
  return new Map(functions.map((text) => [text.slice(0, text.indexOf("\n")), blocks(text)]));
}

function irscopeFrequencies(file) {
  const { graphs } = JSON.parse(run(IRSCOPE, "report", file).stdout);
  return new Map(graphs.map(({ unit, blocks }) => [unit, blocks.map((block) => block.frequency)]));
}

/** The functions in which the profile saw a branch. */
function profiled(text) {
  const definitions = text.matchAll(/^define [^@]*@(?:"([^"]+)"|([^(]+))\(.*\n([^]*?)^}/gm);
  return [...definitions].filter((match) => match[3].includes("!prof")).map((match) => match[1] ?? match[2]);
}

function hottest(frequencies) {
  const most = Math.max(...frequencies);
  return [...frequencies.keys()].filter((block) => frequencies[block] >= most * (1 - TIE));
}

/** The chance that one of the blocks estimated to be hottest really is. */
function score(estimate, truth) {
  const [picked, right] = [hottest(estimate), hottest(truth)];
  return picked.filter((block) => right.includes(block)).length / picked.length;
}

function measure(file, folder) {
  const bytes = readFileSync(file);
  // LLVM's passes skip a function that is marked optnone.
  const text = String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes).replaceAll(" optnone", "");
  const [whole, stripped] = [join(folder, "whole.ll"), join(folder, "stripped.ll")];
  writeFileSync(whole, text);
  // A profile also marks whole functions as hot or cold, which would give the answer away.
  const unmarked = text.replace(/^attributes .*/gm, (line) => line.replace(/ (hot|cold)\b/g, ' "unmarked"'));
  writeFileSync(stripped, unmarked.replace(/,? !prof !\d+/g, ""));
  const truth = llvmFrequencies(whole);
  const names = profiled(text).filter((name) => truth.has(name));
  const total = (estimates) => names.reduce((sum, name) => sum + score(estimates.get(name), truth.get(name)), 0);
  const [irscope, llvm] = [irscopeFrequencies, llvmFrequencies].map((estimate) => total(estimate(stripped)));
  return { functions: names.length, irscope: Number(irscope.toFixed(1)), llvm: Number(llvm.toFixed(1)) };
}

const folder = mkdtempSync(join(tmpdir(), "irscope-estimates-"));
try {
  console.table(Object.fromEntries(process.argv.slice(2).map((file) => [basename(file), measure(file, folder)])));
} finally {
  rmSync(folder, { recursive: true });
}
