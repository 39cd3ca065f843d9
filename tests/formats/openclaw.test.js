import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { T0, assertHas, jsonl, openModel } from "../support/model.js";
import { accepted, frame, run } from "./records/openclaw.js";

const MAIN = "agent:main:main";
const CHILD = "agent:main:subagent:c1";
const mainRun = (id = "p1") => run(id, { sessionKey: MAIN });
const childRun = (id = "r1") => run(id, { sessionKey: CHILD, spawnedBy: MAIN });
const spawn = (parent, result = accepted(CHILD, "r1")) => [
  parent.call(10, "call_1", "sessions_spawn", { task: "Read the tide table", label: "tides" }),
  parent.result(30, "call_1", "sessions_spawn", result),
];

describe("the end of an OpenClaw run", () => {
  const OUTCOMES = {
    "a timeout": { status: "stopped", reason: "timed-out" },
    "a cancellation": { status: "stopped", reason: "interrupted" },
    "a failure": { status: "failed" },
    "a success": { status: "completed" },
  };
  const table = [
    ...["preflight", "provider", "tool_execution", "post_turn"].map((timeoutPhase) => [
      { timeoutPhase, stopReason: "restart" },
      "a timeout",
    ]),
    [{ status: "timed_out", providerStarted: true, stopReason: "aborted" }, "a timeout"],
    [{ status: "timeout", providerStarted: true, stopReason: "restart" }, "a cancellation"],
    [{ stopReason: "superseded", livenessState: "blocked" }, "a cancellation"],
    [{ stopReason: "aborted", timeoutPhase: "queue" }, "a cancellation"],
    [{ aborted: true, livenessState: "blocked" }, "a cancellation"],
    [{ livenessState: "blocked" }, "a failure"],
    [{ livenessState: "blocked", stopReason: "rpc", aborted: true }, "a failure"],
    [{ stopReason: "rpc", aborted: true }, "a cancellation"],
    [{ stopReason: "rpc", timeoutPhase: "queue" }, "a cancellation"],
    [{ stopReason: "stop", phase: "error" }, "a cancellation"],
    ...["aborted", "cancelled", "canceled", "superseded"].map((status) => [
      { status, stopReason: "length", livenessState: "abandoned" },
      "a cancellation",
    ]),
    [{ livenessState: "abandoned", stopReason: "timeout" }, "a failure"],
    [{ stopReason: "timeout" }, "a timeout"],
    [{ aborted: true, timeoutPhase: "gateway_draining" }, "a timeout"],
    [{ aborted: true, stopReason: "length" }, "a failure"],
    [{ phase: "error" }, "a failure"],
    [{ status: "error" }, "a failure"],
    [{ status: "failed" }, "a failure"],
    [{ stopReason: "error" }, "a failure"],
    [{ stopReason: "stop", aborted: false, livenessState: "working" }, "a success"],
    [{ stopReason: "rpc" }, "a success"],
    [{}, "a success"],
  ];
  for (const [data, outcome] of table) {
    test(`with ${JSON.stringify(data)} is ${outcome}`, async (t) => {
      const [model, child] = [await openModel(t), childRun()];
      model.feed(100, [child.start(0), child.end(100, data)]);
      assertHas(model.agent(CHILD), { ...OUTCOMES[outcome], endedAt: T0 + 100, inferred: false });
    });
  }

  test("is not told by finishing, by a compaction or by a gap", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    const gap = { runId: "r1", stream: "error", ts: T0 + 30, data: { reason: "seq gap", expected: 4, received: 7 } };
    const compaction = child.event(20, "compaction", { phase: "end" });
    model.feed(30, [child.start(0), child.end(10, { phase: "finishing" }), compaction, gap, { ...gap, runId: "r2" }]);
    assert.deepEqual(
      model.subagents().map(({ status }) => status),
      ["running"],
    );
    assert.deepEqual(model.problems(), ["gap"]);
  });
});

describe("an OpenClaw run that is tried again", () => {
  test("is announced once, with the last result and the first start", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    model.feed(100, [child.start(0), child.text(50, "Hm"), child.end(100)]);
    assertHas(model.agent(CHILD), { status: "completed", settled: false });
    model.feed(1100, child.start(1100));
    assertHas(model.agent(CHILD), { status: "running", attempts: 2, runs: 1 });
    model.feed(5000, [child.text(4900, "High at six."), child.end(5000)]);
    model.at(7999);
    assert.deepEqual(model.fired("subagent:completed"), []);
    model.at(8000);
    const [completion, ...others] = model.fired("subagent:completed");
    assertHas(completion.agent, { resultPreview: "High at six.", startedAt: T0, endedAt: T0 + 5000 });
    assert.deepEqual(others, []);
  });

  test("after an error is not announced as failed while errors are held", async (t) => {
    const [model, child] = [await openModel(t, { errorHoldMs: 15_000 }), childRun()];
    model.feed(100, [child.start(0), child.end(100, { phase: "error", error: "busy" })]);
    assertHas(model.agent(CHILD), { status: "failed", error: "busy", settled: false });
    model.feed(15_000, child.start(15_000));
    model.feed(16_000, child.end(16_000));
    model.at(60_000);
    assertHas(model.agent(CHILD), { status: "completed", error: null, attempts: 2 });
    assert.deepEqual(
      model.fired("subagent:completed").map(({ success }) => success),
      [true],
    );
  });

  test("counts an attempt that reported no end", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    model.feed(200, [child.start(0), child.end(100, { phase: "finishing" }), child.start(200)]);
    assertHas(model.agent(CHILD), { status: "running", attempts: 2 });
  });

  test("fails at once when an error follows its last plain end", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    model.feed(100, [child.start(0), child.end(100)]);
    model.feed(110, child.end(110, { phase: "error", error: "no model left" }));
    assertHas(model.agent(CHILD), { status: "failed", error: "no model left", settled: true });
    model.at(60_000);
    assert.equal(model.fired("subagent:completed").length, 1);
  });

  test("succeeds when a success follows an error with no new start", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    model.feed(200, [child.start(0), child.end(100, { phase: "error", error: "busy" }), child.end(200)]);
    assertHas(model.agent(CHILD), { status: "completed", error: null });
  });
});

describe("an OpenClaw child", () => {
  test("waits when it yields, even if it looks aborted, and goes on under a new run id", async (t) => {
    const [model, first, second] = [await openModel(t), childRun(), childRun("announce:v1:x:y")];
    model.feed(100, [first.start(0), first.end(100, { yielded: true, aborted: true })]);
    model.at(3_600_000);
    assertHas(model.agent(CHILD), { status: "waiting", reason: "yielded" });
    model.feed(3_600_000, second.start(3_600_000));
    assertHas(model.agent(CHILD), { status: "running", runs: 1, attempts: 1 });
    assert.deepEqual(model.fired("subagent:completed"), []);
  });

  test("that yields after an error is waiting", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    model.feed(200, [child.start(0), child.end(100, { phase: "error" }), child.end(200, { yielded: true })]);
    assert.equal(model.agent(CHILD).status, "waiting");
  });

  test("waits for an approval", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    model.feed(10, [child.start(0), child.event(10, "approval", { phase: "requested", status: "pending" })]);
    assertHas(model.agent(CHILD), { status: "waiting", reason: "permission-requested" });
    model.feed(20, child.event(20, "approval", { phase: "resolved", status: "approved" }));
    assert.equal(model.agent(CHILD).status, "running");
  });

  for (const [order, endsAt] of [
    ["before", 90],
    ["after", 110],
  ]) {
    test(`that is steered is one agent when its old run ends ${order} the new one starts`, async (t) => {
      const [model, first, second] = [await openModel(t), childRun(), childRun("r2")];
      const events = [first.start(0), first.end(endsAt, { stopReason: "superseded" }), second.start(100)];
      model.feed(
        110,
        events.toSorted((a, b) => a.ts - b.ts),
      );
      assert.deepEqual(
        model.subagents().map(({ status }) => status),
        ["running"],
      );
      model.feed(500, second.end(500));
      assert.equal(model.agent(CHILD).status, "completed");
    });
  }

  test("is linked by its spawn's result, and outlives its requester's run", async (t) => {
    const [model, parent, child] = [await openModel(t), mainRun(), run("r1", { sessionKey: CHILD })];
    const [call, result] = spawn(parent);
    model.feed(20, [parent.start(0), call, child.start(20)]);
    model.feed(40, [result, parent.end(40)]);
    const expected = { name: "tides", taskPreview: "Read the tide table", spawnToolUseId: "call_1", sessionId: MAIN };
    assertHas(model.agent(CHILD), { status: "running", background: true, linkInferred: false, ...expected });
    assert.equal(model.agent(MAIN).status, "idle");
    assert.equal(model.fired("subagent:spawned").length, 1);
  });

  test("is linked by a result that is only text", async (t) => {
    const model = await openModel(t);
    const text = JSON.stringify(accepted(CHILD, "r1").details);
    model.feed(30, spawn(mainRun(), { content: [{ type: "text", text }] }));
    assert.equal(model.agent(CHILD).spawnToolUseId, "call_1");
  });

  test("is linked and named by sessions.changed", async (t) => {
    const model = await openModel(t);
    const change = { sessionKey: CHILD, reason: "create", parentSessionKey: MAIN, label: "tides" };
    model.feed(0, frame(change, "sessions.changed"));
    assertHas(model.agent(CHILD), { sessionId: MAIN, name: "tides" });
  });

  for (const status of ["forbidden", "error"]) {
    test(`is not made by a spawn whose status is ${status}`, async (t) => {
      const model = await openModel(t);
      model.feed(30, spawn(mainRun(), { details: { status, childSessionKey: CHILD, error: "too deep" } }));
      assert.deepEqual(model.subagents(), []);
      assert.equal(model.agent(MAIN).failedToolCount, 1);
    });
  }

  for (const key of ["subagent:g", `${CHILD}:subagent:g`, "agent:codex:acp:g", "agent:main:dashboard:g"]) {
    test(`nests under its requester with the key ${key}`, async (t) => {
      const model = await openModel(t);
      model.feed(10, [run("g1", { sessionKey: key, spawnedBy: CHILD }).start(10), childRun().start(0)]);
      assertHas(model.agent(key), { sessionId: MAIN, depth: 2 });
    });
  }

  test("whose events have no key is known by its run id until the spawn tells", async (t) => {
    const [model, child] = [await openModel(t), run("r1")];
    model.feed(20, child.start(20));
    assert.equal(model.agent("r1").status, "running");
    model.feed(50, [...spawn(mainRun()), child.end(50)]);
    assert.equal(model.subagents().length, 1);
    assertHas(model.subagents()[0], { sessionId: MAIN, status: "completed", startedAt: T0 + 20, name: "tides" });
  });

  test("is not made by an announcement, a scheduled job or a chat", async (t) => {
    const model = await openModel(t);
    const keys = ["agent:main:cron:digest:run:1", "agent:main:slack:group:subagent"];
    const starts = keys.map((sessionKey) => run(sessionKey, { sessionKey }).start(0));
    model.feed(0, [run(`announce:v1:${CHILD}:r1`).start(0), ...starts]);
    assert.deepEqual(model.subagents(), []);
  });
});

describe("OpenClaw's activity", () => {
  test("shows a streamed reply as one entry", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    const first = [child.start(0), child.text(1, "Let"), child.text(2, "Let me see."), child.call(3, "t", "read", "x")];
    const second = [child.text(4, "Low"), child.text(5, "High", { replace: true })];
    model.feed(7, [...first, ...second, child.event(6, "assistant", { delta: " at six." }), child.end(7)]);
    assert.deepEqual(model.history(CHILD), ["text: Let me see.", "tool-call: x", "text: High at six."]);
    assert.equal(model.swarm.result(model.agent(CHILD).id), "High at six.");
  });

  test("has no whole text to fetch for a long reply, since no one record stands for it", async (t) => {
    const child = childRun();
    const text = jsonl([
      child.start(0),
      child.text(1, "High at six. ".repeat(20)),
      child.call(2, "t", "read", { path: "tides" }),
    ]);
    const model = await openModel(t, { readSource: ({ offset, length }) => text.slice(offset, offset + length) });
    model.swarm.ingest(text);
    const [reply, call] = model.swarm.history(model.agent(CHILD).id).items;
    assert.equal(await model.swarm.readText(reply), null);
    assert.match(await model.swarm.readText(call), /tides/);
  });

  test("counts once when it comes in several frames and through several connections", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    const tool = [child.call(1, "t", "read", {}), child.result(2, "t", "read", "gone", true)];
    const events = [child.start(0), ...tool, child.text(3, "No table."), child.end(4)];
    model.feed(4, [...events.map((event) => frame(event)), ...tool.map((event) => frame(event, "session.tool", 9))]);
    model.feed(4, [...events, ...events], "other");
    assertHas(model.agent(CHILD), { attempts: 1, runs: 1, toolCount: 1, failedToolCount: 1, eventCount: 3 });
  });

  test("keeps apart the calls of two runs that use one id", async (t) => {
    const [model, first, second] = [await openModel(t), childRun(), childRun("r2")];
    model.feed(3, [first.start(0), first.call(1, "t", "read"), first.result(2, "t", "read"), first.end(3)]);
    model.feed(9001, [second.start(9000), second.call(9001, "t", "write")]);
    assertHas(model.agent(CHILD), { toolCount: 2, currentTool: "write", runs: 2 });
  });

  test("keeps a run's reply while thousands of other runs come and go", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    const others = Array.from({ length: 5000 }, (_, index) => mainRun(`p${index}`).end(2));
    model.feed(3, [child.start(0), child.text(1, "High at six."), ...others, child.end(3)]);
    assert.equal(model.agent(CHILD).resultPreview, "High at six.");
  });

  test("counts a run's total of output only until its replies are told", async (t) => {
    const [model, child] = [await openModel(t), childRun()];
    const totals = [30, 70].map((outputTokens) => child.event(1, "usage", { outputTokens }));
    model.feed(1, [child.start(0), ...totals]);
    assertHas(model.agent(CHILD).tokens, { output: 70, exact: false });
    const message = { role: "assistant", timestamp: T0 + 1, usage: { input: 5, output: 70 } };
    model.feed(2, frame({ sessionKey: CHILD, messageId: "m1", message }, "session.message"));
    assertHas(model.agent(CHILD).tokens, { input: 5, output: 70, exact: true });
  });

  test("is refused without a run id", async (t) => {
    const model = await openModel(t);
    model.feed(0, frame(childRun("").start(0)));
    assert.deepEqual([model.subagents(), model.problems()], [[], ["missing-id"]]);
  });
});
