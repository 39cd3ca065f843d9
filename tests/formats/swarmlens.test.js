import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { T0, assertHas, iso, openModel, tokens } from "../support/model.js";

const event = (type, fields) => ({ swarmlensEvent: 1, sessionId: "s1", type, ...fields });
const start = (agentId, fields) => event("agent.start", { agentId, ...fields });
const end = (agentId, fields) => event("agent.end", { agentId, ...fields });

describe("SwarmEvents", () => {
  test("follow a subagent from its start to its result", async (t) => {
    const model = await openModel(t);
    model.feed(0, event("tool.start", { toolUseId: "t0", name: "delegate" }));
    const profile = { name: "Rates", agentType: "clerk", model: "m1", task: "Fetch the rates", toolUseId: "t0" };
    model.feed(10, start("a1", profile));
    model.feed(20, event("tool.start", { agentId: "a1", toolUseId: "t1", name: "fetch", input: { url: "/rates" } }));
    const expected = { name: "Rates", type: "clerk", model: "m1", taskPreview: "Fetch the rates", startedAt: T0 + 10 };
    assertHas(model.agent("a1"), { status: "running", currentTool: "fetch", spawnToolUseId: "t0", ...expected });
    model.feed(30, event("tool.end", { agentId: "a1", toolUseId: "t1", status: "error", output: "503" }));
    model.feed(40, event("message", { agentId: "a1", role: "assistant", text: "From the cache." }));
    model.feed(50, end("a1", { result: { eur: 1.1 } }));
    assertHas(model.agent("a1"), { status: "completed", endedAt: T0 + 50, failedToolCount: 1 });
    assert.deepEqual(model.swarm.result(model.agent("a1").id), { eur: 1.1 });
    assert.deepEqual(model.history("a1"), ["tool-call: /rates", "tool-result: 503", "text: From the cache."]);
  });

  test("tell failures, stops and verdicts", async (t) => {
    const model = await openModel(t);
    model.feed(0, [start("a1"), start("a2"), start("a3", { parentId: "a2" })]);
    const rejection = event("agent.validated", { agentId: "a3", passed: false, message: "no total" });
    model.feed(10, [end("a3"), rejection, end("a1", { error: "no route" }), end("a2", { status: "stopped" })]);
    assertHas(model.agent("a1"), { status: "failed", error: "no route" });
    assertHas(model.agent("a2"), { status: "stopped" });
    assertHas(model.agent("a3"), { status: "failed", depth: 2, validation: { passed: false, message: "no total" } });
  });

  test("tell a retry from a continuation", async (t) => {
    const model = await openModel(t);
    model.feed(0, [start("a1"), start("a2")]);
    model.feed(10, [end("a1"), end("a2")]);
    model.feed(20, [start("a1"), start("a2", { continuation: true })]);
    assertHas(model.agent("a1"), { status: "running", attempts: 2, runs: 1 });
    assertHas(model.agent("a2"), { status: "running", attempts: 1, runs: 2 });
  });

  test("abandon only the foreground children when a turn ends", async (t) => {
    const model = await openModel(t);
    model.feed(0, event("message", { role: "user", text: "Close the books." }));
    model.feed(10, [start("a1"), start("a2", { background: true })]);
    model.feed(20, event("turn.end"));
    assert.deepEqual(
      ["s1", "a1", "a2"].map((id) => model.agent(id).status),
      ["idle", "abandoned", "running"],
    );
  });

  test("gather the members of a workflow", async (t) => {
    const model = await openModel(t);
    const member = (id, phase) => start(id, { workflow: { id: "w1", name: "Close", phase } });
    model.feed(0, [member("a1", "Count"), member("a2", "Check"), end("a1")]);
    assertHas(model.swarm.getSnapshot().dispatches[0], { name: "Close", memberCount: 2, membersDone: 1 });
    assertHas(model.agent("a2"), { phase: "Check", background: true });
  });

  test("count a reply once, at its largest, and an event once for its id", async (t) => {
    const model = await openModel(t);
    const usage = (output, fields) => event("usage", { tokens: { input: 10, output, cacheRead: 3 }, ...fields });
    model.feed(0, [usage(1, { messageId: "m1" }), usage(5, { messageId: "m1" }), usage(2, { id: "e1" })]);
    model.feed(50, usage(2, { id: "e1" }), "other");
    assert.deepEqual(model.agent("s1").tokens, tokens(20, 7, 6));
  });

  test("have inexact tokens when a count is missing", async (t) => {
    const model = await openModel(t);
    model.feed(0, event("usage", { tokens: { input: null, output: 5 } }));
    assert.deepEqual(model.agent("s1").tokens, { ...tokens(0, 5), exact: false });
  });

  test("of an unknown type are ignored, and do not make a source recognised", async (t) => {
    const model = await openModel(t);
    model.file("later.jsonl", [start("a1"), event("agent.pause", { agentId: "a1" })]);
    assert.deepEqual(model.problems(), []);
    model.file("misspelt.jsonl", [event("agent_start", { agentId: "a2" })]);
    assert.deepEqual(model.problems(), ["unrecognised-source"]);
  });

  test("may spell their numbers as other languages do", async (t) => {
    const model = await openModel(t);
    model.swarm.ingest('{"swarmlensEvent":1.0,"type":"usage","sessionId":"s1","tokens":{"input":4.0,"output":"5"}}');
    assert.deepEqual(model.agent("s1").tokens, tokens(4, 5));
  });

  test("take their own times", async (t) => {
    const model = await openModel(t);
    model.feed(900, [end("a1", { at: iso(T0 + 20) }), start("a1", { at: T0 + 10 })]);
    assertHas(model.agent("a1"), { status: "completed", startedAt: T0 + 10, endedAt: T0 + 20 });
  });

  const refusals = [
    ["no session", start("a1", { sessionId: undefined }), "missing-id"],
    ["no agent", start(""), "missing-id"],
    ["no tool call id", event("tool.start", { name: "fetch" }), "missing-id"],
    ["a later version", start("a1", { swarmlensEvent: 2 }), "broken-record"],
    ["an unknown status", end("a1", { status: "sucess" }), "broken-record"],
    ["no verdict", event("agent.validated", { agentId: "a1" }), "broken-record"],
    ["no tokens", event("usage", { input: 5 }), "broken-record"],
  ];
  for (const [name, record, code] of refusals) {
    test(`are refused with ${name}`, async (t) => {
      const model = await openModel(t);
      model.feed(0, record);
      assert.deepEqual([model.subagents(), model.problems()], [[], [code]]);
    });
  }
});
