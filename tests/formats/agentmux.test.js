import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { T0, assertHas, iso, openModel } from "../support/model.js";
import { block, frame, item } from "./records/agentmux.js";

const pane = block("b1", "s1");
const text = (at, content) => item(at, "text", { content });
const dispatch = (model) => model.swarm.getSnapshot().dispatches[0];
const session = (model) => model.swarm.getSnapshot().sessions[0];

describe("an AgentMux subagent", () => {
  test("belongs to its block, and is never named by its slug", async (t) => {
    const model = await openModel(t);
    model.feed(0, [frame(pane.spawned("a1")), frame(pane.spawned("a2")), pane.updated("a1")]);
    assert.deepEqual(session(model).owners, ["b1"]);
    assertHas(model.agent("a1"), { status: "running", sessionId: "s1" });
    assert.notEqual(model.agent("a1").name, "calm-winding-otter");
    model.feed(10, [pane.named("a1", "Find the leak"), pane.dispatch("solo:a2", { dispatchName: "Fix the leak" })]);
    assert.deepEqual([model.agent("a1").name, model.agent("a2").name], ["Find the leak", "Fix the leak"]);
  });

  test("has each item once, though solo activity comes twice", async (t) => {
    const model = await openModel(t);
    const use = item(20, "tool_use", { name: "Grep", input: { pattern: "leak" } });
    const items = [text(10, "Looking."), text(10, "Still looking."), text(11, ""), use];
    model.feed(20, [pane.spawned("a1"), pane.activity("a1", items)]);
    assert.equal(model.agent("a1").currentTool, "Grep");
    const result = item(30, "tool_result", { is_error: true, preview: "no files" });
    model.feed(30, pane.activity("a1", [result]));
    const members = [items, [result]].map((events) => ({ agentId: "a1", events }));
    model.feed(500, pane.batch("solo:a1", members));
    assertHas(model.agent("a1"), { eventCount: 4, toolCount: 1, failedToolCount: 1, currentTool: null });
  });

  test("has the input of a tool from an older build", async (t) => {
    const model = await openModel(t);
    model.feed(20, pane.activity("a1", [item(20, "tool_use", { name: "Read", input_summary: "pipe.c" })]));
    assert.deepEqual(model.history("a1"), ["tool-call: pipe.c"]);
  });

  test("that completed is known to have finished, but not how, and so is its dispatch", async (t) => {
    const model = await openModel(t);
    model.feed(0, [pane.spawned("a1"), pane.dispatch("solo:a1", { kind: "solo", memberCount: 1, membersDone: 0 })]);
    model.feed(100, pane.completed("a1"));
    assertHas(model.agent("a1"), { status: "completed", reason: "marked-finished" });
    assertHas(dispatch(model), { kind: "solo", status: "completed", membersDone: 1 });
  });

  for (const verdict of ["completed", "abandoned"]) {
    test(`that was ${verdict} before its spawn arrived stays so`, async (t) => {
      const model = await openModel(t);
      model.feed(0, pane[verdict]("a1"));
      assert.deepEqual(model.subagents(), []);
      model.feed(400, pane.spawned("a1", "wf_1"));
      assertHas(model.agent("a1"), { status: verdict, sessionId: "s1" });
    });

    test(`that was ${verdict} is not reopened by a second spawn`, async (t) => {
      const model = await openModel(t);
      model.feed(0, pane.spawned("a1"));
      model.feed(100, pane[verdict]("a1"));
      model.feed(60_000, [pane.spawned("a1"), pane.named("a1", "Find the leak")]);
      assertHas(model.agent("a1"), { status: verdict, attempts: 1 });
      assert.equal(model.fired("subagent:spawned").length, 1);
    });
  }

  test("that was abandoned is revived by new activity, and can then complete", async (t) => {
    const model = await openModel(t);
    model.feed(10, [pane.spawned("a1"), pane.activity("a1", [text(10, "Looking.")])]);
    model.feed(100, pane.abandoned("a1"));
    model.feed(500, pane.batch("solo:a1", [{ agentId: "a1", events: [text(10, "Looking.")] }]));
    assert.equal(model.agent("a1").status, "abandoned");
    model.feed(900, pane.activity("a1", [text(900, "Found it.")]));
    assert.equal(model.agent("a1").status, "running");
    model.feed(1000, pane.completed("a1"));
    assert.equal(model.agent("a1").status, "completed");
  });

  test("is one agent with its transcript, whose ending is believed", async (t) => {
    const model = await openModel(t);
    model.feed(0, pane.spawned("a1"));
    const message = { model: "<synthetic>", content: [{ type: "text", text: "API Error" }] };
    const line = { type: "assistant", sessionId: "s1", agentId: "a1", uuid: "u1", isApiErrorMessage: true, message };
    model.feed(50, { ...line, timestamp: iso(T0 + 50) }, "agent-a1.jsonl");
    model.feed(100, pane.completed("a1"));
    assert.deepEqual(
      model.subagents().map(({ status }) => status),
      ["failed"],
    );
  });

  test("is refused without an id", async (t) => {
    const model = await openModel(t);
    model.feed(0, pane.spawned(""));
    assert.deepEqual([model.subagents(), model.problems()], [[], ["missing-id"]]);
  });
});

describe("an AgentMux workflow", () => {
  const members = [pane.spawned("a1", "wf_1"), pane.spawned("a2", "wf_1")];
  const counted = (memberCount, membersDone, status = "running") =>
    pane.dispatch("wf_1", { kind: "workflow", memberCount, membersDone, status, dispatchName: "Audit" });

  test("completes by itself once its counts are equal and it has been quiet", async (t) => {
    const model = await openModel(t);
    model.feed(0, [...members, counted(3, 1)]);
    assertHas(dispatch(model), { kind: "workflow", name: "Audit", memberCount: 3, membersDone: 1, status: "running" });
    model.feed(1000, [pane.completed("a1", "wf_1"), pane.completed("a2", "wf_1"), counted(3, 3)]);
    model.at(61_000);
    assert.equal(dispatch(model).status, "running");
    model.at(61_001);
    assert.equal(dispatch(model).status, "completed");
  });

  test("is abandoned with its last member, until a new one comes", async (t) => {
    const model = await openModel(t);
    model.feed(0, [...members, counted(2, 0)]);
    model.feed(1000, [pane.completed("a1", "wf_1"), pane.abandoned("a2"), counted(2, 1, "abandoned")]);
    assert.equal(dispatch(model).status, "abandoned");
    model.feed(2000, [pane.spawned("a3", "wf_1"), counted(3, 1)]);
    assert.deepEqual([dispatch(model).status, model.agent("a3").status], ["running", "running"]);
  });
});

describe("an AgentMux block", () => {
  test("replays old agents without showing them as running or announcing them", async (t) => {
    const model = await openModel(t);
    model.feed(0, [pane.backfill("started"), pane.spawned("a1"), pane.backfill("started"), pane.spawned("a2")]);
    assertHas(session(model), { backfilling: true });
    model.feed(10, [pane.completed("a2"), pane.backfill("done")]);
    model.at(9000);
    assertHas(session(model), { backfilling: false });
    assert.deepEqual([model.agent("a1").status, model.agent("a2").status], ["unknown", "completed"]);
    assert.deepEqual([model.fired("subagent:spawned"), model.fired("subagent:completed")], [[], []]);
    model.feed(9000, pane.spawned("a3"));
    assert.equal(model.fired("subagent:spawned").length, 1);
  });

  test("does not come to own another block's session through an early verdict", async (t) => {
    const [model, other] = [await openModel(t), block("b2", "s2")];
    model.feed(0, [pane.completed("a1"), other.completed("a2"), pane.spawned("a1"), other.spawned("a2")]);
    assert.deepEqual(
      model.swarm.getSnapshot().sessions.map(({ id, owners }) => [id, owners]),
      [
        ["s1", ["b1"]],
        ["s2", ["b2"]],
      ],
    );
  });

  test("takes its subagents and dispatches with it when it is pruned", async (t) => {
    const model = await openModel(t);
    model.feed(0, [pane.spawned("a1", "wf_1"), block("b2", "s2").spawned("a2"), pane.pruned()]);
    assert.deepEqual(
      model.subagents().map(({ agentId }) => agentId),
      ["a2"],
    );
    assert.equal(model.swarm.getSnapshot().dispatches.length, 1);
  });
});

test("AgentMux's listed records give agents, dispatches and history", async (t) => {
  const model = await openModel(t);
  const place = { parent_block_id: "b1", session_id: "s1", dispatch_id: "wf_1", last_event_at: T0 + 90 };
  const agent = { ...place, spawned_at: T0 + 10, model: "opus", display_name: "Find the leak", tool_use_id: null };
  model.at(100);
  model.swarm.ingest([
    { ...agent, agent_id: "a1", status: "completed" },
    { ...agent, agent_id: "a2", status: "active" },
    { ...place, kind: "workflow", member_count: 4, members_done: 1, status: "running", dispatch_name: null },
    { ...text(50, "Found it."), agent_id: "a1" },
  ]);
  const expected = { name: "Find the leak", model: "opus", startedAt: T0 + 10, endedAt: T0 + 90, eventCount: 1 };
  assertHas(model.agent("a1"), { status: "completed", ...expected });
  assert.equal(model.agent("a2").status, "running");
  assertHas(dispatch(model), { memberCount: 4, membersDone: 1, status: "running" });
});

test("any AgentMux activity revives an abandoned agent", async (t) => {
  const model = await openModel(t);
  const told = (name, data) => ({ event: `subagent:${name}`, data: { agentId: "a", sessionId: "s", ...data } });
  model.feed(0, told("spawned"));
  model.feed(5000, told("abandoned", { agentIds: ["a"] }));
  const progress = { timestamp: T0 + 5900, event_type: { type: "progress", output: "50%" } };
  model.feed(6000, told("activity", { events: [progress] }));
  assert.equal(model.agent("a").status, "running");
});
