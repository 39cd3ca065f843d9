// Finding and running other programs.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A failure whose message says all that the user needs, so no stack is shown. */
export class ScriptError extends Error {}

/** @typedef {{ cwd?: string, env?: Record<string, string | undefined> }} RunOptions */

/**
 * The first of these programs that is in `folders`.
 * @param {string[]} names
 * @param {string[]} folders
 * @returns {string | undefined}
 */
export function findProgram(names, folders = (process.env.PATH ?? "").split(path.delimiter)) {
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names
    .flatMap((name) => folders.filter(Boolean).map((folder) => path.join(folder, name + suffix)))
    .find((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} options
 * @param {"inherit" | "pipe"} stdout
 */
function spawn(program, args, { cwd = ROOT, env }, stdout) {
  const result = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", stdout, "inherit"],
    encoding: "utf8",
    maxBuffer: Infinity,
    // On Windows npm is a batch file.
    shell: process.platform === "win32" && program === "npm",
  });
  if (result.status === 0) return result.stdout;
  const why = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
  throw new ScriptError(`\`${[path.basename(program), ...args.slice(0, 8)].join(" ")}\` failed (${why}).`);
}

/**
 * Runs a program with its output shown, and throws unless it succeeds.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export function run(program, args, options = {}) {
  spawn(program, args, options, "inherit");
}

/**
 * As `run`, but returns the standard output.
 * @param {string} program
 * @param {string[]} args
 * @param {RunOptions} [options]
 */
export const outputOf = (program, args, options = {}) => spawn(program, args, options, "pipe").trim();

/**
 * The script behind a command of an installed npm package.
 * @param {string} name The package.
 * @param {string} command
 * @returns {string}
 */
export function packageBin(name, command = name) {
  const folder = path.join(ROOT, "node_modules", name);
  const { bin } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  return path.join(folder, typeof bin === "string" ? bin : bin[command]);
}

/**
 * @param {string[]} args A script and its arguments.
 * @param {RunOptions} [options]
 */
export const runNode = (args, options) => run(process.execPath, args, options);

/**
 * Runs a script's work, and turns a `ScriptError` into its message and a failing exit code.
 * @param {() => unknown} work
 */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}
