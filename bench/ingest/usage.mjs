// `usage`: its agreement with ccusage over a month, and its time over a million replies.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { createSwarm } from "swarmlens";
import { estimatePrice } from "swarmlens/prices";
import { packageBin } from "../../scripts/lib/programs.mjs";
import { Transcript, uuid, writeSources } from "../../tests/support/transcript.js";
import { printTable, verdict } from "./harness.mjs";
import { elapsedMs, median } from "./race.mjs";
import { makeSession } from "./workload.mjs";

const MONTH_MS = 31 * 86_400_000;
/** Its clocks change within the month, and every third session runs across its midnight until they do. */
const ZONE = "America/New_York";

function compareWithCcusage() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-bench-"));
  process.on("exit", () => fs.rmSync(home, { recursive: true, force: true }));
  for (let index = 0; index < 93; index++) writeSources(home, makeSession(index, 8 * 3_600_000, 6.98 * 3_600_000));
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: home, TZ: ZONE };
  const run = (/** @type {string[]} */ ...args) =>
    JSON.parse(execFileSync(process.execPath, args, { env, encoding: "utf8" }));

  /** @type {import("swarmlens").UsageRow[]} */
  const rows = run("pkg/cli/main.js", "usage", "--by", "day", "--json");
  const ours = rows.map(({ key, tokens }) => [
    key.day,
    tokens?.input,
    tokens?.output,
    tokens?.cacheRead,
    tokens?.cacheWrite,
  ]);
  /** @type {{ daily: Record<string, unknown>[] }} */
  const { daily } = run(packageBin("ccusage"), "claude", "daily", "--json", "--offline", "--timezone", ZONE);
  const columns = ["date", "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens"];
  const theirs = daily.map((day) => columns.map((column) => day[column]));
  const equal = ours.filter((day) => theirs.some((other) => isDeepStrictEqual(day, other))).length;
  const days = Math.max(ours.length, theirs.length);
  return [
    "Days whose four counts equal those of `ccusage`",
    `${equal} of ${days}`,
    verdict(equal === days && days > 30, "all"),
  ];
}

/** Short replies are the hardest case, since they are the quickest to read. */
async function timeOverMillion() {
  const [sessions, each] = [2000, 500];
  const swarm = await createSwarm({ pricing: estimatePrice });
  let readMs = 0;
  for (let index = 0; index < sessions; index++) {
    const main = new Transcript(uuid(-1 - index));
    for (let reply = 0; reply < each; reply++) main.answer((index * MONTH_MS) / sessions + reply * 2000, "Done.");
    const [source, bytes] = [`${index}.jsonl`, Buffer.from(main.lines.join("\n"))];
    readMs += elapsedMs(() => {
      swarm.ingest(bytes, { source, live: false });
      swarm.end(source);
    });
  }
  readMs += elapsedMs(swarm.getSnapshot);
  const ask = () => swarm.usage({ groupBy: ["day", "project", "model", "type"], timeZone: ZONE });
  const [firstMs = NaN, ...laterMs] = [0, 1, 2, 3].map(() => elapsedMs(ask));
  const output = ask().reduce((sum, { tokens }) => sum + (tokens?.output ?? 0), 0);
  if (output !== sessions * each * 200) throw new Error(`The model counted ${output} output tokens.`);
  const times = `${firstMs.toFixed(0)} ms at first, then ${median(laterMs).toFixed(0)} ms; reading took ${readMs.toFixed(0)} ms`;
  return [
    "`usage` over 1M replies, against reading them",
    `${(firstMs / readMs).toFixed(3)}x (${times})`,
    verdict(firstMs < readMs / 10, "under 0.1x"),
  ];
}

printTable([["", "Result", "Target"], compareWithCcusage(), await timeOverMillion()]);
