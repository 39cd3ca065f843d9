import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { hookContext } from "swarmlens";
import { T0, assertHas, openModel } from "../support/model.js";

const about = { parent_session_id: "s1", subagent_name: "proofreader" };
const started = (task, fields) => ({ ...about, task_preview: task, ...fields });
const completed = (result, duration, fields) => ({
  ...about,
  result_preview: result,
  duration_ms: duration,
  success: true,
  ...fields,
});
const results = (model) => Object.fromEntries(model.subagents().map((it) => [it.taskPreview, it.resultPreview]));

describe("Arawn's contexts", () => {
  test("pair by session and name, and take their times from the caller", async (t) => {
    const model = await openModel(t);
    model.feed(0, started("Check chapter 1"));
    assertHas(model.subagents()[0], { name: "proofreader", sessionId: "s1", status: "running", startedAt: T0 });
    model.feed(900, completed("Two typos.", 900));
    assert.equal(model.subagents().length, 1);
    const expected = { status: "completed", resultPreview: "Two typos.", endedAt: T0 + 900, inferred: false };
    assertHas(model.subagents()[0], { taskPreview: "Check chapter 1", ...expected });
  });

  test("tell a failure with its error", async (t) => {
    const model = await openModel(t);
    model.feed(0, [started("Check"), completed("no such model", 0, { success: false })]);
    assertHas(model.subagents()[0], { status: "failed", error: "no such model", resultPreview: null });
  });

  test("close the start that the duration points to, as a guess", async (t) => {
    const model = await openModel(t);
    model.feed(0, started("first"));
    model.feed(5000, started("second"));
    model.feed(6000, completed("quick", 990));
    assert.deepEqual(results(model), { first: null, second: "quick" });
    assertHas(model.subagents()[1], { status: "completed", inferred: true });
    assert.equal(model.subagents()[0].status, "running");
  });

  test("close the oldest start when there are no times", async (t) => {
    const model = await openModel(t);
    model.file("hooks.log", [started("first"), started("second"), completed("done", 990)]);
    assert.deepEqual(results(model), { first: "done", second: null });
    assert.deepEqual(
      model
        .subagents()
        .map(({ status }) => status)
        .toSorted(),
      ["completed", "unknown"],
    );
  });

  test("close nothing of another name or session", async (t) => {
    const model = await openModel(t);
    const others = [completed("x", 5, { subagent_name: "indexer" }), completed("y", 5, { parent_session_id: "s2" })];
    model.feed(10, [started("mine"), ...others]);
    assert.equal(model.subagents().find(({ taskPreview }) => taskPreview === "mine").status, "running");
  });

  test("make two agents of two starts that are the same", async (t) => {
    const model = await openModel(t);
    model.feed(0, [started("Check"), started("Check")]);
    assert.equal(model.subagents().length, 2);
  });

  test("make a whole span of a completion alone", async (t) => {
    const model = await openModel(t);
    model.feed(9000, completed("Two typos.", 4000));
    assertHas(model.subagents()[0], { name: "proofreader", startedAt: T0 + 5000, endedAt: T0 + 9000 });
  });

  test("are read with no newline between them, and in a wrapper with a time", async (t) => {
    const model = await openModel(t);
    const wrapped = [started("Check"), completed("ok", 50)].map((payload, index) => ({ ts: T0 + 50 * index, payload }));
    model.swarm.ingest(wrapped.map((record) => JSON.stringify(record)).join(""), { live: false });
    assertHas(model.subagents()[0], { status: "completed", startedAt: T0, endedAt: T0 + 50 });
  });

  test("are what hookContext writes", async (t) => {
    const [first, second] = [await openModel(t), await openModel(t)];
    first.feed(0, started("Check"));
    first.feed(900, completed("Two typos.", 900));
    first.at(9000);
    second.feed(0, first.fired("subagent:spawned").map(hookContext));
    second.feed(900, first.fired("subagent:completed").map(hookContext));
    const { name, taskPreview, resultPreview, status, sessionId } = first.subagents()[0];
    assertHas(second.subagents()[0], { name, taskPreview, resultPreview, status, sessionId });
  });

  test("of the later engine tell that an agent finished, but not how", async (t) => {
    const model = await openModel(t);
    model.feed(0, { hook_event: "SubagentStart", agent_name: "indexer", agent_type: "general", prompt: "Index it" });
    assertHas(model.subagents()[0], { name: "indexer", type: "general", taskPreview: "Index it", status: "running" });
    model.feed(50, { hook_event: "SubagentStop", agent_name: "indexer", result_summary: "40 terms" });
    assertHas(model.subagents()[0], { status: "completed", reason: "marked-finished", resultPreview: "40 terms" });
  });

  test("are refused without a session or a name", async (t) => {
    const model = await openModel(t);
    model.feed(0, [started("a", { parent_session_id: undefined }), started("b", { subagent_name: "" })]);
    assert.deepEqual(model.subagents(), []);
    assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "missing-id", count: 2 });
  });
});
