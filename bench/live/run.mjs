// npm run bench:live: the time from the disk to the page, through the built command and Chromium.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../tests/live/support/command.js";
import { tempFolder } from "../../tests/live/support/files.js";
import { startAgent } from "../../tests/live/support/run.js";
import { launchBrowser } from "../../tests/support/browser.js";
import { writeSources } from "../../tests/support/transcript.js";
import { megabytes, printTable, verdict } from "../ingest/harness.mjs";
import { makeSession, sizeOf } from "../ingest/workload.mjs";

const AGENT_FILES = 5000;
const FIRST_VIEWS = 3;
const WRITES = 200;
const WRITE_GAP_MS = 40;

/** @type {(() => unknown)[]} */
const cleanUps = [];
const scope = { after: (/** @type {() => unknown} */ cleanUp) => void cleanUps.unshift(cleanUp) };
const browser = await launchBrowser();

/** @param {number[]} values @param {number} share */
const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;

/** @param {number} value */
const ms = (value) => `${Math.round(value)} ms`;

/** Sessions a minute apart, until they hold this many subagent transcripts. @param {number} agentFiles */
function makeFolder(agentFiles) {
  const folder = tempFolder(scope);
  let bytes = 0;
  for (let index = 0, count = 0; count < agentFiles; index++) {
    const sources = makeSession(index);
    writeSources(folder, sources);
    const time = new Date(Date.now() - (10_000 - index) * 60_000);
    for (const { source } of sources) fs.utimesSync(path.join(folder, source), time, time);
    count += sources.filter(({ source }) => /agent-.*\.jsonl$/.test(source)).length;
    bytes += sizeOf(sources);
  }
  return { folder: path.join(folder, "projects"), bytes };
}

/** Starts the command and opens its page. Times run from the start of the process. @param {string} folder */
async function openViewer(folder) {
  const page = await browser.newPage();
  const start = performance.now();
  const { command, url } = await serve(scope, [folder]);
  await page.goto(url.href, { waitUntil: "commit" });
  await page.waitForFunction(() => {
    const view = document.querySelector("swarm-view");
    /** @type {(root: ShadowRoot | null | undefined) => boolean} */
    const hasRow = (root) =>
      [...(root?.querySelectorAll("*") ?? [])].some((each) => each.matches("[data-status]") || hasRow(each.shadowRoot));
    return hasRow(view?.shadowRoot);
  });
  const firstRow = performance.now() - start;
  await page.waitForFunction(() =>
    document
      .querySelector("swarm-view")
      ?.swarm?.getSnapshot()
      .sessions.every(({ backfilling }) => !backfilling),
  );
  return { page, command, firstRow, whole: performance.now() - start };
}

/** @param {string} folder */
async function firstViews(folder) {
  const views = [];
  for (let round = 0; round < FIRST_VIEWS; round++) {
    const { page, command, ...times } = await openViewer(folder);
    views.push(times);
    await Promise.all([page.close(), command.stop()]);
  }
  return {
    firstRow: percentile(
      views.map(({ firstRow }) => firstRow),
      0.5,
    ),
    whole: percentile(
      views.map(({ whole }) => whole),
      0.5,
    ),
  };
}

/** From just before a write until the frame after the one that follows the model's change. @param {string} folder */
async function latencies(folder) {
  const { page } = await openViewer(folder);
  const shown = await page.evaluateHandle(() => {
    const swarm = /** @type {import("swarmlens").Swarm} */ (document.querySelector("swarm-view")?.swarm);
    /** @type {Record<string, number>} */
    const times = {};
    swarm.subscribe(() => {
      for (const { agentId, status } of swarm.getSnapshot().agents) {
        const key = `${agentId} ${status}`;
        if (!agentId.startsWith("new") || key in times) continue;
        times[key] = 0;
        requestAnimationFrame(() => setTimeout(() => (times[key] = Date.now())));
      }
    });
    return times;
  });

  /** @type {Record<string, number>} */
  const written = {};
  const finishers = [];
  for (let index = 0; index < WRITES; index++) {
    written[`new${index} running`] = Date.now();
    finishers.push(startAgent(folder, `new${index}`, `Task ${index}`));
    await sleep(WRITE_GAP_MS);
  }
  for (const [index, finish] of finishers.entries()) {
    written[`new${index} completed`] = Date.now();
    finish();
    await sleep(WRITE_GAP_MS);
  }
  await page.waitForFunction(({ times, keys }) => keys.every((key) => times[key]), {
    times: shown,
    keys: Object.keys(written),
  });
  const times = await shown.jsonValue();
  const of = (/** @type {string} */ status) =>
    Object.entries(written).flatMap(([key, at]) => (key.endsWith(status) ? (times[key] ?? NaN) - at : []));
  return { "A new agent's files": of("running"), "A line that ends an agent": of("completed") };
}

try {
  const [small, large] = [makeFolder(1), makeFolder(AGENT_FILES)];
  const [base, full] = [await firstViews(small.folder), await firstViews(large.folder)];
  console.log(`\nFrom the start of the command, median of ${FIRST_VIEWS}`);
  printTable([
    ["Folder", "First rows", "Whole replay", "Against one session", "Target"],
    [`One session, ${megabytes(small.bytes)}`, ms(base.firstRow), ms(base.whole), "1.0x", ""],
    [
      `${AGENT_FILES} agent files, ${megabytes(large.bytes)}`,
      ms(full.firstRow),
      ms(full.whole),
      `${(full.whole / base.whole).toFixed(1)}x`,
      verdict(full.firstRow < 2000, "first rows in 2 s"),
    ],
  ]);

  const measured = await latencies(large.folder);
  console.log(
    `\nFrom a write in that folder to the page's next frame, ${WRITES} writes each, ${WRITE_GAP_MS} ms apart`,
  );
  printTable([
    ["Write", "Median", "95th percentile", "Longest", "Target"],
    ...Object.entries(measured).map(([what, times]) => [
      what,
      ...[0.5, 0.95, 1].map((share) => ms(percentile(times, share))),
      verdict(percentile(times, 0.95) < 250, "250 ms at the 95th"),
    ]),
  ]);
} finally {
  await browser.close();
  for (const cleanUp of cleanUps) await cleanUp();
}
