import assert from "node:assert/strict";
import { test } from "node:test";
import { hookContext } from "swarmlens";
import { HOUR, T0, assertHas, drained, openModel } from "../support/model.js";
import { answer, begin, dated, finish, say, spawn, start, stop } from "./records.js";

const workflow = { id: "wf", name: "Audit" };

test("a solo agent's spawn is announced at once, with its agent and its owners", async (t) => {
  const model = await openModel(t);
  model.swarm.ingest(begin("a", { name: "Search" }), { owner: "pane" });
  assert.deepEqual(model.fired("subagent:spawned"), [
    { type: "subagent:spawned", owners: ["pane"], agent: model.agent("a") },
  ]);
  assert.ok(Object.isFrozen(model.fired("subagent:spawned")[0].agent));
  assert.deepEqual(model.news(), ["subagent:spawned", "dispatch:updated"]);
});

test("a late link is an update, and never a second spawn", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.news();
  model.feed(5000, [spawn("c", { description: "Search" }), answer("c", "a", "Done")]);
  assert.equal(model.fired("subagent:updated")[0].agent.spawnToolUseId, "c");
  assert.equal(model.fired("subagent:named")[0].agent.name, "Search");
  assert.deepEqual(model.news(), ["subagent:updated", "subagent:named", "dispatch:updated"]);
});

test("a solo agent's activity is coalesced, and a quiet dispatch says nothing", async (t) => {
  const model = await openModel(t);
  model.feed(0, begin("a", { name: "Search" }));
  model.news();
  for (const time of [100, 200, 599]) model.feed(time, say("a", `At ${time}`));
  assert.deepEqual(model.news(), []);
  model.at(600);
  const members = [{ agentRef: model.agent("a").id, newEvents: 3 }];
  assertHas(model.fired("dispatch:activity")[0], { newEvents: 3, members });
  assert.deepEqual(model.news(), ["dispatch:activity"]);
  const quiet = model.swarm.getSnapshot();
  model.at(200_000);
  assert.deepEqual(model.news(), []);
  assert.equal(model.swarm.getSnapshot(), quiet);
});

test("a workflow's traffic comes in one flush: spawns, activity, completions, then the dispatch", async (t) => {
  const model = await openModel(t);
  model.feed(0, [begin("a", { workflow }), say("a", "Looking")]);
  model.feed(100, [finish("a", { error: "Broke" }), begin("b", { workflow }), say("b", "One"), say("b", "Two")]);
  model.at(499);
  assert.deepEqual(model.news(), []);
  model.at(500);
  assert.deepEqual(
    model.fired("dispatch:activity")[0].members.map(({ newEvents }) => newEvents),
    [1, 2],
  );
  assertHas(model.fired("dispatch:updated")[0].dispatch, { memberCount: 2, membersDone: 1, membersFailed: 1 });
  assert.deepEqual(model.news(), [
    "subagent:spawned",
    "subagent:spawned",
    "dispatch:activity",
    "subagent:completed",
    "dispatch:updated",
  ]);
});

test("a dispatch is updated only when its counts, status or name change", async (t) => {
  const model = await openModel(t);
  const newsAfter = (time, change) => {
    model.at(time);
    model.news();
    change();
    model.at(time + 500);
    return model.news();
  };
  model.feed(0, begin("a", { workflow }));
  assert.deepEqual(
    newsAfter(1000, () => model.swarm.ingest(say("a", "Looking"))),
    ["dispatch:activity"],
  );
  assert.deepEqual(
    newsAfter(2000, () => model.swarm.rename(model.workflows()[0].id, "Review")),
    ["dispatch:updated"],
  );
  assert.deepEqual(
    newsAfter(3000, () => model.swarm.ingest(finish("a"))),
    ["dispatch:updated"],
  );
});

test("a replay of 1,000 old agents announces none and asks for no names", async (t) => {
  const namer = t.mock.fn();
  const validate = t.mock.fn();
  const model = await openModel(t, { namer, validate });
  model.at(HOUR);
  const records = Array.from({ length: 1000 }, (_, index) => [
    begin(`a${index}`, { at: T0 + index, workflow: index % 2 ? { id: `wf${index % 10}` } : undefined }),
    say(`a${index}`, "Looking", { at: T0 + index + 1 }),
    ...(index % 3 ? [finish(`a${index}`, { at: T0 + index + 2 })] : []),
  ]);
  model.file("old.jsonl", records.flat());
  model.at(10 * HOUR);
  await drained();
  assert.equal(model.subagents().filter(({ settled }) => settled).length, 1000);
  assert.deepEqual([model.news(), namer.mock.callCount(), validate.mock.callCount()], [[], 0, 0]);
});

test("history between live records is not announced, and the live end of an old agent is", async (t) => {
  const model = await openModel(t);
  model.feed(1000, start("live"));
  model.swarm.ingest([dated(0, start("old")), dated(0, start("done")), dated(10, stop("done"))], { live: false });
  model.feed(1000, stop("old"));
  model.at(10_000);
  const named = (type) => model.fired(type).map(({ agent }) => agent.agentId);
  assert.deepEqual([named("subagent:spawned"), named("subagent:completed")], [["live"], ["old"]]);
});

test("of overlapping backfills for one owner, only the newest reports done", async (t) => {
  const model = await openModel(t);
  const [older, newer, other] = ["pane", "pane", "other"].map(model.swarm.beginBackfill);
  model.swarm.ingest(dated(0, start("a")), { owner: "pane", live: false });
  const done = () => model.fired("backfill:status").flatMap(({ status, owners }) => (status === "done" ? owners : []));
  older.done();
  other.done();
  assert.deepEqual([done(), model.session().backfilling], [["other"], true]);
  newer.done();
  newer.done();
  older.done();
  assert.deepEqual([done(), model.session().backfilling], [["other", "pane"], false]);
});

test("hookContext gives plugins a start and a completion, which another model reads back", async (t) => {
  const model = await openModel(t);
  model.feed(0, begin("a", { name: "Search", task: "Dig" }));
  model.feed(1500, finish("a", { result: "Found it" }));
  model.at(HOUR);
  const contexts = ["subagent:spawned", "subagent:completed"].map((type) => hookContext(model.fired(type)[0]));
  const who = { parent_session_id: "s", subagent_name: "Search" };
  assert.deepEqual(contexts, [
    { event: "SubagentStarted", ...who, task_preview: "Dig" },
    { event: "SubagentCompleted", ...who, result_preview: "Found it", duration_ms: 1500, success: true },
  ]);
  assert.equal(hookContext(model.fired("dispatch:updated")[0]), null);
  const reader = await openModel(t);
  reader.feed(0, contexts);
  assertHas(reader.subagents()[0], {
    name: "Search",
    taskPreview: "Dig",
    resultPreview: "Found it",
    status: "completed",
  });
});

test("a listener that throws or rejects is reported, and stops neither the others nor the model", async (t) => {
  const errors = [];
  const model = await openModel(t, { onError: ({ message }) => errors.push(message) });
  const after = t.mock.fn();
  model.swarm.on("subagent:spawned", () => assert.fail("Threw"));
  model.swarm.on("subagent:spawned", async () => assert.fail("Rejected"));
  model.swarm.on("subagent:spawned", after);
  model.swarm.subscribe(() => assert.fail("Subscriber"));
  model.swarm.subscribe(after);
  model.feed(0, start("a"));
  await drained();
  assert.deepEqual([errors.toSorted(), after.mock.callCount()], [["Rejected", "Subscriber", "Threw"], 2]);
  assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "callback-failed", count: 3 });
  model.feed(10, stop("a"));
  assert.equal(model.agent("a").status, "completed");
});

test("a listener may call back into the model, and every listener sees one order", async (t) => {
  const model = await openModel(t);
  const seen = [];
  model.swarm.on("subagent:spawned", ({ agent }) => {
    if (agent.agentId === "a") model.swarm.ingest(start("b"));
    model.swarm.rename(agent.id, model.swarm.agent(agent.id).agentId.toUpperCase());
  });
  model.swarm.on("subagent:spawned", ({ agent }) => seen.push(agent.agentId));
  model.feed(0, start("a"));
  assert.deepEqual([seen, model.agent("a").name, model.agent("b").name], [["a", "b"], "A", "B"]);
  assert.deepEqual(model.problems(), []);
});

test("a listener may unsubscribe another, or dispose of the model", async (t) => {
  const onError = t.mock.fn();
  const model = await openModel(t, { onError });
  const late = t.mock.fn();
  model.swarm.on("subagent:spawned", () => off());
  const off = model.swarm.on("subagent:spawned", late);
  model.swarm.on("subagent:spawned", model.swarm.dispose);
  model.swarm.on("subagent:spawned", late);
  model.feed(0, [start("a"), start("b")]);
  await drained();
  assert.deepEqual([late.mock.callCount(), onError.mock.callCount(), model.subagents().length], [0, 0, 2]);
});
