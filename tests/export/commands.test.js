// `swarmlens report` and `swarmlens export`, as processes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { exportOtlpRequests, exportSwarm } from "swarmlens";
import { estimatePrice } from "swarmlens/prices";
import { START, SessionFiles, writeSources } from "../support/transcript.js";
import { SESSION, hookSources, modelOf, runSources } from "./run.js";

const MAIN = fileURLToPath(new URL("../../pkg/cli/main.js", import.meta.url));
const temp = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-commands-"));
after(() => fs.rmSync(temp, { recursive: true, force: true }));

const file = (source, content) => ({ source, bytes: Buffer.from(content) });

/** Runs the command in a new folder that holds these files. */
function swarmlens(args, sources = [], input = "") {
  const cwd = fs.mkdtempSync(path.join(temp, "case-"));
  writeSources(cwd, sources);
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args], { cwd, input, encoding: "utf8" });
  return { status, stdout, stderr };
}

function assertFails({ status, stdout, stderr }, code, pattern) {
  assert.deepEqual({ status, stdout }, { status: code, stdout: "" });
  assert.match(stderr, /^swarmlens: .+\n$/);
  assert.match(stderr, pattern);
}

const [HOOKS] = hookSources([
  ["SubagentStart", 0],
  ["SubagentStop", 1500, { last_assistant_message: "Café ☕" }],
]);

test("the report is the tree of agents, and exact totals", () => {
  const stdout = `\
SECRET request
11111111-2222-4333-8444-555555555555 · /home/dev/shop · 2026-03-01 14:00 UTC
  STATUS      TIME  TOOLS  INPUT  OUTPUT  CACHE    COST  AGENT
  idle         13s      3     30     600  10.2k  $0.005  main
  completed   6.9s      3     40     800  13.6k  $0.007  ├─ Find the bug (Explore)
  completed   1.9s      0     10     200   3.4k  $0.002  │  └─ Read the logs (Explore)
  failed      2.0s      0      –       –      –       –  ├─ Check the tests (Explore): API Error: SECRET overloaded
  completed   2.9s      0     20     400   6.8k  $0.004  └─ audit (workflow, 2 of 2 done)
  completed  900ms      0     10     200   3.4k  $0.002     ├─ scan:cart (Scan)
  completed   1.9s      0     10     200   3.4k  $0.002     └─ fix:cart (Fix)

1 session, 5 subagents (4 completed, 1 failed), 6 tool calls
Tokens: 100 input, 2,000 output, 30,000 cache read, 4,000 cache write
Estimated cost: $0.02
`;
  assert.deepEqual(swarmlens(["report", "projects"], runSources()), { status: 0, stdout, stderr: "" });
});

test("--json prints the snapshot that the library gives", async () => {
  const sources = runSources();
  const swarm = await modelOf(sources, { pricing: estimatePrice });
  const { agents, dispatches } = JSON.parse(swarmlens(["report", "--json", "projects"], sources).stdout);
  assert.deepEqual([agents, dispatches], [swarm.getSnapshot().agents, swarm.getSnapshot().dispatches]);
});

test("--at shows the run as it was, and says when that is before it began", () => {
  const reportAt = (time, ...more) => swarmlens(["report", ".", "--json", "--at", String(time), ...more], [HOOKS]);
  const statusAt = (time) => JSON.parse(reportAt(time).stdout).agents.find(({ kind }) => kind === "subagent")?.status;
  assert.deepEqual([START - 1, START + 1499, START + 1500].map(statusAt), [undefined, "running", "completed"]);
  assert.match(reportAt(START - 1).stderr, /No record is dated/);
  assertFails(reportAt("noon"), 2, /--at takes a time/);
  assertFails(reportAt(START, "--now", String(START)), 2, /cannot go with --now/);
});

test("--now sets the time at which agents are judged", () => {
  const sources = hookSources([["SubagentStart", 0]]);
  const statusAt = (now) => {
    const { agents } = JSON.parse(swarmlens(["report", "hooks.jsonl", "--json", "--now", now], sources).stdout);
    return agents.find(({ agentId }) => agentId === "a1").status;
  };
  const times = ["2026-03-01T15:01:00+01:00", "2026-03-01 14:06", String(START + 360_000), String(START / 1000 + 7200)];
  assert.deepEqual(times.map(statusAt), ["running", "stalled", "stalled", "abandoned"]);
});

test("standard input and files as shells save them give the same report as a clean file", () => {
  const clean = swarmlens(["report", "hooks.jsonl"], [HOOKS]);
  assert.match(clean.stdout, /completed +1\.5s /);
  assert.deepEqual(swarmlens(["report", "-"], [], HOOKS.bytes), clean);
  const text = `\ufeff${HOOKS.bytes.toString().replaceAll("\n", "\r\n\r\n")}`;
  const pretty = JSON.stringify(
    HOOKS.bytes
      .toString()
      .split("\n")
      .map((line) => JSON.parse(line)),
    null,
    2,
  );
  for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le"), pretty]) {
    assert.deepEqual(swarmlens(["report", "saved.txt"], [file("saved.txt", bytes)]), clean);
  }
});

test("a folder's other files are passed over in silence", () => {
  const others = [
    file("package.json", '{"name":"shop"}'),
    file("data.jsonl", '{"a":1}\n'),
    file("notes.md", "# Notes"),
  ];
  assert.deepEqual(swarmlens(["report", "."], [HOOKS, ...others]), swarmlens(["report", "."], [HOOKS]));
});

test("a damaged line is a diagnostic on standard error, and the rest is reported", () => {
  const damaged = file("hooks.jsonl", HOOKS.bytes.toString().replace("\n", '\n{"ts":1,"payl\n'));
  const { status, stdout, stderr } = swarmlens(["report", "hooks.jsonl"], [damaged]);
  assert.deepEqual([status, stdout], [0, swarmlens(["report", "hooks.jsonl"], [HOOKS]).stdout]);
  assert.match(stderr, /^swarmlens: warning: hooks\.jsonl:2: .+\n$/);
});

test("a file that cannot be read fails the command, after the others are reported", () => {
  const { status, stdout, stderr } = swarmlens(["report", "."], [HOOKS, file("old.jsonl.zst", "not zstd at all")]);
  assert.equal(status, 1);
  assert.match(stdout, /1 subagent \(1 completed\)/);
  assert.match(stderr, /old\.jsonl: Cannot read it/);
});

test("a missing path and wholly unrecognised input are one-line errors", () => {
  assertFails(swarmlens(["report", "nowhere"]), 1, /nowhere/);
  assertFails(
    swarmlens(["report", "log.gz"], [file("log.gz", gzipSync(HOOKS.bytes))]),
    1,
    /log\.gz.*(gzip|compressed)/,
  );
  assertFails(swarmlens(["report", "-"], [], '{"a":1}'), 1, /JSON/);
  assertFails(swarmlens(["report", "."], [file("package.json", "{}")]), 1, /No agent events/);
  assertFails(swarmlens(["report", "."]), 1, /No agent events/);
});

test("an empty file is no error", () => {
  const { status, stdout, stderr } = swarmlens(["report", "empty.jsonl"], [file("empty.jsonl", "")]);
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(stdout, /^0 sessions/);
});

test("a wrong call is a one-line error, with exit code 2", () => {
  assertFails(swarmlens(["report"]), 2, /Name a file/);
  assertFails(swarmlens(["report", "-", "--jsn"]), 2, /--jsn/);
  for (const now of ["yesterday", "2026-02-30", "2026-13-01", ""])
    assertFails(swarmlens(["report", "-", "--now", now]), 2, /--now/);
  assertFails(swarmlens(["export", "-"]), 2, /otlp, trace, markdown/);
  assertFails(swarmlens(["export", "-", "--format", "csv"]), 2, /otlp, trace, markdown/);
});

test("no text of an agent's reaches the terminal as an escape", () => {
  const sources = runSources({ description: "\u001b]0;title\u0007\u001b[2J\u009b31m\u202eright\rleft" });
  const calls = [
    ["report"],
    ["report", "--json"],
    ...["otlp", "trace", "markdown"].map((each) => ["export", "--format", each]),
  ];
  for (const args of calls) {
    const { stdout } = swarmlens([...args, "projects"], sources);
    assert.match(stdout, /right/);
    assert.doesNotMatch(stdout, /[^\P{Cc}\n]|\u202e/u, args.join(" "));
  }
});

test("a model without a price is named, and makes the total a lower bound", () => {
  const files = new SessionFiles(SESSION);
  files.main.prompt(0, "Hello").reply(1000, [{ type: "text", text: "Hi" }], { model: "our-own-model" });
  assert.match(swarmlens(["report", "."], files.sources()).stdout, /cost: unknown \(no price for our-own-model\)/);
  files.main.answer(2000, "Hi again");
  assert.match(swarmlens(["report", "."], files.sources()).stdout, /cost: \$0\.002\+ \(no price for our-own-model\)/);
});

test("export prints what the library gives", async () => {
  const sources = [...runSources(), HOOKS];
  const swarm = await modelOf(sources, { pricing: estimatePrice });
  for (const format of ["otlp", "trace", "markdown"]) {
    assert.equal(swarmlens(["export", ".", "--format", format], sources).stdout, exportSwarm(swarm, format));
  }
  const { stdout } = swarmlens(["export", ".", "--format", "otlp", "--session", SESSION, "--include-content"], sources);
  assert.equal(stdout, exportSwarm(swarm, "otlp", { sessionId: SESSION, includeContent: true }));
  assertFails(swarmlens(["export", ".", "--format", "otlp", "--session", "nobody"], sources), 1, /no session nobody/);
});

test("export splits otlp into requests, and warns of spans that fit none", async () => {
  const sources = runSources();
  const swarm = await modelOf(sources, { now: Date.now, pricing: estimatePrice });
  const split = (size, format = "otlp") =>
    swarmlens(["export", ".", "--format", format, "--max-request-bytes", size], sources);
  const stdout = [...exportOtlpRequests(swarm, { maxRequestBytes: 4000 })].join("");
  assert.deepEqual(split("4000"), { status: 0, stdout, stderr: "" });
  assert.match(split("10").stderr, /too small for 13 spans/);
  assertFails(split("0"), 2, /at least 1/);
  assertFails(split("4MB"), 2, /whole number/);
  assertFails(split("4000", "trace"), 2, /otlp only/);
});

test("export warns of agents that have no times", () => {
  const { status, stderr } = swarmlens(["export", ".", "--format", "trace"], hookSources([["SubagentStart", null]]));
  assert.equal(status, 0);
  assert.match(stderr, /no times for 2 agents/);
});
