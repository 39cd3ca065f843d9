// A user's project, outside the checkout.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "../../scripts/lib/programs.mjs";

export const makeTempFolder = () => fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-package-")));

/** A PATH that holds Node, npm and a shell, and so no Rust. */
export function pathWithoutRust(parent) {
  const bin = path.join(parent, "bin");
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  for (const name of ["npm", "sh"]) fs.symlinkSync(findProgram([name]), path.join(bin, name));
  return bin;
}

/** What `npm test` tells its children about this checkout must not reach another project. */
const outsideEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(
      ([key]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_TEST)/.test(key),
    ),
  );

/** Makes `parent/project` from app/, and installs the package into it from `spec`. */
export function installProject(parent, spec, extraEnv) {
  const folder = path.join(parent, "project");
  fs.cpSync(fileURLToPath(new URL("app", import.meta.url)), folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  const env = { ...outsideEnv(), ...extraEnv };
  const run = (program, args, options) =>
    execFileSync(program, args, { cwd: folder, env, encoding: "utf8", stdio: "pipe", ...options }).trim();
  run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", spec]);
  return {
    folder,
    run,
    /** Runs the installed command, with a home of its own. */
    command: {
      file: path.join(folder, "node_modules", ".bin", "swarmlens"),
      env: { PATH: env.PATH, HOME: parent, CLAUDE_CONFIG_DIR: parent, CODEX_HOME: parent },
    },
    /** Runs a module's source in Node, and gives what it prints. */
    node: (source) => run(process.execPath, ["--input-type=module", "--eval", source]),
  };
}

export const JOB_IN_NODE = `
  import * as model from "swarmlens";
  import { runJob } from "./job.js";
  console.log((await runJob(model)).summary);`;
