// Restoring a history against reading it. Each is timed in a new process, from the files to the first snapshot.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inputFolder, megabytes, printTable, verdict } from "./harness.mjs";
import { median } from "./race.mjs";

const ROUNDS = 3;
const ROUND = fileURLToPath(new URL("restore-round.mjs", import.meta.url));

const folder = inputFolder(1e9);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-bench-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
const file = path.join(scratch, "model.swarmlens");

/** @type {(...args: string[]) => { ms: number, bytes: number, toolCalls: number, saveMs: number }} */
const run = (...args) => JSON.parse(execFileSync(process.execPath, [ROUND, ...args], { encoding: "utf8" }));

const rounds = Array.from({ length: ROUNDS }, () => ({ read: run(file, folder), restored: run(file) }));
if (rounds.some(({ read, restored }) => read.toolCalls !== restored.toolCalls)) {
  throw new Error("The restored model differs from the one that was saved.");
}
/** @param {(round: (typeof rounds)[number]) => number} figure */
const typical = (figure) => median(rounds.map(figure));
const ratio = typical(({ read, restored }) => read.ms / restored.ms);
printTable([
  ["History", "Saved", "Reading", "Saving", "Restoring", "Times as fast", "Target"],
  [
    megabytes(typical(({ read }) => read.bytes)),
    megabytes(typical(({ restored }) => restored.bytes)),
    `${typical(({ read }) => read.ms).toFixed(0)} ms`,
    `${typical(({ read }) => read.saveMs).toFixed(0)} ms`,
    `${typical(({ restored }) => restored.ms).toFixed(0)} ms`,
    ratio.toFixed(1),
    verdict(ratio >= 3, "at least 3"),
  ],
]);
