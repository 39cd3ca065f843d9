// npm run bench [-- NAME... FOLDER]: builds, then runs each benchmark in a process of its own.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildAll } from "../scripts/lib/build-all.mjs";
import { ScriptError, main, runNode } from "../scripts/lib/programs.mjs";
import { runSteps } from "../scripts/lib/steps.mjs";

const TAKE_A_FOLDER = ["shape", "throughput", "report", "worker", "restore"];
const NAMES = [...TAKE_A_FOLDER, "memory", "estimate", "plateau", "update", "scaling", "usage", "ui"];

/** @param {string} given */
function folderOf(given) {
  const folder = path.resolve(process.env.INIT_CWD ?? ".", given);
  if (fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new ScriptError(`${given} is neither a folder nor a benchmark (${NAMES.join(", ")}).`);
}

await main(async () => {
  const args = process.argv.slice(2);
  const folders = args.filter((arg) => !NAMES.includes(arg)).map(folderOf);
  if (folders.length > 1) throw new ScriptError("Name one folder at most.");
  const possible = folders.length > 0 ? TAKE_A_FOLDER : NAMES;
  const named = args.filter((arg) => NAMES.includes(arg));
  if (!named.every((name) => possible.includes(name))) {
    throw new ScriptError(`Only these take a folder: ${TAKE_A_FOLDER.join(", ")}.`);
  }

  await buildAll();
  console.log(`${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, Node ${process.versions.node}`);
  const script = (/** @type {string} */ name) => (name === "ui" ? "bench/ui/frames.mjs" : `bench/ingest/${name}.mjs`);
  const step = (/** @type {string} */ name) => () => runNode(["--expose-gc", script(name), ...folders]);
  await runSteps(Object.fromEntries((named.length > 0 ? named : possible).map((name) => [name, step(name)])));
});
