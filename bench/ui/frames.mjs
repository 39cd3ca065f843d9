// The viewer at scale, in Chromium: script time per frame, the size of the DOM, and the longest task of a large load.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { launchBrowser } from "../../tests/support/browser.js";
import { writeSources } from "../../tests/support/transcript.js";
import { dragOver } from "../../tests/ui/drag.js";
import { printTable, verdict } from "../ingest/harness.mjs";
import { sessionsOfSize } from "../ingest/workload.mjs";
import { addConversation, drive, populate, watchTasks } from "./driver.mjs";
import { CATEGORIES, SCRIPT, TASKS, timePerFrame } from "./trace.mjs";

const FRAMES = 200;
const LOAD_BYTES = 500e6;
const ACTIVITIES = [
  "watching",
  "scrolling the tree",
  "scrolling the timeline",
  "scrolling the feed",
  "zooming the timeline",
  "filtering",
];

const browser = await launchBrowser();

async function openViewer() {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.on("pageerror", (error) => {
    console.error(error);
    process.exitCode = 1;
  });
  await page.goto(new URL("../../pkg/viewer/index.html", import.meta.url).href);
  await page.getByRole("treegrid").waitFor();
  return page;
}

/** A viewer that holds one session, with 100 events for each agent. */
async function openSwarm(/** @type {number} */ agents) {
  const page = await openViewer();
  await page
    .locator("#pick-files")
    .setInputFiles({ name: "empty.jsonl", mimeType: "text/plain", buffer: Buffer.alloc(0) });
  await page.getByText("No agent sessions found").waitFor();
  const view = page.locator("swarm-view");
  const emit = await view.evaluateHandle(populate, { agents, events: agents * 100 });
  await page.locator("swarm-feed .scroller").waitFor();
  const run = (/** @type {string} */ activity) => view.evaluate(drive, { activity, frames: FRAMES, emit });
  await run("watching");
  const events = await view.evaluate(
    (/** @type {import("swarmlens/ui").SwarmView} */ { swarm }) => swarm?.getSnapshot().sessions[0]?.eventCount ?? 0,
  );
  return { page, run, agents, events, elements: await page.locator("*").count() };
}

/** @type {(times: number[], share: number) => number} */
const percentile = (times, share) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1] ?? NaN;

/**
 * @param {Awaited<ReturnType<typeof openSwarm>>} swarm
 * @param {string} activity
 */
async function measure({ page, run }, activity) {
  await browser.startTracing(page, { categories: CATEGORIES });
  await run(activity);
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString());
  const script = timePerFrame(traceEvents, SCRIPT);
  const times = [percentile(script, 0.5), percentile(script, 0.95), percentile(timePerFrame(traceEvents, TASKS), 0.95)];
  return [...times.map((ms) => `${ms.toFixed(1)} ms`), verdict(percentile(script, 0.95) < 16, "script under 16 ms")];
}

async function measureFrames() {
  const rows = [["With 1,000 events a second", "Script, median", "Script, p95", "Whole thread, p95", "Target"]];
  const small = await openSwarm(1000);
  rows.push([`scrubbing, in ${Math.round(small.events / 1000)}k events`, ...(await measure(small, "scrubbing"))]);
  await small.page.close();

  const large = await openSwarm(10_000);
  for (const activity of ACTIVITIES) rows.push([activity, ...(await measure(large, activity))]);
  await large.page.locator("swarm-view").evaluate(addConversation, 20_000);
  await large.page.getByRole("tab", { name: "Transcript" }).click();
  await large.page.locator("[role=feed][aria-busy=false]").waitFor();
  rows.push(["scrolling a transcript", ...(await measure(large, "scrolling the transcript"))]);
  await large.page.close();
  printTable(rows);
  console.log();
  printTable([
    ["Agents", "Events", "Elements in the page", "Target"],
    [small.agents, small.events, small.elements, ""],
    [large.agents, large.events, large.elements, verdict(large.elements <= small.elements * 1.1, "within 10%")],
  ]);
}

async function measureLoad() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-bench-"));
  try {
    let sessions = 0;
    for (const sources of sessionsOfSize(LOAD_BYTES)) {
      writeSources(folder, sources);
      sessions++;
    }
    const page = await openViewer();
    const drop = await dragOver(page, folder);
    const longestTask = await page.evaluateHandle(watchTasks);
    const started = performance.now();
    await drop();
    await page.locator("#source").getByText(`· ${sessions} sessions`).waitFor({ timeout: 300_000 });
    const seconds = (performance.now() - started) / 1000;
    await page.getByRole("treegrid").waitFor();
    const longest = await longestTask.evaluate((read) => read());
    printTable([
      ["Loaded", "Time", "Longest task", "Target"],
      [
        `${LOAD_BYTES / 1e6} MB`,
        `${seconds.toFixed(1)} s`,
        longest ? `${longest} ms` : "under 50 ms",
        verdict(longest <= 100, "100 ms at most"),
      ],
    ]);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

try {
  console.log(`Chromium ${browser.version()}`);
  await measureFrames();
  console.log();
  await measureLoad();
} finally {
  await browser.close();
}
