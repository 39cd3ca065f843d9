// Codex's hooks, app server and exec output, alone and beside the rollouts of the same run.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, T0, assertHas, openModel, tokens } from "../support/model.js";
import * as codex from "./records/codex.js";

const { activity, call, childMeta, completedItem, counts, done, meta, output, prompt, turn, usageRecord } = codex;
const [TOP, CHILD, GUARDIAN] = [codex.uuid(0), codex.uuid(100), codex.uuid(300)];
const PATH = "/root/pears";

const hook = (name, fields) => ({
  hook_event_name: name,
  session_id: TOP,
  turn_id: "t1",
  transcript_path: `/codex/rollout-${TOP}.jsonl`,
  ...fields,
});
const childHook = (name, fields) => hook(name, { agent_id: CHILD, turn_id: "t2", ...fields });
const note = (at, method, threadId, params) => ({ method, params: { threadId, ...params }, emittedAtMs: T0 + at });
const MAKE = { tool_name: "Bash", tool_input: { command: "make" } };

const opening = [meta(0, TOP), ...turn(10), ...prompt(20, "Survey the orchard.")];
const spawn = [
  call(90, "c1", "spawn_agent", { task_name: "pears" }),
  activity(100, "started", "c1", CHILD, PATH),
  output(100, "c1", { task_name: PATH }),
];

/** A child whose script runs a command that needs approval, as its rollout and its hooks tell it. */
async function askingChild(t) {
  const model = await openModel(t);
  model.feed(100, [...opening, ...spawn], "top");
  model.feed(110, [childMeta(100, CHILD, { parent: TOP, path: PATH }), ...turn(110)], "child");
  model.feed(120, childHook("SubagentStart"), "hooks");
  model.feed(200, call(200, "c2", "exec"), "child");
  model.feed(210, childHook("PreToolUse", { ...MAKE, tool_use_id: "exec-1" }), "hooks");
  model.feed(220, childHook("PermissionRequest", MAKE), "hooks");
  return model;
}

describe("a Codex command that needs approval", () => {
  test("makes its own agent wait, and is one call with the script around it", async (t) => {
    const model = await askingChild(t);
    assertHas(model.agent(CHILD), { status: "waiting", toolCount: 1 });
    assertHas(model.agent(CHILD).attention, { kind: "permission", tool: "exec_command", since: T0 + 220 });
    assertHas(model.agent(TOP), { status: "running", attention: null });
    model.feed(900, childHook("PostToolUse", { ...MAKE, tool_use_id: "exec-1", tool_response: "Done" }), "hooks");
    assertHas(model.agent(CHILD), { status: "running", attention: null, toolCount: 1 });
  });

  test("waits while others in its script come and go, but not once the script has returned", async (t) => {
    const model = await askingChild(t);
    const other = { tool_name: "Bash", tool_input: { command: "ls" }, tool_use_id: "exec-2" };
    model.feed(300, [childHook("PreToolUse", other), childHook("PostToolUse", other)], "hooks");
    model.feed(310, usageRecord(310, "r1", counts(900, 30)), "child");
    assert.equal(model.agent(CHILD).status, "waiting");
    model.feed(900, [output(900, "c2", "Script completed"), call(900, "c3", "exec")], "child");
    assert.equal(model.agent(CHILD).status, "running");
  });

  test("stops waiting when it is refused, which only the rollout shows", async (t) => {
    const model = await askingChild(t);
    model.feed(900, completedItem(900, "CommandExecution", { id: "exec-1", status: "declined" }), "child");
    assertHas(model.agent(CHILD), { status: "running", attention: null });
  });

  test("stops waiting as soon as the app server has its answer", async (t) => {
    const model = await askingChild(t);
    const params = { threadId: CHILD, itemId: "exec-1" };
    const started = note(110, "turn/started", CHILD, { turn: { id: "t2", rootTurnId: "t1" } });
    model.feed(230, [started, { id: 0, method: "item/commandExecution/requestApproval", params }], "server");
    assert.equal(model.agent(CHILD).status, "waiting");
    model.feed(500, note(500, "serverRequest/resolved", CHILD, { requestId: 0 }), "server");
    assertHas(model.agent(CHILD), { status: "running", attention: null, runs: 1, attempts: 1 });
  });

  test("needs no person once a guardian judges it", async (t) => {
    const model = await askingChild(t);
    const source = { subagent: { other: "guardian" } };
    model.feed(310, [meta(300, GUARDIAN, { source, parent_thread_id: CHILD, session_id: TOP }), ...turn(310)], "judge");
    assertHas(model.agent(CHILD), { status: "running", attention: null });
    assert.equal(model.agent(GUARDIAN).kind, "internal");
  });
});

test("a Codex question waits until its own call returns", async (t) => {
  const model = await openModel(t);
  model.feed(100, [...opening, call(90, "q", "request_user_input"), call(100, "c", "exec_command")]);
  model.feed(200, output(200, "c", codex.commandOutput(0)));
  model.at(HOUR);
  assertHas(model.agent(TOP).attention, { kind: "question", toolUseId: "q" });
  model.feed(HOUR, output(HOUR, "q", { answers: {} }));
  assertHas(model.agent(TOP), { status: "running", attention: null });
});

test("a Codex thread that the app server opens is idle, and waits from its first request", async (t) => {
  const model = await openModel(t);
  model.feed(0, { id: 1, result: { thread: { id: TOP }, approvalPolicy: "on-request" } });
  assert.equal(model.agent(TOP).status, "idle");
  model.feed(20, [
    note(10, "turn/started", TOP, { turn: { id: "t1" } }),
    note(20, "item/started", TOP, { item: { type: "commandExecution", id: "c1" } }),
    note(20, "thread/status/changed", TOP, { status: { type: "active", activeFlags: ["waitingOnApproval"] } }),
    { id: 0, method: "item/commandExecution/requestApproval", params: { threadId: TOP, itemId: "c1" } },
  ]);
  assertHas(model.agent(TOP).attention, { kind: "permission", toolUseId: "c1" });
});

test("a Codex child outlives its parent's Stop hook", async (t) => {
  const model = await openModel(t);
  model.feed(0, [hook("UserPromptSubmit", { prompt: "Go" }), childHook("SubagentStart"), hook("Stop")]);
  model.at(30_000);
  assert.deepEqual([model.agent(TOP).status, model.agent(CHILD).status], ["idle", "running"]);
  assert.equal(model.session(TOP).producer, "codex");
});

describe("the output of codex exec", () => {
  const item = { id: "item_0", type: "collab_tool_call", tool: "spawn_agent", receiver_thread_ids: [CHILD] };
  const stdout = [
    { type: "thread.started", thread_id: TOP },
    { type: "turn.started" },
    { type: "item.completed", item: { ...item, status: "completed" } },
    { type: "turn.completed", usage: counts(900, 30, 400) },
  ];
  const files = {
    stdout,
    top: [...opening, ...spawn, usageRecord(150, "r1", counts(900, 30, 400)), done(400, "Twelve.")],
    child: [childMeta(100, CHILD, { parent: TOP, path: PATH }), ...turn(110), done(300, "Twelve.")],
  };

  for (const order of [Object.keys(files), Object.keys(files).toReversed()]) {
    test(`adds nothing to the rollouts, when ${order[0]} is read first`, async (t) => {
      const model = await openModel(t);
      model.at(2 * HOUR);
      for (const name of order) model.file(name, files[name]);
      assertHas(model.agent(TOP), { status: "idle", toolCount: 1, tokens: tokens(500, 30, 400) });
      assertHas(model.agent(CHILD), { status: "completed", runs: 1, attempts: 1, spawnToolUseId: "c1" });
    });
  }
});

test("a Codex thread's name in the index makes no session until the thread is read", async (t) => {
  const model = await openModel(t);
  model.file("session_index.jsonl", [
    { id: TOP, thread_name: "Apples" },
    { id: TOP, thread_name: "Pears" },
  ]);
  assert.deepEqual(model.swarm.getSnapshot().sessions, []);
  model.file("top", opening);
  assert.equal(model.session(TOP).name, "Pears");
});

test("a Codex thread's context is that of its last reply", async (t) => {
  const model = await openModel(t);
  model.file("top", [
    meta(0, TOP),
    codex.event(10, "task_started", { model_context_window: 5000 }),
    usageRecord(20, "r1", counts(4000, 0, 1000)),
    codex.line(30, "compacted", {}),
    usageRecord(40, "r2", counts(700, 0)),
  ]);
  assert.deepEqual(model.agent(TOP).context, { tokens: 700, peak: 4000, limit: 5000, compactions: 1 });
});

test("a Codex patch changes its files once, whichever sources tell of it", async (t) => {
  const model = await askingChild(t);
  const command = "*** Begin Patch\n*** Add File: pears.txt\n+Four\n*** End Patch";
  const patch = { tool_name: "apply_patch", tool_input: { command }, tool_use_id: "exec-2" };
  const changes = { "/srv/orchard/pears.txt": { type: "add", content: "Four\n" } };
  model.feed(300, [childHook("PreToolUse", patch), childHook("PostToolUse", patch)], "hooks");
  model.feed(310, completedItem(310, "FileChange", { id: "exec-2", status: "completed", changes }), "child");
  model.feed(320, output(320, "c2", "Script failed"), "child");
  assert.deepEqual(
    model.swarm.files(TOP).map(({ path, uses }) => [path, uses.map(({ action, toolUseId }) => [action, toolUseId])]),
    [["/srv/orchard/pears.txt", [["write", "c2"]]]],
  );
});

test("a command typed after ! begins no turn, and so clears no failure", async (t) => {
  const command = { id: "own", type: "commandExecution", source: "userShell" };
  const started = (at, id) => codex.event(at, "task_started", { turn_id: id, turn_attribution: { turn_id: id } });
  const failure = { status: "failed", error: { message: "No quota" } };
  const rollout = [
    [0, [meta(0, TOP), started(10, "t1"), ...prompt(20, "Survey the orchard.")]],
    [100, done(100, null, "No quota")],
    [200, started(200, "t2")],
    [300, completedItem(300, "CommandExecution", { id: "own", source: "user_shell" })],
    [310, codex.userText(310, "<user_shell_command>\n<command>\nls\n</command>\n</user_shell_command>")],
    [320, done(320, null)],
    [400, [started(400, "t3"), ...prompt(410, "Again.")]],
  ];
  const said = (at, id) => note(at, "item/started", TOP, { item: { id, type: "userMessage" } });
  const appServer = [
    [20, [note(10, "turn/started", TOP, { turn: { id: "t1" } }), said(20, "m1")]],
    [100, note(100, "turn/completed", TOP, { turn: failure })],
    [200, note(200, "turn/started", TOP, { turn: { id: "t2" } })],
    [210, note(210, "item/started", TOP, { item: command })],
    [220, note(220, "item/commandExecution/outputDelta", TOP, { itemId: "own", delta: "pears" })],
    [300, note(300, "item/completed", TOP, { item: command })],
    [320, note(320, "turn/completed", TOP, { turn: { status: "completed" } })],
    [410, [note(400, "turn/started", TOP, { turn: { id: "t3" } }), said(410, "m2")]],
  ];
  for (const steps of [rollout, appServer]) {
    const [model, changes] = [await openModel(t), []];
    model.swarm.on("agent:status", ({ to }) => changes.push(to));
    for (const [at, records] of steps) model.feed(at, records);
    assert.deepEqual(changes, ["running", "failed", "running"]);
    assert.equal(model.agent(TOP).toolCount, 0);
  }
});

test("the SessionStart of a resumed thread, which fires inside its first turn, does not end that turn", async (t) => {
  const model = await openModel(t);
  model.feed(20, opening, "rollout");
  model.feed(400, hook("SessionStart", { source: "resume", turn_id: undefined }), "hooks");
  assertHas(model.agent(TOP), { status: "running" });
});
