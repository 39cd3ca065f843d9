import assert from "node:assert/strict";
import { test } from "node:test";
import { buildTree } from "swarmlens";
import { HOUR, MINUTE, T0, assertHas, iso, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import * as records from "./records.js";

const { begin, finish, notification, orders, post, pre, prompt, sessionEnd, start, stop, streamed } = records;

const FOLDER = "p/s/subagents/workflows/wf_1";
const tool_response = { status: "async_launched", taskId: "w1", runId: "wf_1", workflowName: "Audit" };

/** A model in which a workflow has been launched, live. */
async function launched(t) {
  const model = await openModel(t);
  model.feed(0, [prompt(), pre("c", "Workflow"), post("c", "Workflow", undefined, { tool_response })]);
  return {
    ...model,
    run: () => model.workflows()[0],
    journal: (time, type, agentId, fields) =>
      model.feed(time, { type, key: `v2:${agentId}`, agentId, ...fields }, `${FOLDER}/journal.jsonl`),
    sidecar: (time, agentId) =>
      model.feed(time, { agentType: "workflow-subagent" }, `${FOLDER}/agent-${agentId}.meta.json`),
  };
}

test("a solo dispatch mirrors its agent's name and status", async (t) => {
  const model = await openModel(t);
  const dispatches = () => model.swarm.getSnapshot().dispatches;
  model.feed(0, begin("a", { name: "Search" }));
  const { dispatchId: id, parentId } = model.agent("a");
  assertHas(dispatches()[0], { id, parentId, kind: "solo", name: "Search", status: "running", membersDone: 0 });
  model.swarm.rename(id, "Hunt");
  model.feed(1000, finish("a", { error: "Broke" }));
  assertHas(dispatches()[0], { name: "Hunt", status: "failed", memberCount: 1, membersDone: 1, membersFailed: 1 });
  assert.deepEqual([dispatches().length, model.agent("a").name], [1, "Hunt"]);
});

test("a workflow is one dispatch with its phases, in any reading order", async (t) => {
  const files = new SessionFiles("s");
  const addMember = files.workflow(0, "c", "Audit");
  addMember("a", "scan:cart", "Scan").prompt(100, "Scan").answer(200, "Done.");
  const sources = files.sources();
  for (const order of orders(sources)) {
    const model = await openModel(t);
    model.at(HOUR);
    model.files(order);
    const [run, ...others] = model.swarm.getSnapshot().dispatches;
    assertHas(run, { kind: "workflow", name: "Audit", status: "completed", spawnToolUseId: "c", memberCount: 1 });
    assert.deepEqual([run.phases, others], [[{ name: "Scan", memberCount: 1, membersDone: 1, membersFailed: 0 }], []]);
    assertHas(model.agent("a"), { dispatchId: run.id, name: "scan:cart", phase: "Scan" });
    const [node] = buildTree(model.swarm.getSnapshot())[0].children;
    assert.deepEqual([node.dispatch, node.children[0].agent], [run, model.agent("a")]);
  }
});

test("a member that is first seen through hooks leaves no solo dispatch behind", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.feed(10, { agentType: "workflow-subagent" }, `${FOLDER}/agent-a.meta.json`);
  assert.deepEqual(model.swarm.getSnapshot().dispatches, model.workflows());
  model.at(1000);
  assert.deepEqual([model.workflows()[0].memberCount, model.fired("subagent:spawned").length], [1, 1]);
});

test("the counts follow the journal or the members, whichever is ahead", async (t) => {
  const model = await launched(t);
  const counts = () => [model.run().memberCount, model.run().membersDone];
  model.journal(100, "started", "a");
  model.sidecar(200, "b");
  assert.deepEqual(counts(), [2, 0]);
  model.journal(300, "result", "a", { result: { files: 3 } });
  model.feed(400, stop("b"));
  assert.deepEqual(counts(), [2, 2]);
  model.sidecar(500, "a");
  model.journal(500, "started", "b");
  model.journal(500, "result", "b");
  assert.deepEqual([counts(), model.swarm.result("a")], [[2, 2], { files: 3 }]);
});

test("a failed member counts as done, and does not fail the workflow", async (t) => {
  const model = await launched(t);
  model.journal(100, "result", "a");
  model.journal(100, "failed", "b");
  model.at(HOUR);
  assertHas(model.run(), { status: "completed", memberCount: 2, membersDone: 2, membersFailed: 1 });
});

for (const [told, status] of Object.entries({ completed: "completed", failed: "failed", killed: "stopped" })) {
  test(`a workflow that is reported ${told} is ${status} at once, and leaves no member running`, async (t) => {
    const model = await launched(t);
    model.journal(100, "started", "a");
    model.feed(1000, prompt(notification("w1", told)));
    assertHas(model.run(), { status, endedAt: T0 + 1000 });
    model.at(4000);
    const member = status === "stopped" ? "stopped" : "abandoned";
    assert.deepEqual([model.state("a"), model.run().status], [`${member}: workflow-ended`, status]);
  });
}

test("equal counts complete a workflow only after more than quietMs, since a phase may follow", async (t) => {
  const model = await launched(t);
  const statusAt = (time) => (model.at(time), model.run().status);
  model.journal(1000, "result", "a");
  assert.equal(statusAt(61_000), "running");
  model.journal(61_000, "started", "b");
  assert.equal(statusAt(150_000), "running");
  model.journal(150_000, "result", "b");
  assert.deepEqual([statusAt(210_000), statusAt(210_001)], ["running", "completed"]);
  model.journal(220_000, "started", "c");
  assertHas(model.run(), { status: "running", endedAt: null });
});

test("a workflow with no members is never completed by quiet", async (t) => {
  const model = await launched(t);
  model.at(2 * MINUTE);
  assertHas(model.run(), { status: "running", memberCount: 0 });
  model.at(HOUR);
  assert.equal(model.run().status, "abandoned");
});

test("an old journal alone needs no wait", async (t) => {
  const model = await openModel(t);
  model.file(`${FOLDER}/journal.jsonl`, [{ type: "result", key: "k", agentId: "a", result: "Done" }]);
  assertHas(model.workflows()[0], { status: "completed", sessionId: "s", membersDone: 1 });
});

test("a workflow is abandoned once all members have ended and one was abandoned, until there is news", async (t) => {
  const model = await launched(t);
  model.journal(0, "started", "lost");
  model.journal(20 * MINUTE, "started", "slow");
  model.at(31 * MINUTE);
  assert.deepEqual([model.agent("lost").status, model.run().status], ["abandoned", "stalled"]);
  model.journal(32 * MINUTE, "result", "slow");
  assertHas(model.run(), { status: "abandoned", memberCount: 2, membersDone: 1 });
  model.at(10 * HOUR);
  assert.equal(model.run().status, "abandoned");
  model.sidecar(10 * HOUR, "new");
  assert.equal(model.run().status, "running");
});

test("a workflow is abandoned when its session is gone, until its journal goes on", async (t) => {
  const model = await launched(t);
  model.feed(100, [start("a", "workflow-subagent"), pre("t", "Read", "a")]);
  model.feed(1000, sessionEnd());
  model.at(2000);
  assert.equal(model.run().status, "abandoned");
  model.journal(3000, "result", "a");
  model.at(HOUR);
  assert.equal(model.run().status, "completed");
});

test("a killed workflow is abandoned even if one member never wrote a line", async (t) => {
  const model = await openModel(t);
  const session = new SessionFiles("s");
  const details = { status: "async_launched", taskId: "w1", runId: "wf_1" };
  session.main.reply(0, [toolUse("c", "Workflow", {})]).result(10, "c", "Launched", { details });
  model.at(2 * HOUR);
  model.files(session.sources());
  model.file("s/subagents/workflows/wf_1/journal.jsonl", [{ type: "started", key: "k", agentId: "m" }]);
  assert.equal(model.workflows()[0].status, "abandoned");
});

test("a member that never left the queue is not counted", async (t) => {
  const model = await openModel(t);
  const list = [{ agentId: "m", startedAt: T0 }, {}].map((member) => ({
    type: "workflow_agent",
    state: "start",
    ...member,
  }));
  const line = (fields) => streamed("system", { task_id: "w1", written_at: iso(T0), ...fields });
  model.at(2 * HOUR);
  model.file("stream", [
    line({ subtype: "task_started", task_type: "local_workflow", tool_use_id: "c" }),
    line({ subtype: "task_progress", workflow_progress: list }),
  ]);
  assertHas(model.workflows()[0], { status: "abandoned", memberCount: 1 });
});
