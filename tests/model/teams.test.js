// Agents whose turn can end while they go on: teammates, and those that wait for their own background work.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, assertHas, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import { hook, notification, orders, post, prompt, receipt, spawn, start, stop, turnEnd } from "./records.js";

const ANA = "aana-0123456789abcdef";
const SHUTDOWN = { to: "team-lead", message: { type: "shutdown_response", approve: true } };
const mail = (text) => `<teammate-message teammate_id="team-lead">\n${text}\n</teammate-message>`;
const completions = (model) => model.fired("subagent:completed").map(({ agent }) => agent.resultPreview);

function lead(details) {
  const files = new SessionFiles("s");
  files.main
    .prompt(0, "Take stock")
    .reply(100, [toolUse("c", "Agent", { name: "ana", description: "Count boxes", prompt: "Count" })])
    .result(200, "c", "Spawned", { details: { status: "teammate_spawned", name: "ana", ...details } })
    .answer(300, "Started");
  return files;
}

test("an agent whose own command runs is waiting, needs nobody, and is announced only at its real end", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c", {}), receipt("c", "a"), start("a"), turnEnd()]);
  model.feed(1000, post("t", "Bash", "a", { tool_response: { backgroundTaskId: "b1" } }));
  model.feed(2000, { ...stop("a", "It runs"), background_tasks: [{ id: "b1", type: "shell" }] });
  model.feed(3000, turnEnd({ background_tasks: [{ id: "b1", type: "shell" }] }));
  model.at(HOUR);
  assertHas(model.agent("a"), { status: "waiting", attention: null, endedAt: null });
  model.feed(HOUR, start("a"));
  assert.equal(model.agent("a").status, "running");
  model.feed(HOUR + 1000, { ...stop("a", "It passed"), background_tasks: [] });
  model.at(2 * HOUR);
  assertHas(model.agent("a"), { status: "completed", attempts: 1, runs: 1 });
  assert.deepEqual(completions(model), ["It passed"]);
});

test("its own file tells the same", async (t) => {
  const files = new SessionFiles("s");
  const transcript = files.subagent("a", { agentType: "Explore", requestShape: "background", finished: true });
  transcript
    .prompt(0, "Test")
    .reply(100, [toolUse("t", "Bash", { command: "test", run_in_background: true })])
    .result(200, "t", "Command running in background with ID: b1.")
    .answer(300, "It runs");
  const read = async () => {
    const model = await openModel(t);
    model.at(10_000);
    model.files(files.sources());
    return model.agent("a");
  };
  assertHas(await read(), { status: "waiting", attention: null });
  const message = { content: notification("b1", "completed") };
  transcript.add(5000, { type: "user", message, isMeta: true, origin: { kind: "task-notification" } });
  assertHas(await read(), { status: "running" });
  transcript.answer(6000, "It passed");
  assertHas(await read(), { status: "completed", resultPreview: "It passed", attempts: 1, runs: 1 });
});

test("an agent whose parent is told that it waits has not ended, whatever it waits for", async (t) => {
  const model = await openModel(t);
  const summary = 'Agent "Plan" is waiting on its own background work';
  const waits = prompt(notification("a", "completed").replace("Task completed", summary));
  model.feed(0, [prompt(), spawn("c", {}), receipt("c", "a"), start("a"), turnEnd()]);
  for (const at of [10_000, 30_000]) {
    model.feed(at, stop("a", "My scout is at work"));
    model.feed(at + 500, { agentType: "Explore", finished: true }, "shop/s/subagents/agent-a.meta.json");
    model.feed(at + 800, waits);
    model.at(at + 9000);
    assert.equal(model.state("a"), "waiting: yielded");
    model.feed(at + 10_000, start("a"));
    assert.equal(model.agent("a").status, "running");
  }
  model.feed(50_000, stop("a", "Planned"));
  model.at(HOUR);
  assertHas(model.agent("a"), { status: "completed", attempts: 1, runs: 1 });
  assert.deepEqual(completions(model), ["Planned"]);
});

test("a parent that has its result does not wait for what it left running", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c", {}), start("a")]);
  model.feed(1000, post("t", "Bash", "a", { tool_response: { backgroundTaskId: "b1" } }));
  model.feed(2000, { ...stop("a", "Serving"), background_tasks: [{ id: "b1", type: "shell" }] });
  model.feed(2100, post("c", "Agent", undefined, { tool_response: { status: "completed", agentId: "a" } }));
  assertHas(model.agent("a"), { status: "completed", resultPreview: "Serving" });
});

test("from hooks, a teammate is idle between its turns and completed when it shuts down", async (t) => {
  const model = await openModel(t);
  const spawned = { tool_response: { status: "teammate_spawned", agentId: ANA, name: "ana" } };
  model.feed(0, [prompt(), spawn("c", {}), post("c", "Agent", undefined, spawned), start(ANA, "ana"), turnEnd()]);
  assertHas(model.agent(ANA), { status: "running", background: true });
  model.feed(1000, [stop(ANA, "Four"), hook("TeammateIdle", { agent_id: ANA })]);
  model.at(5 * HOUR);
  assertHas(model.agent(ANA), { status: "idle", attention: null, endedAt: null });
  assert.deepEqual(completions(model), []);
  model.feed(5 * HOUR, start(ANA, "ana"));
  assert.equal(model.agent(ANA).status, "running");
  model.feed(5 * HOUR + 1000, [post("t", "SendMessage", ANA, { tool_input: SHUTDOWN }), stop(ANA)]);
  model.at(6 * HOUR);
  assertHas(model.agent(ANA), { status: "completed", attempts: 1 });
  assert.equal(completions(model).length, 1);
});

test("from files, a teammate is the same", async (t) => {
  const files = lead({ agentId: ANA });
  const transcript = files.subagent(ANA, { agentType: "ana", taskKind: "in_process_teammate" });
  const read = async () => {
    const model = await openModel(t);
    model.at(10_000);
    model.files(files.sources());
    return model.agent(ANA);
  };
  transcript.prompt(250, mail("Count"));
  assertHas(await read(), { status: "running", name: "Count boxes", taskPreview: "Count", background: true });
  transcript.answer(1000, "Four");
  assertHas(await read(), { status: "idle" });
  transcript.prompt(2000, mail("Stop")).reply(3000, [toolUse("t", "SendMessage", SHUTDOWN)]);
  assertHas(await read(), { status: "completed", attempts: 1 });
});

test("a teammate in a pane of its own is its lead's child, whichever file comes first", async (t) => {
  const pane = new SessionFiles("pane");
  const team = { teamName: "shop", agentName: "ana" };
  pane.main.add(400, { type: "user", message: { content: mail("Count") }, ...team });
  pane.main
    .reply(500, [toolUse("t", "Read", {})])
    .result(600, "t", "ok")
    .answer(700, "Four");
  for (const sources of orders([...lead({ agent_id: "ana@shop", is_splitpane: true }).sources(), ...pane.sources()])) {
    const model = await openModel(t);
    model.at(10_000);
    model.files(sources);
    assert.equal(model.swarm.getSnapshot().sessions.length, 1);
    const [teammate, ...others] = model.subagents();
    assertHas(teammate, { parentId: model.agent("s").id, name: "Count boxes", status: "idle", toolCount: 1 });
    assert.deepEqual(others, []);
  }
});
