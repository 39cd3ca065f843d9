// A model in a worker does what one on the page does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SwarmError, exportSwarm } from "swarmlens";
import { createWorkerSwarm } from "swarmlens/worker";
import { begin, finish, say, usage } from "../model/records.js";
import { T0, jsonl } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import { codesOf, next, openHere, openInWorker } from "./support.js";

const LONG_ANSWER = `${"Nothing here. ".repeat(30)}The needle.`;

function files() {
  const session = new SessionFiles("s");
  session.main.prompt(0, "Fix the cart").reply(1000, [toolUse("c", "Agent", { description: "Search", prompt: "Dig" })]);
  session.subagent("a", { agentType: "Explore", toolUseId: "c" }).prompt(1005, "Dig").answer(5000, LONG_ANSWER);
  return session.sources().map(({ source, bytes }) => ({ source, blob: new Blob([bytes]) }));
}

const rowsOf = (swarm) => {
  const { sessions, ...rest } = swarm.getSnapshot();
  return { ...rest, sessions: sessions.map((session) => ({ ...session, revision: 0 })) };
};

test("it has every function of a model, and its reads and exports give the same answers", async (t) => {
  const [here, { swarm }] = [await openHere(t), await openInWorker(t)];
  const blobs = files();
  await Promise.all([here.load(blobs), swarm.load(blobs)]);
  assert.deepEqual(Object.keys(swarm).toSorted(), [...Object.keys(here), "export"].toSorted());
  assert.deepEqual(rowsOf(swarm), rowsOf(here));
  const entry = here.history("a").items.at(-1);
  const reads = { agent: ["a"], result: ["a"], history: ["a"], segments: ["s"], lane: ["a"], periods: ["s"] };
  for (const [name, args] of Object.entries({ ...reads, search: ["dig"], read: [entry], readText: [entry] })) {
    assert.deepEqual(await swarm[name](...args), await here[name](...args), name);
  }
  assert.equal(await swarm.readText(entry), LONG_ANSWER);
  assert.ok(Object.isFrozen((await swarm.contextFor(swarm.getSnapshot().agents[0].id, { task: "Go" })).relevantFacts));
  assert.equal(await swarm.export("trace"), exportSwarm(here, "trace"));
  assert.throws(() => exportSwarm(swarm, "trace"), { code: "invalid-argument", message: /swarm\.export/ });
  const found = [];
  for await (const match of swarm.findText("needle")) found.push(match.entry);
  assert.deepEqual(found, [entry]);
});

test("calls are carried out in order, and the snapshot reflects each that has resolved", async (t) => {
  const { swarm } = await openInWorker(t);
  const text = jsonl([begin("a", { name: "🛒" }), begin("b")]);
  const cut = text.indexOf("🛒") + 1;
  void swarm.ingest(text.slice(0, cut));
  await swarm.ingest(text.slice(cut));
  const before = swarm.getSnapshot();
  const rowOf = (snapshot, id) => snapshot.agents.find(({ agentId }) => agentId === id);
  assert.equal(rowOf(before, "a").name, "🛒");
  assert.equal(await swarm.rename("b", "Second"), true);
  assert.equal(rowOf(swarm.getSnapshot(), "b").name, "Second");
  assert.equal(rowOf(swarm.getSnapshot(), "a"), rowOf(before, "a"));
  assert.ok(Object.isFrozen(before.agents) && Object.isFrozen(rowOf(before, "a")));
});

test("the caller keeps its bytes, and may change them at once", async (t) => {
  const { swarm } = await openInWorker(t);
  const bytes = new TextEncoder().encode(jsonl([begin("a")]));
  const done = swarm.ingest(bytes);
  bytes.fill(0);
  await done;
  assert.deepEqual([bytes.length > 0, (await swarm.agent("a")).status], [true, "running"]);
});

test("a listener finds its news in the snapshot, with the cost that the page's pricing gives", async (t) => {
  const asked = [];
  const pricing = (model) => (asked.push(model), { input: 1e6, output: 2e6 });
  const { swarm } = await openInWorker(t, { pricing, settleMs: 0 });
  const [heard, costs] = [[], []];
  const row = () => swarm.getSnapshot().agents.find(({ agentId }) => agentId === "a");
  swarm.subscribe(() => costs.push(row().cost?.usd));
  const unlisten = swarm.on("subagent:completed", ({ agent }) => heard.push([agent.cost.usd, row().status]));
  await swarm.ingest([begin("a"), usage("a", "m", { input: 1, output: 2 }), finish("a")]);
  unlisten();
  await swarm.ingest([begin("b"), finish("b")]);
  assert.deepEqual({ asked, heard, firstCost: costs[0] }, { asked: ["m"], heard: [[5, "completed"]], firstCost: 5 });
});

test("the page's clock decides, at a tick and when the worker's timer is due", async (t) => {
  const { swarm, clock } = await openInWorker(t, { settleMs: 5 });
  await swarm.ingest([begin("a"), begin("b"), finish("b")]);
  assert.equal((await swarm.agent("a")).startedAt, T0);
  const completed = next(swarm, "subagent:completed");
  clock.time += 10;
  assert.equal((await completed).agent.agentId, "b");
  clock.time += 400_000;
  await swarm.tick();
  assert.equal((await swarm.agent("a")).status, "stalled");
});

test("namer, validate and readSource run on the page", async (t) => {
  const line = jsonl([say("a", LONG_ANSWER)]);
  const { swarm, errors } = await openInWorker(t, {
    settleMs: 0,
    nameGraceMs: 0,
    namer: async ({ task }) => `About ${task}`,
    validate: (_, result) => ({ ok: false, error: new Error(`Not ${result}`) }),
    readSource: ({ source }) => (source === "log" ? line : null),
  });
  const [named, completed] = [next(swarm, "subagent:named"), next(swarm, "subagent:completed")];
  await swarm.ingest(begin("a", { task: "carts" }));
  await swarm.ingest(line, { source: "log" });
  await named;
  await swarm.ingest(finish("a", { result: "this" }));
  const { agent } = await completed;
  assert.deepEqual([agent.name, agent.validation], ["About carts", { passed: false, message: "Not this" }]);
  const entry = (await swarm.history("a")).items.find(({ source }) => source === "log");
  assert.deepEqual([await swarm.readText(entry), errors], [LONG_ANSWER, []]);
});

test("what a listener or an option throws reaches onError as it is, and is a diagnostic", async (t) => {
  const mistake = new RangeError("Mine");
  const fail = () => {
    throw mistake;
  };
  const { swarm, errors } = await openInWorker(t, { pricing: fail });
  swarm.on("subagent:spawned", fail);
  await swarm.ingest([begin("a"), usage("a", "m", { input: 1 })]);
  await swarm.tick();
  assert.deepEqual([errors.length, errors.every((error) => error === mistake)], [2, true]);
  assert.deepEqual([...new Set(codesOf(swarm))], ["callback-failed"]);
});

test("the past stays in the worker, and is read in the same way", async (t) => {
  const [here, { swarm }] = [await openHere(t), await openInWorker(t)];
  const blobs = files();
  await Promise.all([here.load(blobs), swarm.load(blobs)]);
  const [expected, past] = [here.at(T0 + 2000), await swarm.at(T0 + 2000)];
  assert.deepEqual([past.getSnapshot(), await past.history("a")], [expected.getSnapshot(), expected.history("a")]);
  assert.deepEqual([(await past.agent("a")).status, (await swarm.agent("a")).status], ["running", "completed"]);
  await Promise.all([past.dispose(), past.dispose(), expected.dispose()]);
  await assert.rejects(past.history("a"), { code: "disposed" });
});

test("a backfill is ended from the page", async (t) => {
  const { swarm } = await openInWorker(t);
  const backfill = await swarm.beginBackfill("pane");
  await swarm.ingest(begin("a"), { owner: "pane", live: false });
  assert.equal(swarm.getSnapshot().sessions[0].backfilling, true);
  await Promise.all([backfill.done(), backfill.done()]);
  assert.equal(swarm.getSnapshot().sessions[0].backfilling, false);
});

test("a feed is pulled no faster than the worker reads, and done finds all of it in the snapshot", async (t) => {
  const { swarm } = await openInWorker(t);
  const padding = " ".repeat(2 ** 20);
  let [answers, answersAtTheLast] = [0, 0];
  async function* feed() {
    for (let index = 0; index < 30; index++) {
      void swarm.tick().then(() => (answers += 1));
      answersAtTheLast = answers;
      yield jsonl([begin(`a${index}`)]) + padding;
    }
  }
  const connection = await swarm.connect(feed());
  await connection.done;
  assert.deepEqual([connection.state, swarm.getSnapshot().sessions[0].subagentCount], ["closed", 30]);
  assert.ok(answersAtTheLast >= 15, `the worker had read ${answersAtTheLast} of 30`);
});

test("prune closes its owner's connections and loads, and drops what was on its way", async (t) => {
  const { swarm } = await openInWorker(t);
  const heard = [];
  for (const type of ["subagent:spawned", "owner:pruned"]) swarm.on(type, () => heard.push(type));
  let send;
  const connection = await swarm.connect((listener) => void (send = listener), { owner: "pane" });
  const loading = swarm.load(new ReadableStream(), { owner: "pane" });
  send(begin("a"));
  assert.equal(await swarm.prune("pane"), true);
  send(begin("b"));
  await Promise.all([connection.done, loading]);
  assert.deepEqual([connection.state, swarm.getSnapshot().agents, heard], ["closed", [], ["owner:pruned"]]);
});

test("a full model rejects ingest and load, and fails the connection that feeds it", async (t) => {
  const { swarm } = await openInWorker(t, { maxMemoryBytes: 100_000 });
  const text = jsonl(Array.from({ length: 8000 }, (_, index) => begin(`a${index}`)));
  const quiet = await swarm.connect(() => {});
  await assert.rejects(swarm.load(new Blob([text])), { code: "memory-limit" });
  await assert.rejects(swarm.ingest(text), { code: "memory-limit" });
  const busy = await swarm.connect((listener) => listener(text));
  await busy.done;
  assert.deepEqual([busy.state, codesOf(swarm).includes("memory-limit")], ["failed", true]);
  quiet.close();
});

test("misuse is a SwarmError with the same code as on the page", async (t) => {
  await assert.rejects(createWorkerSwarm({ setleMs: 1 }), { code: "invalid-option", message: /setleMs/ });
  await assert.rejects(createWorkerSwarm({ worker: {} }), { code: "invalid-option" });
  await assert.rejects(createWorkerSwarm({ now: () => "noon" }), { code: "invalid-option" });
  const { swarm } = await openInWorker(t);
  await assert.rejects(swarm.history("a", { limit: 0 }), (error) => error instanceof SwarmError);
  await assert.rejects(swarm.ingest("", { format: "csv" }), { code: "unknown-format" });
  await assert.rejects(swarm.load(new Blob(), { format: "csv" }), { code: "unknown-format" });
  await assert.rejects(swarm.ingest(new Map()), { code: "invalid-argument" });
  await assert.rejects(swarm.connect(7), { code: "invalid-argument" });
  await assert.rejects(swarm.rename("a", Symbol("name")), { code: "invalid-argument" });
  assert.throws(() => swarm.on("subagent:finished", () => {}), { code: "invalid-argument" });
  await swarm.load(new Blob([jsonl([begin("a")])]), { format: "swarmlens" });
  assert.equal(swarm.getSnapshot().agents.length, 2);
});

test("after dispose the last snapshot holds every earlier call, and all else says why not", async (t) => {
  const { swarm, errors } = await openInWorker(t);
  const loading = swarm.load(new ReadableStream());
  const fed = swarm.ingest(begin("a"));
  await Promise.all([swarm.dispose(), swarm.dispose(), loading, fed]);
  assert.deepEqual([swarm.getSnapshot().agents.length, errors], [2, []]);
  await assert.rejects(swarm.history("a"), { code: "disposed" });
  await assert.rejects(swarm.load(new Blob()), { code: "disposed" });
  assert.throws(() => swarm.subscribe(() => {}), { code: "disposed" });
});
