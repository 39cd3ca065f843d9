// A first load on one thread beside JSON.parse alone. Each round has a new Node or Chromium.
import assert from "node:assert/strict";
import fs from "node:fs";
import { findSources } from "../../pkg/node/sources.js";
import { outputOf } from "../../scripts/lib/programs.mjs";
import { inputFolder, megabytes, printTable, verdict } from "./harness.mjs";
import { withPickedFolder } from "./picker.mjs";
import { median } from "./race.mjs";

const ROUNDS = 5;
const LEAST_RATIO = 3.5;

/** @typedef {Awaited<ReturnType<typeof import("./race.mjs").race>> & { host: string }} Round */

const folder = inputFolder();

/** @returns {Promise<Round>} */
const inNode = async () => ({
  host: `Node ${process.versions.node.split(".")[0]}`,
  ...JSON.parse(outputOf(process.execPath, ["bench/ingest/first-load.mjs", folder])),
});

/**
 * Runs in the page.
 * @param {HTMLInputElement} picker
 * @param {string[]} modules
 */
async function raceOnPicked({ files }, modules) {
  const [model, timing] = await Promise.all(modules.map((url) => import(url)));
  const sources = [];
  for (const file of [...(files ?? [])].filter(({ name }) => /\.(?:jsonl?|ndjson)$/.test(name))) {
    sources.push({ source: file.webkitRelativePath, bytes: new Uint8Array(await file.arrayBuffer()) });
  }
  return timing.race(model.createSwarm, sources);
}

/** @returns {Promise<Round>} */
const inChromium = () =>
  withPickedFolder(folder, async (picker, host) => ({
    host,
    ...(await picker.evaluate(raceOnPicked, ["/pkg/index.js", "/bench/ingest/race.mjs"])),
  }));

const { files } = await findSources([folder]);
const size = files.reduce((sum, { path }) => sum + fs.statSync(path).size, 0);
const rate = (/** @type {number[]} */ times) => `${Math.round(size / 1000 / median(times))} MB/s`;
const rows = [[`${megabytes(size)} in ${files.length} files`, "Whole model", "`JSON.parse` alone", "Ratio", "Target"]];
const totals = new Set();
for (const run of [inNode, inChromium]) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await run());
  for (const { outputTokens } of rounds) totals.add(outputTokens);
  const ratio = median(rounds.map(({ modelMs, parseMs }) => parseMs / modelMs));
  rows.push([
    rounds[0]?.host ?? "",
    rate(rounds.map(({ modelMs }) => modelMs)),
    rate(rounds.map(({ parseMs }) => parseMs)),
    `${ratio.toFixed(1)}x`,
    verdict(ratio >= LEAST_RATIO, `${LEAST_RATIO}x or more`),
  ]);
}
assert.ok(!totals.has(0), "The workload has no tokens, so nothing in it was read.");
assert.equal(totals.size, 1, "The rounds disagree on the tokens.");
printTable(rows);
