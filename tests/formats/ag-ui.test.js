import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, assertHas, openModel } from "../support/model.js";

const run = (type, runId, fields) => ({ type, threadId: "t", runId, ...fields });
const cook = (type, fields) => ({ type, subagentRunId: "a", ...fields });
const started = cook("SUBAGENT_STARTED", { name: "cook", parentToolCallId: "c" });
const ASKS = [
  run("RUN_STARTED", "r1"),
  { type: "TOOL_CALL_CHUNK", toolCallId: "c", toolCallName: "cook", delta: '{"prompt":"Make soup"}' },
  started,
  cook("TOOL_CALL_CHUNK", { toolCallId: "d", toolCallName: "light_stove", delta: "{}" }),
  cook("SUBAGENT_FINISHED", { outcome: { type: "suspended", interruptIds: ["i"] } }),
  run("RUN_FINISHED", "r1", { usage: [{ inputTokens: 10, outputTokens: 2 }] }),
];

test("a suspended subagent waits across responses, and is announced once when it has finished", async (t) => {
  const model = await openModel(t);
  model.feed(0, ASKS, "first");
  model.swarm.end("first");
  model.at(HOUR);
  assertHas(model.agent("a"), { name: "Make soup", status: "waiting" });
  assertHas(model.agent("a").attention, { kind: "permission", tool: "light_stove", toolUseId: "d" });
  assertHas(model.agent("t"), { status: "waiting", attention: null });

  model.feed(HOUR, started, "second");
  assertHas(model.agent("a"), { status: "running", attention: null });
  const result = (toolCallId) => ({ type: "TOOL_CALL_RESULT", toolCallId, content: "Done" });
  const rest = [cook("TOOL_CALL_RESULT", result("d")), cook("SUBAGENT_FINISHED", { result: "Soup" }), result("c")];
  model.feed(HOUR + 10, [...rest, run("RUN_STARTED", "r2"), run("RUN_FINISHED", "r2")], "second");
  model.at(2 * HOUR);
  assertHas(model.agent("a"), { sessionId: "t", status: "completed", attempts: 1, runs: 1, resultPreview: "Soup" });
  assert.deepEqual([model.state("t"), model.swarm.getSnapshot().sessions.length], ["idle: turn-ended", 1]);
  assert.deepEqual([model.fired("subagent:spawned").length, model.fired("subagent:completed").length], [1, 1]);
});

test("a wait stands in a history that has no times", async (t) => {
  const model = await openModel(t);
  model.file("response", ASKS);
  assert.equal(model.agent("a").status, "waiting");
});

test("a run's usage counts for its session and for no agent", async (t) => {
  const model = await openModel(t);
  model.file("response", ASKS);
  assert.deepEqual([model.agent("t").tokens, model.agent("a").tokens], [null, null]);
  assertHas(model.session("t").tokens, { input: 10, output: 2 });
  assert.equal(model.session("t").producer, "ag-ui");
});

test("a run ends though the undated events that a client adds arrive after the server's time for its end", async (t) => {
  const model = await openModel(t);
  model.feed(5, run("RUN_STARTED", "r", { timestamp: T0 }));
  model.feed(105, [
    { type: "TEXT_MESSAGE_CONTENT", messageId: "m", delta: "Done", timestamp: T0 + 90 },
    { type: "TEXT_MESSAGE_END", messageId: "m" },
    run("RUN_FINISHED", "r", { timestamp: T0 + 100 }),
  ]);
  assert.equal(model.state("t"), "idle: turn-ended");
});
