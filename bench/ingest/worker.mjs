// A first `load` of a picked folder in Chromium: how long it takes, and the longest task of the page meanwhile.
import assert from "node:assert/strict";
import { TASKS, longestAfterMark, CATEGORIES } from "../ui/trace.mjs";
import { inputFolder, megabytes, printTable, verdict } from "./harness.mjs";
import { withPickedFolder } from "./picker.mjs";

const MOST_TASK_MS = 50;

/**
 * Runs in the page, with a subscriber, so that snapshots are made as they are for a view.
 * @param {HTMLInputElement} picker
 * @param {{ entry: string, threads: number | undefined }} way
 */
async function loadPicked({ files }, { entry, threads }) {
  const { createSwarm, createWorkerSwarm = createSwarm } = await import(entry);
  console.timeStamp("start");
  const start = performance.now();
  /** @type {import("swarmlens").Swarm} */
  const swarm = await createWorkerSwarm();
  let [snapshots, bytes] = [0, 0];
  swarm.subscribe(() => snapshots++);
  const options = { threads, onProgress: (/** @type {{ bytesDone: number }} */ { bytesDone }) => (bytes = bytesDone) };
  await swarm.load(files ?? [], options);
  const tokens = swarm.getSnapshot().sessions.reduce((sum, each) => sum + (each.tokens?.output ?? 0), 0);
  const ms = performance.now() - start;
  // A trace holds only the tasks that have ended.
  await new Promise((resolve) => setTimeout(resolve));
  return { ms, snapshots, bytes, tokens };
}

const WAYS = [
  { title: "On the page, one thread", entry: "/pkg/index.js", threads: 0 },
  { title: "On the page, with threads", entry: "/pkg/index.js", threads: undefined },
  { title: "In a worker, one thread", entry: "/pkg/worker/index.js", threads: 0 },
  { title: "In a worker, with threads", entry: "/pkg/worker/index.js", threads: undefined },
];

const folder = inputFolder();
const rows = [["Model", "Loaded", "Time", "Snapshots", "Longest task", "Target"]];
const totals = new Set();
for (const way of WAYS) {
  await withPickedFolder(folder, async (picker) => {
    const browser = picker.page().context().browser();
    assert.ok(browser);
    await browser.startTracing(picker.page(), { categories: CATEGORIES });
    const { ms, snapshots, bytes, tokens } = await picker.evaluate(loadPicked, way);
    const longest = longestAfterMark(JSON.parse(String(await browser.stopTracing())).traceEvents, TASKS, "start");
    totals.add(tokens);
    const target = way.entry.includes("worker") ? verdict(longest <= MOST_TASK_MS, `${MOST_TASK_MS} ms at most`) : "";
    rows.push([
      way.title,
      megabytes(bytes),
      `${(ms / 1000).toFixed(1)} s`,
      `${snapshots}`,
      `${Math.round(longest)} ms`,
      target,
    ]);
  });
}
assert.ok(totals.size === 1 && !totals.has(0), "The models disagree on the tokens, or have none.");
printTable(rows);
