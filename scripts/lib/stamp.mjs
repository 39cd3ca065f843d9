// Skips work whose inputs have not changed.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./programs.mjs";

/**
 * Every file at or below a path, in a fixed order, but for installed and built ones.
 * @param {string} start
 * @returns {string[]}
 */
export function filesUnder(start) {
  if (!fs.statSync(start).isDirectory()) return [start];
  return fs
    .readdirSync(start)
    .filter((name) => name !== "node_modules" && name !== "dist")
    .toSorted()
    .flatMap((name) => filesUnder(path.join(start, name)));
}

/**
 * Does `work`, unless it last succeeded with the same inputs and its outputs are still there.
 * @param {{ stamp: string, inputs: string[], outputs?: string[], settings?: unknown }} step Paths from the root.
 * @param {() => unknown} work
 */
export async function unlessCurrent({ stamp, inputs, outputs = [], settings = null }, work) {
  const hash = createHash("sha256").update(JSON.stringify(settings));
  for (const file of inputs.flatMap((input) => filesUnder(path.resolve(ROOT, input)))) {
    hash.update(`\0${path.relative(ROOT, file)}\0`).update(fs.readFileSync(file));
  }
  const digest = hash.digest("hex");
  const stampFile = path.resolve(ROOT, stamp);
  const present = [stamp, ...outputs].every((file) => fs.existsSync(path.resolve(ROOT, file)));
  if (present && fs.readFileSync(stampFile, "utf8") === digest) return;
  fs.rmSync(stampFile, { force: true });
  await work();
  fs.mkdirSync(path.dirname(stampFile), { recursive: true });
  fs.writeFileSync(stampFile, digest);
}
