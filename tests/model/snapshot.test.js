// The snapshot, its subscribers, the timer, and what happens on misuse and disposal.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { buildTree, createSwarm, filterContext, hookContext } from "swarmlens";
import { HOUR, T0, drained, openModel } from "../support/model.js";
import { begin, finish, say, usage } from "./records.js";

const isDeeplyFrozen = (value) =>
  typeof value !== "object" || value === null || (Object.isFrozen(value) && Object.values(value).every(isDeeplyFrozen));

/** Runs a module in a process of its own, and gives what it printed once it has ended by itself. */
function runAlone(code) {
  const options = { cwd: new URL(".", import.meta.url), encoding: "utf8", timeout: 60_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", code], options);
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

test("the snapshot is the same object until something changes", async (t) => {
  const { swarm, at, feed } = await openModel(t);
  const empty = swarm.getSnapshot();
  swarm.ingest('{"swarmlensEvent"', { source: "half" });
  assert.equal(swarm.getSnapshot(), empty);
  feed(0, begin("a", { at: T0 }));
  const first = swarm.getSnapshot();
  assert.notEqual(first, empty);
  feed(10, begin("a", { at: T0 }));
  at(1000);
  swarm.retire("nobody");
  assert.equal(swarm.getSnapshot(), first);
});

test("rows that did not change keep their identity, and an old snapshot stays as it was", async (t) => {
  const model = await openModel(t, { pricing: { m: { input: 1, output: 1 } } });
  model.feed(0, [
    begin("a"),
    begin("b", { workflow: { id: "wf", phase: "Scan" } }),
    begin("c", { sessionId: "other" }),
  ]);
  const before = model.swarm.getSnapshot();
  const [copy, sibling, other] = [structuredClone(before), model.agent("b"), model.session("other")];
  model.feed(10, usage("a", "m", { input: 1, output: 1 }));
  assert.equal(model.agent("b"), sibling);
  assert.equal(model.session("other"), other);
  assert.equal(model.swarm.getSnapshot().diagnostics, before.diagnostics);
  assert.equal(model.swarm.agent(model.agent("a").id), model.agent("a"));
  assert.deepEqual(before, copy);
  model.swarm.ingest("noise\n", { source: "feed" });
  assert.ok(isDeeplyFrozen(model.swarm.getSnapshot()));
});

test("rows are ordered by start time, then id, with the undated last, as times become known", async (t) => {
  const model = await openModel(t);
  const order = () => model.subagents().map(({ agentId }) => agentId);
  model.file("log", [
    begin("undated"),
    begin("z", { at: T0 + 1 }),
    begin("b", { at: T0 + 2 }),
    begin("a", { at: T0 + 2 }),
  ]);
  assert.deepEqual(order(), ["z", "a", "b", "undated"]);
  model.file("more", [say("b", "Earlier", { at: T0 })]);
  assert.deepEqual(order(), ["b", "z", "a", "undated"]);
  const many = Array.from({ length: 40 }, (_, index) => `m${index}`);
  model.file(
    "many",
    many.map((id, index) => begin(id, { at: T0 - 1 - index })),
  );
  assert.deepEqual(order(), [...many.toReversed(), "b", "z", "a", "undated"]);
  assert.deepEqual(
    model.swarm.getSnapshot().dispatches.map(({ id }) => id),
    model.subagents().map(({ dispatchId }) => dispatchId),
  );
});

test("subscribers are told once for each batch, and only of changes", async (t) => {
  const { swarm, at } = await openModel(t);
  const { subscribe, getSnapshot, ingest } = swarm;
  const seen = [];
  const unsubscribe = subscribe(() => seen.push(getSnapshot().agents.map(({ status }) => status)));
  ingest(begin("a"));
  assert.equal(getSnapshot().agents.length, 2);
  ingest(begin("b", { at: T0 }), { live: false });
  swarm.end();
  await drained();
  at(1000);
  await drained();
  assert.deepEqual(seen, [["running", "running", "running"]]);
  at(HOUR);
  await drained();
  ingest(finish("a"));
  unsubscribe();
  await drained();
  assert.deepEqual(
    seen.map((statuses) => statuses[1]),
    ["running", "abandoned"],
  );
});

test("a function that subscribes twice has two subscriptions", async (t) => {
  const { swarm } = await openModel(t);
  const listener = t.mock.fn();
  swarm.subscribe(listener);
  swarm.subscribe(listener)();
  swarm.ingest(begin("a"));
  await drained();
  assert.equal(listener.mock.callCount(), 1);
});

test("a session's revision changes with its history and segments, and with no other session's", async (t) => {
  const model = await openModel(t);
  model.feed(0, begin("a"));
  const CHANGES = [
    () => model.feed(10, say("a", "Looking")),
    () => model.file("old", [say("a", "Before", { at: T0 + 5 })]),
    () => model.swarm.rename("a", "Search"),
    () => model.at(HOUR),
    () => model.feed(HOUR, finish("a")),
  ];
  for (const change of CHANGES) {
    const { revision } = model.session();
    model.swarm.ingest(say("x", "Elsewhere", { sessionId: "other" }), { source: "other" });
    assert.equal(model.session().revision, revision);
    change();
    assert.ok(model.session().revision > revision, String(change));
  }
});

test("the model's own timer applies deadlines", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: T0 });
  const swarm = await createSwarm();
  t.after(swarm.dispose);
  swarm.ingest([begin("a"), begin("b"), finish("b")]);
  t.mock.timers.tick(2999);
  assert.equal(swarm.agent("b").settled, false);
  t.mock.timers.tick(1);
  assert.equal(swarm.agent("b").settled, true);
  t.mock.timers.tick(297_000);
  assert.equal(swarm.agent("a").status, "stalled");
});

test("the timer does not hold a process open", () => {
  const code = `
    import { createSwarm } from "swarmlens";
    const swarm = await createSwarm();
    swarm.ingest(${JSON.stringify(begin("a"))});
    console.log(swarm.agent("a").status);`;
  assert.equal(runAlone(code), "running");
});

test("a helper that is called before the wasm is loaded says so", () => {
  const code = `
    import { buildSegments } from "swarmlens";
    try { buildSegments([]); } catch (error) { console.log(error.code, error.message); }`;
  assert.match(runAlone(code), /^not-initialized .*init\(\)/);
});

test("a wrong option is refused by name", async () => {
  const WRONG = [{ settleMs: -1 }, { stallMs: "5" }, { historyLimit: 0 }, { now: 5 }, { quietMs: NaN }, { setleMs: 1 }];
  for (const options of [...WRONG, { pricing: { m: 3 } }]) {
    await assert.rejects(createSwarm(options), {
      code: "invalid-option",
      message: new RegExp(Object.keys(options)[0]),
    });
  }
});

test("misuse throws an error with a code, and leaves the model whole", async (t) => {
  const { swarm, agent } = await openModel(t);
  const cycle = {};
  cycle.self = cycle;
  const MISUSES = {
    "unknown-format": [() => swarm.ingest("", { format: "claude" })],
    "invalid-option": [
      ...[{ at: "noon" }, { offset: -1 }, { live: 0 }, { source: 1 }, null].map(
        (options) => () => swarm.ingest("", options),
      ),
      ...[{ limit: 0 }, { cursor: "later" }].map((options) => () => swarm.history("a", options)),
      () => swarm.connect(() => {}, null),
    ],
    "invalid-argument": [
      ...[undefined, null, 7, new Blob([]), cycle, [Buffer.from("{}")]].map((input) => () => swarm.ingest(input)),
      () => swarm.on("spawned", () => {}),
      () => swarm.subscribe(),
      () => swarm.setParentState("s", "busy"),
      () => swarm.rename("a", null),
      () => swarm.contextFor("a", {}),
      ...[undefined, swarm].map((snapshot) => () => buildTree(snapshot)),
      () => hookContext(null),
      () => filterContext({ history: [() => {}] }, { task: "Dig" }),
    ],
  };
  for (const [code, misuses] of Object.entries(MISUSES)) {
    for (const misuse of misuses) assert.throws(misuse, { name: "SwarmError", code }, String(misuse));
  }
  for (const options of [null, { owner: 5 }, { source: {} }, { signal: {} }, { onProgress: true }]) {
    await assert.rejects(swarm.load(new Blob([]), options), { name: "SwarmError", code: "invalid-option" });
  }
  await assert.rejects(swarm.load(new Blob([]), { format: "claude" }), { code: "unknown-format" });
  await assert.rejects(swarm.read({}), { code: "invalid-argument" });
  swarm.ingest(begin("a"));
  assert.equal(agent("a").status, "running");
});

test("an unknown id is harmless", async (t) => {
  const { swarm } = await openModel(t);
  swarm.ingest(begin("a"));
  for (const id of ["nobody", "", "solo:", "workflow:s/x", "s#zz", "s/a#9", null, undefined, 7]) {
    const found = [swarm.agent(id), swarm.result(id), swarm.lane(id), swarm.contextFor(id, { task: "Dig" })];
    assert.deepEqual(found, [undefined, undefined, undefined, undefined]);
    assert.deepEqual(
      [swarm.rename(id, "x"), swarm.retire(id), swarm.prune(id), swarm.periods(id)],
      [false, false, false, []],
    );
    for (const read of [swarm.history, swarm.segments, swarm.segmentItems]) {
      assert.deepEqual(read(id), { items: [], next: null });
    }
  }
  swarm.end("nothing");
  swarm.setParentState("nobody", "active");
  assert.equal(swarm.getSnapshot().sessions.length, 1);
});

test("after dispose, the last snapshot and unsubscribing still work, and all else says why not", async (t) => {
  const { swarm } = await openModel(t);
  const listener = t.mock.fn();
  const leftovers = [swarm.subscribe(listener), swarm.on("subagent:completed", listener), swarm.beginBackfill().done];
  swarm.ingest([begin("a"), say("a", "Hi"), finish("a")]);
  const [entry] = swarm.history("a").items;
  const { dispose, getSnapshot, ...others } = swarm;
  dispose();
  dispose();
  for (const leftover of leftovers) leftover();
  await drained();
  assert.deepEqual([getSnapshot().agents.length, listener.mock.callCount()], [2, 0]);
  const ARGUMENTS = {
    load: [new Blob([])],
    connect: [() => {}],
    subscribe: [listener],
    on: ["subagent:spawned", listener],
    read: [entry],
    readText: [entry],
    setParentState: ["s", "idle"],
    rename: ["a", "Search"],
    nameBacklog: [],
    contextFor: ["a", { task: "Dig" }],
  };
  for (const [name, call] of Object.entries(others)) {
    await assert.rejects(async () => call(...(ARGUMENTS[name] ?? ["a"])), { code: "disposed" }, name);
  }
});
