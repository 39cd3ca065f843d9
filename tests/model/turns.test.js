// Where turns begin and end, agents that go on under another session, and what things are called.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, assertHas, iso, openModel, tokens } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import * as records from "./records.js";

const { hook, notification, orders, post, pre, prompt, receipt, spawn, start, stop, turnEnd } = records;

const AGENT = "a0123456789abcdef";
const CLEAR = "<command-name>/clear</command-name>\n<command-message>clear</command-message>";
const SKILL =
  "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>42</command-args>";
const inSession = (id, hooks) => hooks.map((each) => ({ ...each, session_id: id }));

/** The model of a session's files, ten seconds in. */
async function read(t, write) {
  const files = new SessionFiles("s");
  write(files.main, files);
  const model = await openModel(t);
  model.at(10_000);
  model.files(files.sources());
  return model;
}

test("a turn begins with whatever sets the model to work, and not with a local command", async (t) => {
  for (const [text, status] of [
    ["Go on", "running"],
    [SKILL, "running"],
    [notification("b1", "completed"), "running"],
    ['<teammate-message teammate_id="ana">Done</teammate-message>', "running"],
    [CLEAR, "idle"],
    ["<bash-input>ls</bash-input>", "idle"],
    ["<local-command-stdout>Set</local-command-stdout>", "idle"],
  ]) {
    const afterTurn = await read(t, (main) => main.prompt(0, "Hello").answer(1000, "Hello").prompt(5000, text));
    assert.equal(afterTurn.agent("s").status, status, text);
    const asFirst = await read(t, (main) => main.prompt(5000, text));
    assert.equal(asFirst.agent("s").status, status, `first: ${text}`);
  }
});

test("a turn ends with any of the client's signs", async (t) => {
  for (const sign of [
    { type: "system", subtype: "turn_duration" },
    { type: "system", subtype: "stop_hook_summary", hookErrors: [] },
    { type: "system", subtype: "away_summary" },
    { type: "user", message: { content: "[Request interrupted by user]" } },
  ]) {
    const model = await read(t, (main) => main.prompt(0, "Hello").add(1000, sign));
    assert.equal(model.agent("s").status, "idle", JSON.stringify(sign));
  }
});

test("a new turn ends the last one's foreground agents, and a message in mid-turn does not", async (t) => {
  const model = await openModel(t);
  const typed = (id) => ({ ...prompt(), prompt_id: id });
  model.feed(0, [typed("p1"), spawn("c1", {}), receipt("c1", "back"), start("back"), spawn("c2", {}), start("fore")]);
  model.feed(5000, typed("p1"));
  assert.equal(model.agent("fore").status, "running");
  model.feed(10_000, typed("p2"));
  assert.deepEqual(["s", "back", "fore"].map(model.state), [
    "running: child-working",
    "running: working",
    "abandoned: parent-ended",
  ]);
});

test("from hooks, an agent that lives through /clear is one row, which the old session does not end", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c", {}), receipt("c", AGENT), start(AGENT), pre("t", "Bash", AGENT), turnEnd()]);
  model.feed(1000, hook("SessionEnd", { reason: "clear" }));
  assert.deepEqual([model.agent("s").status, model.agent(AGENT).status], ["completed", "running"]);
  model.feed(2000, inSession("next", [hook("SessionStart", { source: "clear" }), post("t", "Bash", AGENT)]));
  assert.equal(model.subagents().length, 1);
  assertHas(model.agent(AGENT), { status: "running", sessionId: "s", toolCount: 1 });
  model.feed(3000, inSession("next", [hook("SessionEnd", { reason: "prompt_input_exit" })]));
  assert.equal(model.state(AGENT), "abandoned: session-ended");
});

test("the opening of the next session ends neither an agent that it takes over nor that agent's wait", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c", {}), receipt("c", AGENT), start(AGENT), pre("t", "Bash", AGENT), turnEnd()]);
  model.feed(500, hook("PermissionRequest", { agent_id: AGENT, tool_name: "Bash" }));
  model.feed(1000, hook("SessionEnd", { reason: "clear" }));
  model.feed(1100, { agentType: "Explore", toolUseId: "c" }, `shop/next/subagents/agent-${AGENT}.meta.json`);
  model.feed(1200, inSession("next", [hook("SessionStart", { source: "clear" })]));
  assert.equal(model.state(AGENT), "waiting: permission-requested");
});

test("an agent that is moved to the background outlives the exit of its first process", async (t) => {
  const model = await read(t, (main, files) => {
    const details = { status: "async_launched", agentId: AGENT };
    main
      .prompt(0, "Index")
      .reply(100, [toolUse("c", "Agent", {})])
      .result(200, "c", "Launched", { details });
    main.answer(300, "Started").add(6000, { type: "continued-in", continuedInSessionId: "next" });
    files.subagent(AGENT, { agentType: "Explore" }).prompt(250, "Index").prompt(5000, "[Request interrupted by user]");
  });
  model.feed(10_000, hook("SessionEnd", { reason: "prompt_input_exit" }));
  assertHas(model.agent(AGENT), { status: "running", sessionId: "s", attempts: 1 });
});

test("an agent that is interrupted as its client leaves the session is stopped only if it is not moved", async (t) => {
  const live = (at, type, fields) => ({ type, sessionId: "s", timestamp: iso(T0 + at), ...fields });
  const user = (at, content, fields) => live(at, "user", { uuid: `u${at}`, message: { content }, ...fields });
  for (const isMoved of [true, false]) {
    const model = await openModel(t);
    const receiptLine = user(200, [{ type: "tool_result", tool_use_id: "c", content: "Launched" }], {
      toolUseResult: { status: "async_launched", agentId: AGENT },
    });
    model.feed(200, [user(0, "Index", { entrypoint: "cli" }), receiptLine], "s.jsonl");
    model.feed(250, user(250, "Index", { agentId: AGENT }), "agent.jsonl");
    model.feed(5000, live(5000, "cost-state", { startTime: T0, totalDuration: 5000 }), "s.jsonl");
    model.feed(5010, user(5010, "[Request interrupted by user]", { agentId: AGENT }), "agent.jsonl");
    model.at(7000);
    assertHas(model.agent(AGENT), { status: "running" });
    if (isMoved) model.feed(7000, live(7000, "continued-in", { continuedInSessionId: "next" }), "s.jsonl");
    model.at(20_000);
    assertHas(model.agent(AGENT), { status: isMoved ? "running" : "stopped", attempts: 1 });
    assert.equal(model.fired("subagent:completed").length, isMoved ? 0 : 1);
  }
});

test("an agent with files under two sessions is one row, in any order, and counts once", async (t) => {
  const usage = { input: 1, output: 10, cacheRead: 0, cacheWrite: 0 };
  const sidecar = { agentType: "Explore", toolUseId: "c", requestShape: "background" };
  const [first, next] = [new SessionFiles("s"), new SessionFiles("next")];
  first.main.prompt(0, "Index").reply(100, [toolUse("c", "Agent", {})]);
  const before = first.subagent(AGENT, sidecar).prompt(200, "Index");
  before.reply(300, [toolUse("t", "Bash", {})], { usage });
  next.main.prompt(1000, CLEAR);
  const after = next.subagent(AGENT, { ...sidecar, finished: true });
  after.result(2000, "t", "ok").reply(3000, [{ type: "text", text: "Indexed" }], { usage });
  const branch = new SessionFiles("branch");
  branch.main.prompt(5000, "Where are we?");
  branch.subagent(AGENT, { ...sidecar, finished: true }).lines.push(...before.lines, ...after.lines);

  for (const sessions of orders([first, next, branch])) {
    const model = await openModel(t);
    model.at(HOUR);
    model.files(sessions.flatMap((files) => files.sources()));
    assert.equal(model.subagents().length, 1);
    const expected = { sessionId: "s", status: "completed", resultPreview: "Indexed", toolCount: 1, attempts: 1 };
    assertHas(model.agent(AGENT), { ...expected, tokens: tokens(2, 20) });
  }
});

test("the short ids of older clients do not join agents of different sessions", async (t) => {
  const model = await openModel(t);
  model.feed(0, [start("a12345f"), ...inSession("other", [start("a12345f")])]);
  assert.equal(model.subagents().length, 2);
});

test("an agent that is missing from the next list of background tasks was stopped", async (t) => {
  const model = await openModel(t);
  const listing = (...ids) => turnEnd({ background_tasks: ids.map((id) => ({ id, type: "subagent" })) });
  model.feed(0, [prompt(), start("gone"), start("late"), start("busy"), listing("gone", "late", "busy")]);
  model.feed(5000, listing("busy"));
  model.feed(5100, stop("late", "Done"));
  assertHas(model.agent("gone"), { status: "stopped", inferred: true });
  assert.deepEqual([model.agent("late").status, model.agent("busy").status], ["completed", "running"]);
});

test("an agent that is cut off at its limit is stopped, though its last reply looked final", async (t) => {
  const content = ["NOTE: this agent stopped at its 2-turn limit.", "Four"].map((text) => ({ type: "text", text }));
  const model = await read(t, (main, files) => {
    main.prompt(0, "Count").reply(100, [toolUse("c", "Agent", {})]);
    main.result(1000, "c", "Four", { details: { status: "completed", agentId: "a", content } });
    files.subagent("a", { agentType: "Explore", finished: true }).prompt(200, "Count").answer(900, "Four");
  });
  assert.equal(model.state("a"), "stopped: limit-reached");
});

test("a report that was handed back is the result", async (t) => {
  const model = await read(t, (main, files) => {
    files
      .subagent("a", { agentType: "Explore" })
      .prompt(0, "Count")
      .reply(100, [toolUse("t", "SubagentHandback", { message: "Four boxes" })])
      .result(200, "t", "Report delivered")
      .answer(300, "I have reported.");
  });
  assertHas(model.agent("a"), { status: "completed", resultPreview: "Four boxes", attempts: 1 });
});

test("a session is named by what the person asked for", async (t) => {
  const opened = "<ide_opened_file>The user opened /home/dev/cart.js</ide_opened_file>";
  for (const [texts, name] of [
    [[`${opened}\nFix the cart`], "Fix the cart"],
    [["<system-reminder>Be brief</system-reminder>", "Fix the cart"], "Fix the cart"],
    [[CLEAR, "Fix the cart"], "Fix the cart"],
    [[SKILL], "/review 42"],
    [[CLEAR], "/clear"],
  ]) {
    const model = await read(t, (main) => texts.forEach((text, index) => main.prompt(index, text)));
    assert.deepEqual([model.session().name, model.agent("s").name], [name, name]);
  }
  const model = await openModel(t);
  model.feed(0, prompt(`${opened}\nFix the cart`));
  assert.equal(model.session().name, "Fix the cart");
});

test("hooks are read only as their own producer's", async (t) => {
  const model = await openModel(t);
  const hooks = (id, path, more) => inSession(id, [{ ...prompt(), transcript_path: path, ...more }]);
  model.feed(0, hooks("claude", "/h/.claude/projects/shop/claude.jsonl"), "one");
  model.feed(0, hooks("codex", "/h/.codex/sessions/rollout-1-codex.jsonl", { turn_id: "1" }), "two");
  model.file("three", hooks("droid", "/h/.factory/sessions/shop/droid.jsonl"));
  const producers = Object.fromEntries(model.swarm.getSnapshot().sessions.map(({ id, producer }) => [id, producer]));
  assert.deepEqual(producers, { claude: "claude-code", codex: "codex" });
  assert.deepEqual(model.problems(), ["unrecognised-source"]);
});

test("saved hooks with no times do not reopen a session that its transcript closes", async (t) => {
  const model = await read(t, (main) => {
    main.prompt(0, "Index").answer(100, "Done").add(200, { type: "cost-state" });
  });
  assertHas(model.agent("s"), { status: "completed" });
  model.file("hooks.jsonl", [hook("SessionStart", { source: "startup" }), hook("SessionEnd")]);
  assertHas(model.agent("s"), { status: "completed" });
});
