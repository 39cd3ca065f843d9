// How an agent ends: by its own word, by its parent's, or by reconciliation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, assertHas, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import * as records from "./records.js";

const { answer, failure, hook, notification, orders, post, postFailure, pre, prompt, receipt, sessionEnd } = records;
const { spawn, start, stop, streamed, turnEnd } = records;

const inBackground = (agent, parent) => [
  spawn(`c-${agent}`, {}, parent),
  receipt(`c-${agent}`, agent, parent),
  start(agent),
];

test("a launch receipt is not completion, and a background agent outlives its parent's turn", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), ...inBackground("a")]);
  model.feed(1000, turnEnd());
  assertHas(model.agent("a"), { status: "running", background: true, endedAt: null });
  assert.deepEqual([model.state("s"), model.session().status], ["idle: turn-ended", "running"]);
  model.feed(2000, prompt(notification("a", "completed", "a &lt; b")));
  assertHas(model.agent("a"), {
    status: "completed",
    reason: "parent-told",
    resultPreview: "a < b",
    endedAt: T0 + 2000,
  });
});

test("a background agent outlives its parent, and a foreground one does not", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a"), ...inBackground("b", "a"), spawn("c", {}, "a"), start("f")]);
  model.feed(1000, stop("a"));
  assert.deepEqual([model.parentOf("b"), model.parentOf("f")], ["a", "a"]);
  assert.deepEqual([model.state("b"), model.state("f")], ["running: working", "abandoned: parent-ended"]);
});

test("listed tasks, continued agents and workflow members are background", async (t) => {
  const model = await openModel(t);
  const sidecar = { agentType: "workflow-subagent", requestShape: "foreground" };
  model.feed(0, [prompt(), start("listed"), start("continued"), stop("continued")]);
  model.feed(0, sidecar, "p/s/subagents/workflows/wf_1/agent-member.meta.json");
  model.feed(5000, post("m", "SendMessage", undefined, { tool_response: { resumedAgentId: "continued" } }));
  const background_tasks = [
    { id: "listed", type: "subagent", status: "running" },
    { id: "b1", type: "shell", status: "running" },
  ];
  model.feed(6000, turnEnd({ background_tasks }));
  assert.equal(model.subagents().length, 3);
  for (const agent of model.subagents()) assertHas(agent, { status: "running", background: true }, agent.agentId);
});

test("a failure that the parent is told was a success is a failure, in either order", async (t) => {
  for (const endings of orders([failure("a"), answer("c", "a", "Half an answer")])) {
    const model = await openModel(t);
    model.feed(0, [spawn("c", {}), start("a")]);
    for (const [index, ending] of endings.entries()) model.feed(1000 + index, ending);
    model.at(HOUR);
    assertHas(model.agent("a"), { status: "failed", error: "Overloaded", inferred: false });
    assert.deepEqual(
      model.fired("subagent:completed").map(({ success }) => success),
      [false],
    );
  }
});

test("an agent's own transcript outranks its sidecar and its parent's", async (t) => {
  const files = new SessionFiles("s");
  const details = { status: "completed", agentId: "a", content: [{ type: "text", text: "Half" }] };
  files.main.reply(0, [toolUse("c", "Agent", { prompt: "Dig" })]).result(300, "c", "Half", { details });
  files.subagent("a", { agentType: "Explore", finished: true }).prompt(100, "Dig").fail(200, "API Error: 500");
  for (const sources of orders(files.sources())) {
    const model = await openModel(t);
    model.files(sources);
    assertHas(model.agent("a"), { status: "failed", reason: "error", error: "API Error: 500", endedAt: T0 + 200 });
  }
});

const ONLY_SIGNALS = [
  ["its parent's result", answer("c", "a", "Done"), "completed"],
  ["its parent's error", postFailure("c", "Agent"), "failed"],
  ["the user's interruption of its call", postFailure("c", "Agent", undefined, { is_interrupt: true }), "stopped"],
  ["its parent's TaskStop", post("k", "TaskStop", undefined, { tool_response: { task_id: "a" } }), "stopped"],
  ["a notification that it was killed", prompt(notification("a", "killed")), "stopped"],
  ["a notification that it failed", prompt(notification("a", "failed")), "failed"],
  ["its stop hook", stop("a"), "completed"],
  [
    "a task update",
    streamed("system", { subtype: "task_updated", task_id: "a", patch: { status: "killed" } }),
    "stopped",
  ],
];
for (const [what, signal, status] of ONLY_SIGNALS) {
  test(`${what} alone leaves an agent ${status}`, async (t) => {
    const model = await openModel(t);
    model.feed(0, [prompt(), spawn("c", {}), start("a"), pre("t", "Bash", "a")]);
    model.feed(1000, signal);
    assertHas(model.agent("a"), { status, endedAt: T0 + 1000, currentTool: null });
  });
}

test("the marker in an agent's transcript stops it", async (t) => {
  const files = new SessionFiles("s");
  files
    .subagent("a", { agentType: "Explore" })
    .prompt(0, "Dig")
    .prompt(100, "[Request interrupted by user for tool use]");
  const model = await openModel(t);
  model.files(files.sources());
  assert.equal(model.state("a"), "stopped: interrupted");
});

test("each of several notifications in one message ends its own agent", async (t) => {
  const files = new SessionFiles("s");
  for (const id of ["a", "b"])
    files.subagent(id, { agentType: "Explore", requestShape: "background" }).prompt(0, "Dig");
  const content = ["a", "b"].map((id) => ({ type: "text", text: notification(id, "completed", `From ${id}`) }));
  files.main.prompt(100, content);
  const model = await openModel(t);
  model.files(files.sources());
  assert.deepEqual([model.swarm.result("a"), model.swarm.result("b")], ["From a", "From b"]);
});

test("a reply with no text is not a result", async (t) => {
  const files = new SessionFiles("s");
  files.subagent("a", { agentType: "Explore", finished: true }).prompt(0, "Dig").answer(100);
  const model = await openModel(t);
  model.files(files.sources());
  assert.deepEqual([model.agent("a").status, model.swarm.result("a")], ["completed", null]);
});

test("a shell command's notification makes no agent and no workflow", async (t) => {
  const model = await openModel(t);
  model.feed(0, prompt(notification("b123", "completed")));
  assert.deepEqual([model.subagents(), model.swarm.getSnapshot().dispatches], [[], []]);
});

const TURN_ENDS = {
  "a Stop hook": (model) => model.feed(2000, turnEnd()),
  "the stream's result": (model) => model.feed(2000, streamed("result", { subtype: "success" }), "stream"),
  "the host": (model) => model.swarm.setParentState("s", "idle"),
};
for (const [who, endTurn] of Object.entries(TURN_ENDS)) {
  test(`when ${who} ends the turn, foreground children are reconciled, in that session alone`, async (t) => {
    const model = await openModel(t);
    model.feed(0, [prompt(), spawn("c", {}), start("held"), start("lost"), start("too"), ...inBackground("free")]);
    model.feed(0, { ...start("elsewhere"), session_id: "other" });
    model.feed(1000, [post("c", "Agent"), pre("t", "Read", "lost")]);
    model.at(2000);
    endTurn(model);
    assert.deepEqual(["held", "lost", "free", "elsewhere"].map(model.state), [
      "completed: parent-told",
      "abandoned: parent-ended",
      "running: working",
      "running: working",
    ]);
    assertHas(model.agent("lost"), { inferred: true, settled: true, endedAt: T0 + 1000 });
    assert.equal(model.agent("s").status, "idle");
    assert.deepEqual(
      model.fired("subagent:abandoned").map(({ agents }) => agents.map(({ agentId }) => agentId)),
      [["lost", "too"]],
    );
  });
}

test("the end of the session reconciles background agents, and so does a restart", async (t) => {
  for (const end of [sessionEnd(), hook("SessionStart", { source: "resume" })]) {
    const model = await openModel(t);
    model.feed(0, [prompt(), ...inBackground("a"), turnEnd()]);
    model.feed(500, hook("SessionStart", { source: "compact" }));
    assert.equal(model.agent("a").status, "running");
    model.feed(1000, end);
    assertHas(model.agent("a"), { status: "abandoned", reason: "session-ended", endedAt: T0 });
  }
});

test("an unknown parent state abandons nothing, until it is known", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.swarm.setParentState("s", "unknown");
  assert.equal(model.agent("a").status, "running");
  model.swarm.setParentState("s", "idle");
  assert.equal(model.agent("a").status, "abandoned");
});

test("what the host said before a session was read holds for its history, and not for its next turn", async (t) => {
  const model = await openModel(t);
  model.at(1000);
  model.swarm.setParentState("s", "idle");
  model.file("hooks.jsonl", [records.dated(0, start("old"))]);
  model.feed(2000, [prompt(), start("new")]);
  assert.deepEqual(
    ["old", "new", "s"].map((id) => model.agent(id).status),
    ["abandoned", "running", "running"],
  );
});

test("new evidence revives an abandoned agent, and its real end replaces the guess", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a"), start("b"), turnEnd()]);
  model.feed(1000, [pre("t", "Read", "a"), stop("b", "Late")]);
  assertHas(model.agent("a"), { status: "running", endedAt: null, settled: false });
  assertHas(model.agent("b"), { status: "completed", inferred: false, endedAt: T0 + 1000 });
});

test("a continuation reopens a finished agent", async (t) => {
  const files = new SessionFiles("s");
  const child = files.subagent("a", { agentType: "Explore", finished: true }).prompt(0, "Dig").answer(100, "First");
  const message = { role: "user", content: "Dig deeper" };
  const model = await openModel(t);
  model.at(6000);
  child.add(5000, { type: "user", isMeta: true, origin: { kind: "coordinator" }, message });
  model.files(files.sources());
  assertHas(model.agent("a"), { status: "running", runs: 2, endedAt: null, resultPreview: null, taskPreview: "Dig" });
  child.answer(5500, "Second");
  model.files(files.sources());
  assertHas(model.agent("a"), { status: "completed", runs: 2, attempts: 1, resultPreview: "Second", startedAt: T0 });
});

test("an answer in several blocks is kept whole", async (t) => {
  const model = await openModel(t);
  const session = new SessionFiles("s");
  const content = ["First half.", "Second half."].map((text) => ({ type: "text", text }));
  const details = { status: "completed", agentId: "a", content };
  session.main.reply(0, [toolUse("c", "Agent", { prompt: "Dig" })]).result(100, "c", "", { details });
  session.subagent("a", { agentType: "Explore" }).prompt(10, "Dig").reply(90, content);
  model.files([...session.sources(), ...session.sources()]);
  assert.equal(model.swarm.result("a"), "First half.\nSecond half.");
});
