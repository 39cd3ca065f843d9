import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { T0, assertHas, openModel } from "../support/model.js";
import { event, row } from "./records/ouroboros.js";

const [ROOT, A, B, NESTED] = ["exec-7", "exec-7_child_0", "exec-7_child_1", "exec-7_child_0_child_10"];
const step = (at, type, id, data, parent = ROOT) =>
  event(at, `subagent.${type}`, id, { parent_execution_id: parent, ...data });
const started = (at, id, parent = ROOT, depth = 1) =>
  step(at, "started", id, { child_ac: "Labels fit the jar", depth }, parent);

for (const [shape, write] of Object.entries({ objects: (record) => record, rows: row })) {
  describe(`Ouroboros's ${shape}`, () => {
    const feed = (model, at, ...events) => model.feed(at, events.map(write));

    test("tell a valid result", async (t) => {
      const model = await openModel(t);
      feed(model, 0, started(0, A));
      assertHas(model.agent(A), { status: "running", sessionId: ROOT, depth: 1, name: "Labels fit the jar" });
      const validated = step(90, "validated", A, { validation_passed: true, validation_message: "" });
      feed(model, 100, validated, step(90, "completed", A, { success: true, child_count: 0 }));
      const validation = { passed: true, message: "" };
      assertHas(model.agent(A), { status: "completed", endedAt: T0 + 90, tokens: null, validation });
    });

    test("tell a rejected result once, and leave its sibling running", async (t) => {
      const model = await openModel(t);
      feed(model, 0, started(0, A), started(0, B));
      const message = "Missing required phases: ['design']";
      feed(model, 90, step(90, "validated", A, { validation_passed: false, validation_message: message }));
      feed(model, 91, step(91, "failed", A, { error_message: `Validation failed: ${message}`, is_retriable: false }));
      assertHas(model.agent(A), { status: "failed", reason: "rejected", validation: { passed: false, message } });
      model.at(9000);
      assert.equal(model.agent(B).status, "running");
      assert.equal(model.fired("subagent:completed").length, 1);
    });

    test("make an agent of a failure alone", async (t) => {
      const model = await openModel(t);
      feed(model, 90, step(90, "failed", A, { error_message: "out of retries", is_retriable: true }));
      assertHas(model.agent(A), { status: "failed", error: "out of retries", sessionId: ROOT });
    });

    test("abandon a child that never reported when its parent ends", async (t) => {
      const model = await openModel(t);
      feed(model, 20, event(0, "cycle.started", ROOT), started(10, A), started(10, B), started(20, NESTED, A, 2));
      feed(model, 50, event(40, "cycle.completed", A), step(50, "completed", A, { success: true }));
      assert.deepEqual([model.agent(NESTED).status, model.agent(B).status], ["abandoned", "running"]);
      feed(model, 60, event(60, "cycle.completed", ROOT));
      assert.deepEqual([model.agent(B).status, model.agent(ROOT).status], ["abandoned", "idle"]);
      assert.equal(model.swarm.getSnapshot().sessions.length, 1);
    });
  });
}

describe("Ouroboros's events", () => {
  test("nest in any order, and count once when they are repeated", async (t) => {
    const model = await openModel(t);
    const inner = [step(40, "completed", NESTED, { success: true }, A), started(20, NESTED, A, 2)];
    model.file("events.json", [...inner, started(10, A), ...inner.map(row)]);
    assertHas(model.agent(NESTED), { status: "completed", sessionId: ROOT, depth: 2, attempts: 1, startedAt: T0 + 20 });
    assert.equal(model.parentOf(NESTED), A);
  });

  test("nest by depth when ids do not show their parent", async (t) => {
    const model = await openModel(t);
    model.file("events.json", [started(20, "y", "x", 2), step(30, "failed", "y", {}, "x"), started(10, "x")]);
    assertHas(model.agent("y"), { sessionId: ROOT, depth: 2, status: "failed" });
    assert.equal(model.swarm.getSnapshot().sessions.length, 1);
  });

  test("are refused without an aggregate_id", async (t) => {
    const model = await openModel(t);
    model.feed(0, started(0, null));
    assert.deepEqual([model.subagents(), model.problems()], [[], ["missing-id"]]);
  });
});

test("a parent that two panes name before its session is known has one row", async (t) => {
  const model = await openModel(t);
  for (const [index, owner] of ["right", "left", "right"].entries()) {
    const data = { parent_execution_id: "p", child_ac: "Dig", depth: 2 };
    const record = { id: `e${index}`, type: "execution.subagent.started", aggregate_id: `c${index}`, data };
    model.swarm.ingest(record, { source: owner, owner });
    model.swarm.getSnapshot();
  }
  const { agents, sessions } = model.swarm.getSnapshot();
  assert.deepEqual(agents.map(({ agentId }) => agentId).toSorted(), ["c0", "c1", "c2", "p"]);
  assert.deepEqual([model.agent("p").rollup.descendants, sessions.map(({ subagentCount }) => subagentCount)], [3, [4]]);
});
