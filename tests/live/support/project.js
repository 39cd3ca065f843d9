// Projects that depend on the package.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { ROOT, packageBin } from "../../../scripts/lib/programs.mjs";
import { tempFolder } from "./files.js";

/** An empty project, in which the package and these others are linked as npm would link them. */
export function projectWith(t, packages) {
  const folder = tempFolder(t);
  for (const name of ["swarmlens", ...packages]) {
    const link = path.join(folder, "node_modules", name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(name === "swarmlens" ? ROOT : path.join(ROOT, "node_modules", name), link, "junction");
  }
  return folder;
}

/** Rejects with the tool's own output. */
export const runTool = (folder, [name, bin], ...args) =>
  promisify(execFile)(process.execPath, [packageBin(name, bin), ...args], { cwd: folder }).catch((error) => {
    throw new Error(`${bin} failed:\n${error.stdout}${error.stderr}`);
  });

export const TSC = ["typescript", "tsc"];
