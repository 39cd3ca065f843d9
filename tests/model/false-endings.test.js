// Signs that would end the wrong agent, end one too soon, or end it in the wrong way.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MINUTE, T0, assertHas, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import * as records from "./records.js";

const { answer, post, postFailure, pre, prompt, receipt, spawn, start, stop, streamed, streamedReply } = records;

const completions = (model) =>
  model.fired("subagent:completed").map(({ agent }) => [agent.status, agent.resultPreview]);

test("a spawning call that fails does not fail the agent of the call beside it", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("refused", {}), spawn("real", {}), start("a")]);
  model.feed(20, postFailure("refused", "Agent", undefined, { error: "Cannot make a worktree" }));
  assert.equal(model.agent("a").status, "running");
  model.feed(900, [stop("a", "Done"), answer("real", "a", "Done")]);
  model.at(9000);
  assert.deepEqual(completions(model), [["completed", "Done"]]);
});

test("a call that failed is not taken for its quick repetition", async (t) => {
  const model = await openModel(t);
  const session = new SessionFiles("s");
  session.main
    .reply(1000, [toolUse("c", "Task", { prompt: "Dig" })])
    .result(1100, "c", "Agent type not found", { isError: true })
    .reply(1500, [toolUse("d", "Task", { prompt: "Dig" })]);
  session.subagent("a", { agentType: "Explore" }).prompt(1600, "Dig");
  model.at(2000);
  model.files(session.sources());
  assertHas(model.agent("a"), { status: "running", spawnToolUseId: "d" });
});

test("of twins whose calls both started one, the failed call still fails its own", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c", {}), spawn("d", {}), start("a"), start("b")]);
  model.feed(20, postFailure("c", "Agent", undefined, { error: "Overloaded" }));
  assert.deepEqual([model.agent("a").status, model.agent("b").status], ["failed", "running"]);
});

test("an agent that the user interrupts is announced as stopped from the stream too", async (t) => {
  const model = await openModel(t);
  const task = { task_id: "a", tool_use_id: "c", task_type: "local_agent" };
  const content = [{ type: "tool_result", tool_use_id: "c", is_error: true, content: "The user doesn't want to" }];
  const meta = [{ id: "c", non_execution_kind: "user-rejected", call_ended: "stopped_during_run" }];
  model.feed(0, [
    streamedReply("1", toolUse("c", "Agent", {})),
    streamed("system", { subtype: "task_started", ...task }),
  ]);
  model.feed(1000, streamed("user", { uuid: "2", message: { content }, tool_result_meta: meta }));
  model.at(9000);
  assert.deepEqual([completions(model), model.agent("s").failedToolCount], [[["stopped", null]], 0]);
});

test("an agent that a stop hook sends straight back is running", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a")]);
  model.feed(1000, stop("a", "Draft"));
  model.feed(2500, pre("t", "Bash", "a"));
  model.at(20_000);
  assert.equal(model.state("a"), "running: tool-running");
  model.feed(30_000, [post("t", "Bash", "a"), stop("a", "Final")]);
  model.at(40_000);
  assert.deepEqual([completions(model), model.agent("a").endedAt], [[["completed", "Final"]], T0 + 30_000]);
});

test("what is stopped takes its open members and foreground children with it", async (t) => {
  const model = await openModel(t);
  const launched = { tool_response: { status: "async_launched", taskId: "w1", runId: "wf_1" } };
  model.feed(0, [spawn("c", {}), start("a"), receipt("c", "a"), spawn("d", {}, "a"), start("b")]);
  model.feed(10, [pre("w", "Workflow"), post("w", "Workflow", undefined, launched), start("m", "workflow-subagent")]);
  model.feed(
    1000,
    ["a", "w1"].map((id) => post(`x${id}`, "TaskStop", undefined, { tool_response: { task_id: id } })),
  );
  model.at(9000);
  assert.deepEqual([model.agent("m").status, model.agent("b").status], ["stopped", "stopped"]);
});

test("live work after a sidecar said finished reopens the agent", async (t) => {
  const model = await openModel(t);
  const file = new SessionFiles("s").subagent("a", {}).prompt(0, "Dig").answer(1000, "Waiting for the build");
  const flush = (at) =>
    model.feed(
      at,
      file.lines.splice(0).map((line) => JSON.parse(line)),
      "s/subagents/agent-a.jsonl",
    );
  flush(1000);
  model.feed(1050, { agentType: "Explore", finished: true }, "s/subagents/agent-a.meta.json");
  file.reply(MINUTE, [toolUse("t", "Read", {})]);
  flush(MINUTE);
  assert.equal(model.state("a"), "running: tool-running");
});

test("a sidecar's finished does not show a failing agent as completed", async (t) => {
  const model = await openModel(t);
  const file = new SessionFiles("s").subagent("a", {}).prompt(0, "Dig");
  model.feed(0, JSON.parse(file.lines[0]), "s/subagents/agent-a.jsonl");
  model.feed(1000, { agentType: "Explore", finished: true }, "s/subagents/agent-a.meta.json");
  assert.notEqual(model.agent("a").status, "completed");
});
