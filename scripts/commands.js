// Runs other programs in the project's root.

import { spawn, spawnSync } from "node:child_process";
import { constants, setPriority } from "node:os";
import { fileURLToPath } from "node:url";

/** @typedef {string[]} Command A program and its arguments. */

export const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs a command, and exits if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: "inherit" });
  if (status === 0) return;
  console.error(failure([command, ...args], error));
  process.exit(status ?? 1);
}

/**
 * What a command prints, or nothing if it is missing or fails.
 * @param {string} command
 * @param {string[]} args
 */
export function ask(command, ...args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : "";
}

/** @param {string} command */
export const has = (command) => ask(command, "--version") !== "";

/**
 * Runs two series of commands at once, and exits if either fails. The second gets the processor time that the first
 * leaves idle, and its output follows the first's.
 * @param {Command[]} foreground
 * @param {Command[]} background
 */
export async function runBeside(foreground, background) {
  if (!foreground.length) [foreground, background] = [background, []];
  /** @type {Buffer[]} */
  const held = [];
  const failures = (await Promise.all([runSeries(foreground), runSeries(background, held)])).filter(Boolean);
  await new Promise((resolve) => process.stdout.write(Buffer.concat(held), resolve));
  if (!failures.length) return;
  console.error(failures.join("\n"));
  process.exit(1);
}

/**
 * Stops at the first command that fails, and says which.
 * @param {Command[]} commands
 * @param {Buffer[]} [held] Takes the output of commands that run in the background.
 */
async function runSeries(commands, held) {
  for (const command of commands) {
    const child = spawn(command[0], command.slice(1), { cwd: root, stdio: held ? "pipe" : "inherit" });
    if (held && child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
    for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => held?.push(chunk));
    const outcome = await new Promise((resolve) => child.on("error", resolve).on("close", resolve));
    if (outcome !== 0) return failure(command, outcome);
  }
}

/**
 * @param {Command} command
 * @param {unknown} cause
 */
const failure = (command, cause) => `${command.join(" ")} failed${cause instanceof Error ? `: ${cause.message}` : ""}`;
