// Who needs a person: waits, the client's live state, its process, and `attention`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, MINUTE, T0, assertHas, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import * as records from "./records.js";

const { clientState, failure, hook, orders, post, pre, prompt, receipt, spawn, start, streamed, turnEnd } = records;

const asks = (id, name, agent) => [
  pre(id, name, agent),
  hook("PermissionRequest", { agent_id: agent, tool_name: name, tool_input: { file_path: `${id}.js` } }),
];
const process = (alive) => ({ swarmlensProcess: 1, sessionId: "s", alive });
const atPermission = (at) => clientState(at, "waiting", "permission prompt");
const STATE = "sessions/7.json";

/** Files alone, in which the main agent has launched these subagents, and each has a command open. */
function launched(...ids) {
  const files = new SessionFiles("s");
  files.main.prompt(0, "Ship it");
  for (const id of ids) {
    const details = { status: "async_launched", agentId: id };
    files.main.reply(100, [toolUse(`c-${id}`, "Agent", {})]).result(200, `c-${id}`, "Launched", { details });
    const transcript = files.subagent(id, { agentType: "Explore", toolUseId: `c-${id}` });
    transcript.prompt(300, "Deploy").reply(400, [toolUse(`t-${id}`, "Bash", { command: "deploy" })]);
  }
  files.main.answer(500, "Started");
  return files;
}

for (const [tool, kind] of [
  ["AskUserQuestion", "question"],
  ["ExitPlanMode", "plan"],
]) {
  test(`an open ${tool} call waits for a person, from any source`, async (t) => {
    const files = new SessionFiles("s");
    files.main.prompt(0, "Plan it").reply(1000, [toolUse("q", tool, {})]);
    const reply = streamed("assistant", { uuid: "u", message: { id: "m", content: [toolUse("q", tool, {})] } });
    for (const feed of [
      (model) => model.files(files.sources()),
      (model) => model.feed(1000, [prompt(), ...asks("q", tool)]),
      (model) => model.feed(1000, reply),
    ]) {
      const model = await openModel(t);
      feed(model);
      model.at(2 * HOUR);
      const attention = { kind, since: T0 + 1000, tool, toolUseId: "q", inferred: false };
      assertHas(model.agent("s"), { status: "waiting", attention });
      assert.equal(model.session().attentionCount, 1);
      model.feed(2 * HOUR, post("q", tool), "hooks");
      assertHas(model.agent("s"), { status: "running", attention: null });
      assert.equal(model.session().attentionCount, 0);
    }
  });
}

test("an elicitation waits until it is answered, though its call goes on", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a"), pre("t", "mcp__shop__order", "a")]);
  model.feed(1000, hook("Elicitation", { mcp_server_name: "shop", message: "How many?" }));
  assertHas(model.agent("a").attention, { kind: "question", toolUseId: "t" });
  model.feed(2000, hook("ElicitationResult", { mcp_server_name: "shop", action: "accept" }));
  assert.equal(model.state("a"), "running: tool-running");
});

test("other calls neither end nor prolong a wait", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), pre("slow", "Bash"), ...asks("t", "Bash")]);
  model.feed(1000, [pre("other", "Read"), post("other", "Read")]);
  assertHas(model.agent("s").attention, { kind: "permission", since: T0, tool: "Bash", toolUseId: "t" });
  model.feed(2000, post("t", "Bash"));
  assertHas(model.agent("s"), { status: "running", reason: "tool-running", attention: null });
});

test("of two waits, the second stands when the first is over", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), ...asks("t1", "Bash")]);
  model.feed(1000, asks("t2", "Edit"));
  model.feed(2000, post("t1", "Bash"));
  assertHas(model.agent("s").attention, { since: T0 + 1000, toolUseId: "t2" });
});

test("a wait ends with any sign that it was answered or that the turn is over", async (t) => {
  const first = { ...prompt(), prompt_id: "p1" };
  for (const [sign, status] of [
    [{ type: "call-started", sessionId: "s", toolUseId: "t", timestamp: T0 + 1000 }, "running"],
    [hook("PostToolBatch", { tool_calls: [{ tool_use_id: "t", tool_name: "Bash" }] }), "running"],
    [clientState(1000, "busy"), "running"],
    [{ ...first, prompt_id: "p2" }, "running"],
    [clientState(1000, "idle"), "idle"],
    [hook("Interrupt"), "idle"],
    [turnEnd(), "idle"],
  ]) {
    const model = await openModel(t);
    model.feed(0, [first, ...asks("t", "Bash")]);
    model.feed(100, atPermission(100), STATE);
    assert.equal(model.agent("s").status, "waiting");
    model.feed(1000, sign, sign.hook_event_name ? "feed" : "file");
    assertHas(model.agent("s"), { status, attention: null }, JSON.stringify(sign));
  }
});

test("a message that is typed during a wait does not end it", async (t) => {
  const model = await openModel(t);
  const typed = { ...prompt(), prompt_id: "p1" };
  model.feed(0, [typed, ...asks("t", "Bash")]);
  model.feed(1000, typed);
  assert.equal(model.agent("s").status, "waiting");
});

test("with no hooks, the live state gives a wait to the one agent that can be meant", async (t) => {
  const model = await openModel(t);
  model.files(launched("a").sources());
  model.feed(1000, atPermission(1000), STATE);
  const attention = { kind: "permission", since: T0 + 1000, tool: "Bash", toolUseId: "t-a", inferred: true };
  assertHas(model.agent("a"), { status: "waiting", inferred: true, attention });
  assertHas(model.agent("s"), { status: "idle", attention: null });
  model.feed(2000, clientState(2000, "busy"), STATE);
  assertHas(model.agent("a"), { status: "running", attention: null });
});

test("where several agents can be meant, the wait goes to their common ancestor", async (t) => {
  const model = await openModel(t);
  model.files(launched("a", "b").sources());
  model.feed(1000, atPermission(1000), STATE);
  assertHas(model.agent("s").attention, { kind: "permission", toolUseId: null, inferred: true });
  assert.deepEqual([model.agent("a").status, model.agent("b").status], ["running", "running"]);
  assert.equal(model.session().attentionCount, 1);
});

test("the live state adds no second wait to one that a hook has placed, in either order", async (t) => {
  for (const [first, second] of orders([asks("t-b", "Bash", "b"), atPermission(1000)])) {
    const model = await openModel(t);
    model.files(launched("a", "b").sources());
    model.feed(1000, first, "one");
    model.feed(1050, second, "two");
    assertHas(model.agent("b").attention, { toolUseId: "t-b", inferred: false });
    assert.equal(model.session().attentionCount, 1);
  }
});

test("a menu that the user opens is nobody's wait", async (t) => {
  const model = await openModel(t);
  model.files(launched("a").sources());
  model.feed(1000, clientState(1000, "waiting", "dialog open"), STATE);
  assert.equal(model.session().attentionCount, 0);
});

test("a process that is dead ends its session at once", async (t) => {
  const model = await openModel(t);
  model.files(launched("a").sources());
  model.feed(1000, atPermission(1000), STATE);
  model.feed(2000, process(false), "process");
  assertHas(model.agent("a"), { status: "abandoned", reason: "session-ended", attention: null });
  assertHas(model.session(), { attentionCount: 0 });
  assert.equal(model.state("s"), "abandoned: session-ended");
});

test("a process that goes while idle, or has closed its session, was not killed", async (t) => {
  for (const last of [clientState(1500, "idle"), hook("SessionEnd")]) {
    const model = await openModel(t);
    model.files(launched().sources());
    model.feed(1000, clientState(1000, "busy"), STATE);
    model.feed(1500, last, "last");
    model.feed(2000, process(false), "process");
    assert.equal(model.state("s"), "completed: session-ended");
  }
});

test("a new client is idle until it writes its first prompt", async (t) => {
  const model = await openModel(t);
  model.feed(0, clientState(0, "idle"), STATE);
  model.feed(1000, clientState(1000, "busy"), STATE);
  assert.equal(model.agent("s").status, "idle");
});

test("a live state that lags behind an answer gives the wait to nobody else", async (t) => {
  const model = await openModel(t);
  model.files(launched("a").sources());
  model.feed(1000, atPermission(1000), STATE);
  model.feed(5000, post("t-a", "Bash", "a"));
  assert.equal(model.session().attentionCount, 0);
});

test("a process makes no session of its own", async (t) => {
  const model = await openModel(t);
  model.feed(0, process(false));
  assert.deepEqual(model.swarm.getSnapshot().sessions, []);
});

test("silence abandons nothing in a process that is alive, and otherwise a wait of a day", async (t) => {
  for (const [alive, working, waiting] of [
    [true, "running", "waiting"],
    [false, "abandoned", "abandoned"],
  ]) {
    const model = await openModel(t);
    model.feed(0, [prompt(), start("a"), pre("t1", "Bash", "a"), start("b"), ...asks("t2", "Bash", "b")]);
    if (alive) model.feed(0, process(true), "process");
    model.at(23 * HOUR);
    assert.deepEqual([model.agent("a").status, model.agent("b").status], [working, "waiting"]);
    model.at(25 * HOUR);
    assert.deepEqual([model.agent("a").status, model.agent("b").status], [working, waiting]);
  }
});

test("a stalled agent needs attention until it is heard from", async (t) => {
  const model = await openModel(t, { stallMs: MINUTE });
  model.feed(0, [prompt(), start("a")]);
  model.at(2 * MINUTE);
  assertHas(model.agent("a").attention, { kind: "stalled", inferred: true });
  model.feed(3 * MINUTE, pre("t", "Read", "a"));
  assert.equal(model.agent("a").attention, null);
});

test("a failure needs attention until it is dismissed, works again or the next prompt is typed", async (t) => {
  for (const clear of [
    (model) => model.swarm.retire(model.agent("a").id),
    (model) => model.feed(9000, start("a")),
    (model) => model.feed(9000, prompt("Try again")),
  ]) {
    const model = await openModel(t);
    model.feed(0, [prompt(), spawn("c", {}), receipt("c", "a"), start("a")]);
    model.feed(1000, failure("a"));
    model.feed(2000, [prompt(records.notification("a", "failed")), turnEnd()]);
    assertHas(model.agent("a").attention, { kind: "failed", since: T0 + 1000 });
    clear(model);
    assert.equal(model.agent("a").attention, null);
    assert.equal(model.session().attentionCount, 0);
  }
});

test("each live change of status is told once, and none of history", async (t) => {
  const model = await openModel(t);
  const changes = [];
  model.swarm.on("agent:status", ({ agent, from, to }) => changes.push(`${agent.agentId}: ${from} > ${to}`));
  model.files(launched().sources());
  assert.deepEqual(changes, []);
  model.feed(1000, prompt("Go on"));
  model.feed(2000, asks("t", "Bash"));
  model.feed(2100, atPermission(2100), STATE);
  model.feed(3000, post("t", "Bash"));
  model.feed(3100, clientState(3100, "busy"), STATE);
  model.feed(4000, turnEnd());
  const statuses = ["idle > running", "running > waiting", "waiting > running", "running > idle"];
  assert.deepEqual(
    changes,
    statuses.map((change) => `s: ${change}`),
  );
});

test("a question that the client's state tells before its transcript does is told once", async (t) => {
  const model = await openModel(t);
  const kinds = [];
  model.swarm.on("agent:status", ({ agent }) => kinds.push(agent.attention?.kind ?? null));
  model.feed(0, prompt("Ask me"));
  model.feed(1000, clientState(1000, "waiting", "input needed"), STATE);
  model.feed(1050, pre("q", "AskUserQuestion"));
  assert.equal(model.agent("s").attention.toolUseId, "q");
  assert.deepEqual(kinds, [null, "question"]);
});
