// Each limit has its diagnostic, and hostile input does no harm.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildTree } from "swarmlens";
import { HOUR, T0, assertHas, jsonl, openModel, tokens } from "../support/model.js";
import { begin, contents, finish, orders, post, pre, say, start, usage } from "./records.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const count = (nodes) => nodes.reduce((sum, { children }) => sum + 1 + count(children), 0);

test("historyLimit keeps the newest entries, and the counts stay exact", async (t) => {
  const model = await openModel(t, { historyLimit: 4 });
  const calls = range(50).flatMap((index) => [pre(`t${index}`, "Read", "a"), post(`t${index}`, "Read", "a")]);
  model.feed(0, [start("a"), ...calls]);
  model.feed(0, calls, "again");
  assertHas(model.agent("a"), { eventCount: 100, droppedEventCount: 96, toolCount: 50 });
  assert.deepEqual(
    model.swarm.history("a").items.map(({ toolUseId }) => toolUseId),
    ["t48", "t48", "t49", "t49"],
  );
  assert.deepEqual(model.problems(), ["history-cut"]);
});

test("maxResultBytes cuts a result between characters, and marks the cut", async (t) => {
  const model = await openModel(t, { maxResultBytes: 12 });
  const results = { text: "🛒".repeat(4), fits: "🛒".repeat(3), data: { list: range(20) } };
  for (const [id, result] of Object.entries(results)) model.feed(0, [begin(id), finish(id, { result })]);
  assert.deepEqual(["text", "fits", "data"].map(model.swarm.result), ["🛒🛒…", "🛒🛒🛒", '{"list":[…']);
  assert.deepEqual([model.agent("text").resultTruncated, model.agent("fits").resultTruncated], [true, false]);
  assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "result-cut", count: 2 });
});

test("a preview is cut at 200 characters, never inside one", async (t) => {
  const model = await openModel(t);
  const long = `x${"🛒".repeat(200)}`;
  model.feed(0, [begin("a", { task: long, name: long }), say("a", long), say("a", "é".repeat(200))]);
  model.feed(0, finish("a", { result: long }));
  const preview = long.slice(0, -2);
  assertHas(model.agent("a"), { name: preview, taskPreview: preview, resultPreview: preview, resultTruncated: false });
  const [cut, whole] = model.swarm.history("a").items;
  assert.deepEqual(
    [cut.preview, cut.truncated, whole.truncated, model.swarm.result("a")],
    [preview, true, false, long],
  );
});

test("a record over maxRecordBytes is skipped without being held", async (t) => {
  const model = await openModel(t, { maxRecordBytes: 1000, maxMemoryBytes: 100_000 });
  const [head, tail] = jsonl([begin("a"), say("a", "|"), begin("b")]).split("|");
  for (const text of [head, ...range(100).map(() => "x".repeat(10_000)), tail]) model.swarm.ingest(text);
  assert.deepEqual([model.subagents().length, model.history("a")], [2, []]);
  assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "record-too-large", line: 2, count: 1 });
});

test("JSON may nest 256 deep and no deeper", async (t) => {
  const model = await openModel(t);
  const nested = (id, depth) =>
    jsonl([begin(id, { extra: "|" })]).replace('"|"', "[".repeat(depth - 1) + "]".repeat(depth - 1));
  model.swarm.ingest(nested("a", 256) + nested("b", 257) + nested("c", 1_000_000) + nested("d", 2));
  assert.deepEqual(
    model.subagents().map(({ agentId }) => agentId),
    ["a", "d"],
  );
  assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "record-too-deep", line: 2, count: 2 });
});

test("agents may nest 64 deep, and deeper ones are still shown, in either order", async (t) => {
  const chain = (length) =>
    range(length).map((index) => begin(`a${index}`, index ? { parentId: `a${index - 1}` } : {}));
  for (const [length, problems] of [
    [64, []],
    [65, ["agents-too-deep"]],
    [2000, ["agents-too-deep"]],
  ]) {
    for (const records of [chain(length), chain(length).toReversed()]) {
      const model = await openModel(t);
      model.feed(0, records);
      const depths = model.subagents().map(({ depth }) => depth);
      assert.deepEqual([Math.max(...depths), model.problems()], [64, problems]);
      for (const agent of model.subagents()) assert.equal(agent.depth, model.swarm.agent(agent.parentId).depth + 1);
      assert.deepEqual(
        [model.agent("s").rollup.descendants, count(model.swarm.segments("s", { limit: length }).items)],
        [length, length],
      );
    }
  }
});

test("a cycle of parents is broken, and every agent is shown once", async (t) => {
  const cycle = [begin("a", { parentId: "c" }), begin("b", { parentId: "a" }), begin("c", { parentId: "b" })];
  for (const records of [...orders(cycle), [begin("a", { parentId: "a" })]]) {
    const model = await openModel(t);
    for (const record of records) model.feed(0, [record, usage(record.agentId, "m", { input: 1, output: 0 })]);
    model.at(HOUR);
    assert.deepEqual(
      [count(buildTree(model.swarm.getSnapshot())), model.problems()],
      [records.length + 1, ["parent-cycle"]],
    );
    assertHas(model.agent("s").rollup, { tokens: tokens(records.length, 0), running: 0 });
  }
});

test("an absurd time is left out, and its record is kept", async (t) => {
  const times = [-1, 1e300, 2 ** 63, "9999-12-31T23:59:59Z", "2026-02-31T00:00:00Z", "yesterday"];
  const model = await openModel(t);
  model.feed(
    0,
    times.map((at, index) => begin(`a${index}`, { at })),
  );
  assert.deepEqual(
    model.subagents().map(({ startedAt }) => startedAt),
    times.map(() => T0),
  );
  assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "invalid-time", count: times.length });
});

test("an end that is dated before its start gives no negative duration", async (t) => {
  const model = await openModel(t);
  model.feed(0, [begin("a", { at: T0 }), finish("a", { at: T0 - HOUR })]);
  assertHas(model.agent("a"), { status: "completed", startedAt: T0, endedAt: T0 });
});

test("an absurd count is left out, and large ones add up exactly", async (t) => {
  const model = await openModel(t, { pricing: { m: { input: 1, output: 1 } } });
  const absurd = [-1, 1.5, 1e300, 2 ** 53, "many"].map((input) => usage("a", "m", { input, output: 1 }));
  model.feed(0, [...absurd, ...range(1000).map(() => usage("b", "m", { input: 2 ** 32 - 1, output: 0 }))]);
  assert.deepEqual(model.agent("a").tokens, { ...tokens(0, 5), exact: false });
  assert.deepEqual(model.agent("b").tokens, tokens(1000 * (2 ** 32 - 1), 0));
  assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "invalid-count", count: 5 });
});

test("any string can be an id", async (t) => {
  const names = ["__proto__", "constructor", "a/b", "a%2Fb", "a#0", "solo:x", "null", "🛒", "\0"];
  const model = await openModel(t, { pricing: {} });
  for (const sessionId of names) {
    for (const id of names.filter((name) => name !== sessionId)) {
      const result = JSON.parse(`{"__proto__":{"id":${JSON.stringify(id)}}}`);
      const records = [begin(id), usage(id, id, { input: 1, output: 1 }), say(id, id), finish(id, { result })];
      model.swarm.ingest(
        records.map((record) => ({ ...record, sessionId })),
        { source: sessionId, owner: sessionId },
      );
    }
  }
  const { agents, dispatches } = model.swarm.getSnapshot();
  assert.equal(new Set([...agents, ...dispatches].map(({ id }) => id)).size, 81 + 72);
  for (const agent of model.subagents()) {
    assert.equal(model.swarm.agent(agent.id), agent);
    assert.deepEqual(Object.entries(model.swarm.result(agent.id)), [["__proto__", { id: agent.agentId }]]);
  }
  for (const { id, items } of names.flatMap((name) => model.swarm.segments(name).items)) {
    assert.deepEqual(model.swarm.segmentItems(id).items, items);
  }
  assert.deepEqual(
    [model.swarm.prune("__proto__"), model.swarm.getSnapshot().sessions.length, {}.id],
    [true, 8, undefined],
  );
});

test("a full model refuses input, stays readable, and takes more after a prune", async (t) => {
  const model = await openModel(t, { maxMemoryBytes: 200_000 });
  const other = await openModel(t);
  const fill = () => range(10_000).forEach((index) => model.swarm.ingest(begin(`a${index}`), { owner: "pane" }));
  assert.throws(fill, { code: "memory-limit", message: /maxMemoryBytes/ });
  await assert.rejects(model.swarm.load(new Blob([jsonl([begin("b")])])), { code: "memory-limit" });
  assert.deepEqual([model.agent("a0").status, model.problems()[0]], ["running", "memory-limit"]);
  assert.equal(contents(model.swarm).segments[0].length, model.subagents().length);
  model.at(HOUR);
  assert.equal(model.agent("a0").status, "abandoned");
  other.feed(0, begin("b"));
  model.swarm.prune("pane");
  model.feed(HOUR, begin("b"));
  assert.deepEqual([model.subagents().length, other.subagents().length], [1, 1]);
});

test("what is pruned no longer counts towards the memory limit, even after a read has freed some of it", async (t) => {
  const { swarm } = await openModel(t, { maxMemoryBytes: 200_000, historyLimit: 80 });
  const records = range(100).map(() => say("a", "x".repeat(200)));
  for (let round = 0; round < 100; round++) {
    swarm.ingest(records, { owner: "pane" });
    assert.equal(swarm.history("a").items.length, 80);
    swarm.prune("pane");
  }
});

test("diagnostics are bounded, however many sources are bad", async (t) => {
  const model = await openModel(t);
  model.files(range(1500).map((index) => ({ source: `notes-${index}`, bytes: "text" })));
  const { diagnostics } = model.swarm.getSnapshot();
  assert.deepEqual([diagnostics.length, diagnostics.reduce((sum, row) => sum + row.count, 0)], [1001, 1500]);
});

test("models share no input, clock, listener, price or fate", async (t) => {
  const first = await openModel(t, { pricing: { m: { input: 1e6, output: 0 } } });
  const second = await openModel(t);
  const text = jsonl([begin("a"), usage("a", "m", { input: 1, output: 0 })]);
  first.swarm.ingest(text.slice(0, 20));
  second.swarm.ingest(text);
  first.swarm.ingest(`${text.slice(20)}noise\n`);
  const before = contents(second.swarm);
  first.at(HOUR);
  assertHas(first.agent("a"), { status: "abandoned", cost: { usd: 1, partial: false } });
  first.swarm.dispose();
  second.swarm.tick();
  assert.deepEqual(contents(second.swarm), before);
  assertHas(second.agent("a"), { status: "running", cost: null });
  assert.deepEqual([second.problems(), second.fired("subagent:abandoned")], [[], []]);
});
