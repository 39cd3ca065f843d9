// Parsing on other threads gives the model that one thread gives, and is never needed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import threads from "node:worker_threads";
import { createWorkerSwarm } from "swarmlens/worker";
import { ROOT } from "../../scripts/lib/programs.mjs";
import { begin, contents, say } from "../model/records.js";
import { T0, jsonl } from "../support/model.js";
import { openHere } from "../worker/support.js";

const FIXTURES = path.join(ROOT, "tests", "fixtures", "formats");

/** Counts how often this thread opens it. A copy on another thread is a plain blob. */
class WatchedBlob extends Blob {
  static opened = 0;
  arrayBuffer = () => (WatchedBlob.opened++, super.arrayBuffer());
  stream = () => (WatchedBlob.opened++, super.stream());
}

/** Every format, damaged and unusual files, and enough of them for several threads. */
function sources() {
  const fixtures = fs.readdirSync(FIXTURES, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
  const long = jsonl(Array.from({ length: 1500 }, (_, index) => say(`a${index % 7}`, `é${index} `.repeat(60))));
  const texts = {
    ...Object.fromEntries(fixtures.map((name) => [name, fs.readFileSync(path.join(FIXTURES, name))])),
    ...Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`small-${n}.jsonl`, jsonl([begin(`b${n}`)])])),
    "long.jsonl": long,
    "damaged.jsonl": `${jsonl([begin("c")])}noise\n{"cut`,
    "unended.jsonl": JSON.stringify(begin("d")),
    "wide.jsonl": Buffer.from(`\ufeff${jsonl([begin("e")])}`, "utf16le"),
    "huge.jsonl": jsonl([begin("f"), say("f", "x".repeat(70_000))]),
    "other.json": "{}",
    "empty.jsonl": "",
  };
  return Object.entries(texts).map(([name, text]) => ({ source: `all/${name}`, blob: new WatchedBlob([text]) }));
}

const LIMITS = { maxRecordBytes: 60_000, maxResultBytes: 20 };

async function loaded(t, options, inputs = sources()) {
  const swarm = await openHere(t, LIMITS);
  let progress;
  WatchedBlob.opened = 0;
  await swarm.load(inputs, { owner: "pane", onProgress: (latest) => (progress = latest), ...options });
  return { swarm, model: { ...contents(swarm), progress }, openedHere: WatchedBlob.opened };
}

test("any number of threads gives the same model, and the files are not read here", async (t) => {
  const alone = await loaded(t, { threads: 0 });
  assert.ok(alone.model.diagnostics.some(({ code }) => code === "record-too-large") && alone.openedHere > 200);
  for (const count of [1, 3]) {
    const { swarm, model, openedHere } = await loaded(t, { threads: count });
    assert.deepEqual({ model, openedHere }, { model: alone.model, openedHere: 0 });
    const entry = swarm.history("a6", { reverse: true }).items.at(-1);
    assert.equal(await swarm.readText(entry), "é1497 ".repeat(60));
  }
});

test("a model in a worker takes what the threads parse", async (t) => {
  const { model } = await loaded(t, { threads: 0 });
  const swarm = await createWorkerSwarm({ now: () => T0, ...LIMITS });
  t.after(swarm.dispose);
  WatchedBlob.opened = 0;
  await swarm.load(sources(), { threads: 2 });
  assert.deepEqual([swarm.getSnapshot().agents, WatchedBlob.opened], [model.agents, 0]);
});

test("a single file keeps its format and its error, and streams keep their place among files", async (t) => {
  const mixed = () => [new Blob([jsonl([begin("a")])]).stream(), new Blob([jsonl([say("a", "Hello")])])];
  for (const [inputs, format] of [
    [() => new Blob(["{}"])],
    [() => new Blob([jsonl([begin("a")])]), "arawn"],
    [mixed],
  ]) {
    const [alone, helped] = [
      await loaded(t, { threads: 0, format }, inputs()),
      await loaded(t, { threads: 1, format }, inputs()),
    ];
    assert.deepEqual(helped.model, alone.model);
  }
});

test("a small load starts no thread, and a wrong number is refused", async (t) => {
  const started = t.mock.method(threads, "Worker").mock;
  await loaded(t, {});
  assert.equal(started.callCount(), 0);
  await assert.rejects(loaded(t, { threads: 1.5 }), { code: "invalid-option" });
});

const { Worker } = threads;
const BROKEN_WORKERS = {
  "cannot be started"() {
    throw new Error("Not allowed");
  },
  "die at their start": () => new Worker("throw new Error('No')", { eval: true }),
  "die after their first answer"(...args) {
    const worker = new Worker(...args);
    return worker.on("message", ({ value }) => Array.isArray(value) && worker.terminate());
  },
};

for (const [what, start] of Object.entries(BROKEN_WORKERS)) {
  test(`with threads that ${what}, the load goes on without them`, async (t) => {
    const { model } = await loaded(t, { threads: 0 });
    const started = t.mock.method(threads, "Worker", function (...args) {
      return start(...args);
    }).mock;
    assert.deepEqual((await loaded(t, { threads: 1 })).model, model);
    assert.equal(started.callCount(), 1);
  });
}

test("an abort ends the load and its threads", async (t) => {
  const exits = [];
  t.mock.method(threads, "Worker", function (...args) {
    const worker = new Worker(...args);
    exits.push(new Promise((resolve) => worker.on("exit", resolve)));
    return worker;
  });
  const stop = new AbortController();
  await assert.rejects(loaded(t, { threads: 2, signal: stop.signal, onProgress: () => stop.abort() }), {
    name: "AbortError",
  });
  assert.equal((await Promise.all(exits)).length, 2);
});

test("the command's report is the same when its input is large enough for threads", (t) => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-threads-"));
  t.after(() => fs.rmSync(home, { recursive: true }));
  fs.cpSync(FIXTURES, path.join(home, "all"), { recursive: true });
  const args = [path.join(ROOT, "pkg/cli/main.js"), "report", path.join(home, "all"), "--json", "--now", `${T0}`];
  const report = () => {
    const env = { HOME: home, CLAUDE_CONFIG_DIR: home, CODEX_HOME: home, NODE_DEBUG: "worker" };
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8", maxBuffer: Infinity });
    const { sessions, ...rest } = JSON.parse(stdout);
    return { ...rest, sessions: sessions.map(({ id, tokens }) => [id, tokens]), hadThreads: /^WORKER/m.test(stderr) };
  };
  const small = report();
  for (const name of ["a", "z"])
    fs.writeFileSync(path.join(home, "all", `${name}.json`), JSON.stringify({ a: "x".repeat(40e6) }));
  assert.equal(small.hadThreads, false);
  assert.deepEqual(report(), { ...small, hadThreads: os.availableParallelism() > 1 });
});
