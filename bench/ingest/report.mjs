// `swarmlens report` beside ccusage, each as a whole process on the same files.
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { ROOT, outputOf, packageBin } from "../../scripts/lib/programs.mjs";
import { writeSources } from "../../tests/support/transcript.js";
import { FOLDER, inputSources, megabytes, printTable, verdict } from "./harness.mjs";
import { elapsedMs, median } from "./race.mjs";
import { sizeOf } from "./workload.mjs";

/** ccusage reads a home folder, so a given folder is copied into one as well. */
async function fillHome(/** @type {string} */ home) {
  const sources = await inputSources(500e6);
  writeSources(FOLDER ? path.join(home, "projects") : home, sources);
  return sizeOf(sources);
}

/** Input, output, cache read and cache write. */
function tokensInReport(/** @type {string} */ output) {
  const counts = /^Tokens: (.*)$/m.exec(output)?.[1]?.match(/\d[\d,]*/g) ?? [];
  return counts.map((count) => Number(count.replaceAll(",", "")));
}

function tokensInCcusage(/** @type {string} */ output) {
  const { totals } = JSON.parse(output);
  return [totals.inputTokens, totals.outputTokens, totals.cacheReadTokens, totals.cacheCreationTokens];
}

/** @param {string} home */
function contestantsFor(home) {
  const daily = ["claude", "daily", "--json", "--offline", "--mode", "display"];
  const binary = `@ccusage/ccusage-${process.platform}-${process.arch}/bin/ccusage${process.platform === "win32" ? ".exe" : ""}`;
  const report = [path.join(ROOT, "pkg", "cli", "main.js"), "report", path.join(home, "projects")];
  return [
    { name: "`swarmlens report`", program: process.execPath, args: report, tokensIn: tokensInReport },
    {
      name: "`ccusage`",
      program: process.execPath,
      args: [packageBin("ccusage"), ...daily],
      tokensIn: tokensInCcusage,
    },
    {
      name: "Its binary, without its Node launcher",
      program: createRequire(import.meta.url).resolve(binary),
      args: daily,
      tokensIn: tokensInCcusage,
    },
  ].map((contestant) => ({ ...contestant, output: "", times: /** @type {number[]} */ ([]) }));
}

const home = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-bench-"));
try {
  const size = await fillHome(home);
  const env = { HOME: home, XDG_CONFIG_HOME: home, CLAUDE_CONFIG_DIR: home, CODEX_HOME: home };
  const contestants = contestantsFor(home);
  for (let round = 0; round < 5; round++) {
    for (const each of contestants) {
      each.times.push(elapsedMs(() => (each.output = outputOf(each.program, each.args, { cwd: home, env }))));
    }
  }
  const rows = contestants.map(({ name, times, output, tokensIn }) => ({
    name,
    ms: median(times),
    tokens: tokensIn(output),
  }));
  printTable([
    [megabytes(size), "Time", "Input", "Output", "Cache read", "Cache write"],
    ...rows.map(({ name, ms, tokens }) => [name, `${Math.round(ms)} ms`, ...tokens.map((n) => n.toLocaleString("en"))]),
  ]);
  const [ours, theirs] = rows;
  const ratio = Number(ours?.ms) / Number(theirs?.ms);
  console.log(
    `\n\`report\` takes ${ratio.toFixed(2)}x the time of \`ccusage\` (${verdict(ratio <= 0.75, "0.75x or less")}).`,
  );
  const agree = String(ours?.tokens) === String(theirs?.tokens);
  console.log(`The token totals ${agree ? "agree" : "differ"}${FOLDER ? "" : ` (${verdict(agree, "they must")})`}.`);
} finally {
  fs.rmSync(home, { recursive: true, force: true });
}
