// npm run bench:idle: what the command costs while nothing happens in a large folder, and how soon it shows work.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../tests/live/support/command.js";
import { put, tempFolder } from "../../tests/live/support/files.js";
import { startAgent } from "../../tests/live/support/run.js";
import { launchBrowser } from "../../tests/support/browser.js";
import { megabytes, printTable, verdict } from "../ingest/harness.mjs";
import { makeSession } from "../ingest/workload.mjs";

const FILES = 30_000;
const PROJECTS = 100;
/** The newest sessions are whole, and more than a replay takes. Older ones are cut to their first line. */
const WHOLE_SESSIONS = 200;
/** These changed in the last minutes, and so are polled. */
const RECENT_SESSIONS = 10;
const IDLE_MS = 60_000;
const ROUNDS = 5;
/** The unit of the times in /proc/PID/stat. */
const TICK_MS = 10;

if (process.platform !== "linux") throw new Error("This benchmark reads /proc, so it needs Linux.");

/** @type {(() => unknown)[]} */
const cleanUps = [];
const scope = { after: (/** @type {() => unknown} */ cleanUp) => void cleanUps.unshift(cleanUp) };

/** Gives a user's home, with its sessions an hour apart. */
function makeHome() {
  const home = tempFolder(scope);
  const small = makeSession(0).map(({ source, bytes }) => ({
    source,
    text: bytes.toString().split(/(?<=\n)/)[0] ?? "",
  }));
  const smallId = path.basename(small.find(({ source }) => !source.includes("subagents"))?.source ?? "", ".jsonl");
  for (let index = 0; index * small.length < FILES; index++) {
    const id = crypto.randomUUID();
    const files =
      index < WHOLE_SESSIONS
        ? makeSession(index + 1)
        : small.map(({ source, text }) => ({
            source: source.replace(smallId, id),
            bytes: text.replaceAll(smallId, id),
          }));
    for (const { source, bytes } of files) {
      const name = source.replace("-home-dev-shop", `-home-dev-shop${index % PROJECTS}`);
      put(home, `.claude/${name}`, bytes, { minutesAgo: index < RECENT_SESSIONS ? index + 1 : index * 60 });
    }
  }
  return home;
}

/** @param {number | undefined} pid */
function usageOf(pid) {
  const read = (/** @type {string} */ name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  const [user, system] = (read("stat").split(") ")[1] ?? "").split(" ").slice(11, 13);
  const kibibytes = (/** @type {string} */ field) =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read("status"))?.[1]);
  const handles = fs.readdirSync(`/proc/${pid}/fdinfo`).map((descriptor) => read(`fdinfo/${descriptor}`));
  return {
    cpuMs: (Number(user) + Number(system)) * TICK_MS,
    bytes: kibibytes("VmRSS") * 1024,
    peakBytes: kibibytes("VmHWM") * 1024,
    watches: handles.join("").match(/^inotify /gm)?.length ?? 0,
  };
}

/** @param {import("playwright-core").Page} page @param {string} agentId */
const isShown = (page, agentId) =>
  page.waitForFunction(
    (id) =>
      document
        .querySelector("swarm-view")
        ?.swarm?.getSnapshot()
        .agents.some((agent) => agent.agentId === id && agent.status === "running"),
    agentId,
  );

/** @param {(round: number) => Promise<number>} measure */
async function median(measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await measure(round));
  return times.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? NaN;
}

const browser = await launchBrowser();

/** From opening a page until it has an agent that has just started. @param {URL} url @param {string} folder @param {string} id */
async function timeToShow(url, folder, id) {
  startAgent(folder, id, "The next task");
  const page = await browser.newPage();
  const asked = performance.now();
  await page.goto(url.href, { waitUntil: "commit" });
  await isShown(page, id);
  const time = performance.now() - asked;
  await page.close();
  return time;
}

try {
  const home = makeHome();
  const projects = path.join(home, ".claude/projects");
  startAgent(projects, "first", "The first task");
  const { command, url } = await serve(scope, [], { home });
  const page = await browser.newPage();
  // The last thing that a page asks for is the list of the sessions that were left out.
  await Promise.all([page.waitForResponse(/api\/sessions/, { timeout: 120_000 }), page.goto(url.href)]);
  await isShown(page, "first");

  const [before, start] = [usageOf(command.process.pid), performance.now()];
  await sleep(IDLE_MS);
  const idle = usageOf(command.process.pid);
  const share = (idle.cpuMs - before.cpuMs) / (performance.now() - start);

  const oldest = fs
    .readdirSync(path.join(projects, "-home-dev-shop0"), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => path.join(projects, "-home-dev-shop0", name))
    .toSorted((a, b) => fs.statSync(a).mtimeMs - fs.statSync(b).mtimeMs);
  const resumed = await median(async (round) => {
    const file = oldest[round] ?? "";
    const sessionId = path.basename(file, ".jsonl");
    const message = { role: "user", content: "Go on." };
    const prompt = { type: "user", uuid: crypto.randomUUID(), sessionId, timestamp: new Date().toISOString(), message };
    const written = performance.now();
    fs.appendFileSync(file, `${JSON.stringify(prompt)}\n`);
    await isShown(page, sessionId);
    return performance.now() - written;
  });
  await page.close();

  const small = tempFolder(scope);
  const smallUrl = (await serve(scope, [small])).url;
  /** @type {number[]} */
  const baselines = [];
  const opened = await median(async (round) => {
    baselines.push(await timeToShow(smallUrl, small, `small${round}`));
    return timeToShow(url, projects, `next${round}`);
  });
  const baseline = await median(async (round) => baselines[round] ?? NaN);

  console.log(`\n${FILES} files, with one page open. Times are medians of ${ROUNDS}.`);
  printTable([
    ["Measure", "Figure", "Target"],
    [
      `Processor, over ${IDLE_MS / 1000} idle seconds`,
      `${(share * 100).toFixed(2)}% of a core`,
      verdict(share < 0.01, "1%"),
    ],
    ["Resident memory, idle", megabytes(idle.bytes), verdict(idle.bytes < 200e6, "200 MB")],
    ["Resident memory, at its peak", megabytes(idle.peakBytes), ""],
    ["The system's watches", String(idle.watches), ""],
    [
      "From a prompt in an old session to the page's model",
      `${Math.round(resumed)} ms`,
      verdict(resumed < 1000, "1 s"),
    ],
    ["From opening a page to its having a session at work", `${Math.round(opened)} ms`, verdict(opened < 1000, "1 s")],
    ["The same, against a folder of one session", `${(opened / baseline).toFixed(2)}x`, ""],
  ]);
} finally {
  await browser.close();
  for (const cleanUp of cleanUps) await cleanUp();
}
