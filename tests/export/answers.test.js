// `swarmlens usage`, and what `report` has for finding out and for CI.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { SessionFiles, toolUse, writeSources } from "../support/transcript.js";
import { SESSION, runSources } from "./run.js";

const MAIN = fileURLToPath(new URL("../../pkg/cli/main.js", import.meta.url));
const DAY = 86_400_000;
const temp = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-answers-"));
after(() => fs.rmSync(temp, { recursive: true, force: true }));

/** Runs the command in a new folder that holds these files, and is both the user's home and Claude Code's. */
function swarmlens(line, sources) {
  const cwd = fs.mkdtempSync(path.join(temp, "case-"));
  writeSources(cwd, sources);
  const env = { HOME: cwd, USERPROFILE: cwd, CLAUDE_CONFIG_DIR: cwd, TZ: "Asia/Tokyo" };
  return spawnSync(process.execPath, [MAIN, ...line.split(" ")], { cwd, env, encoding: "utf8" });
}

/** A million tokens of an unlisted model at 23:00 in Tokyo, on each of the first three days of March. */
function threeDays() {
  const files = new SessionFiles("late");
  const options = { model: "ours", usage: { input: 1e6, output: 0, cacheRead: 0, cacheWrite: 0 } };
  for (const day of [0, 1, 2]) files.main.reply(day * DAY, [{ type: "text", text: "Done" }], options);
  return files.sources();
}

const prices = (text) => ({ source: "prices.json", bytes: Buffer.from(text) });
const PRICES = prices('\ufeff{ "ours": { "input": 2, "output": 9 } }\r\n');

test("usage reads the user's folders, by day in their zone, at their prices", () => {
  const { stdout, stderr } = swarmlens("usage --since 2026-03-02 --until 2026-03-03 --prices prices.json", [
    ...threeDays(),
    PRICES,
  ]);
  const table = `\
DAY         AGENTS  FAILED  INPUT  OUTPUT  CACHE   COST
2026-03-02       1       0     1M       0      0  $2.00
2026-03-03       1       0     1M       0      0  $2.00
Total            1       0     2M       0      0  $4.00
`;
  assert.deepEqual([stdout, stderr], [table, ""]);
});

test("usage takes an age, names the models that lack a rate, and prints JSON", () => {
  const line = "usage . --now 2026-03-03T15:00Z --since 1d --by model,project";
  assert.match(swarmlens(line, threeDays()).stdout, /ours +shop +1 +0 +1M .*missing for ours\. Give it with --prices/s);
  const [row] = JSON.parse(swarmlens(`${line} --json`, threeDays()).stdout);
  assert.deepEqual([row.key, row.tokens.input], [{ model: "ours", project: "/home/dev/shop" }, 1e6]);
});

test("a bad flag or file of prices is named", () => {
  for (const [line, pattern, file = PRICES] of [
    ["usage . --by week", /--by takes any of day,/],
    ["usage . --since 7", /--since takes an age/],
    ["usage . --since 1d --until 2d", /earlier than/],
    ["report . --fail-on broken", /--fail-on takes/],
    ["report . --max-cost $5", /--max-cost takes/],
    ["report . --prices none.json", /none\.json/],
    ["tail . --prices prices.json", /not JSON/, prices("{")],
    ["--no-open . --prices prices.json", /price of m /, prices('{"m":{"input":"3"}}')],
    [
      "export . --format markdown --prices prices.json",
      /cache_read/,
      prices('{"m":{"input":3,"output":1,"cache_read":1}}'),
    ],
  ]) {
    const { status, stderr } = swarmlens(line, [file]);
    assert.equal(status, 2, line);
    assert.match(stderr, pattern);
  }
});

test("report keeps to a session or to recent ones, and shows the critical path", () => {
  const both = [...runSources(), ...threeDays()];
  const idsOf = (flags) => JSON.parse(swarmlens(`report . --json ${flags}`, both).stdout).sessions.map(({ id }) => id);
  assert.deepEqual([idsOf(`--session ${SESSION}`), idsOf("--since 2026-03-03")], [[SESSION], ["late"]]);
  assert.match(
    swarmlens("report . --timing", runSources()).stdout,
    /Critical path: main .* → Find the bug .* → Read the logs 1\.9s → /,
  );
});

test("report names conflicts", () => {
  const files = new SessionFiles("s");
  for (const id of ["one", "two"]) {
    const agent = files.subagent(id, { description: id }).prompt(0, id);
    agent.reply(100, [toolUse(id, "Write", { file_path: "/a.js" })]).result(200, id, "Said", { isError: id === "two" });
  }
  assert.match(
    swarmlens("report .", files.sources()).stdout,
    /Conflict: \/a\.js, by one and two \(tried\)\n.*shell commands/,
  );
});

test("the gates exit with 3, and an unknown or partial cost does not pass", () => {
  for (const [flags, sources, code, pattern] of [
    ["--fail-on abandoned", runSources(), 0, /^$/],
    ["--fail-on failed,abandoned", runSources(), 3, /failed: Check the tests/],
    ["--max-cost 6 --prices prices.json", threeDays(), 0, /^$/],
    ["--max-cost 5.99 --prices prices.json", threeDays(), 3, /the cost is \$6\.00/],
    ["--max-cost 100", threeDays(), 3, /the cost is unknown/],
    ["--max-cost 100", [...threeDays(), ...runSources()], 3, /at least \$0\.02/],
  ]) {
    const { status, stderr } = swarmlens(`report projects ${flags}`, [...sources, PRICES]);
    assert.equal(status, code, flags);
    assert.match(stderr, pattern);
  }
});

test("at the memory limit, the advice is a flag and the totals are lower bounds", () => {
  const { main } = new SessionFiles("s");
  for (let at = 0; at < 4000; at++) main.answer(at, "Done ".repeat(40));
  const { status, stdout, stderr } = swarmlens("report . --max-memory 1", [
    { source: "s.jsonl", bytes: main.lines.join("\n") },
  ]);
  assert.equal(status, 1);
  assert.match(stderr, /raise --max-memory/);
  assert.match(stdout, /Tokens: at least/);
});
