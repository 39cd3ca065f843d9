// Where an agent's time went. Times here are in seconds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import { hook, notification, post, pre, prompt, start } from "./records.js";

const seconds = (time) => (time === null ? null : (time - T0) / 1000);

function timingOf({ swarm, agent }, id) {
  const { modelMs, toolsMs, childrenMs, waitingMs, idleMs, waits, criticalPath } = swarm.timing(agent(id).id);
  return {
    parts: [modelMs, toolsMs, childrenMs, waitingMs, idleMs].map((ms) => ms / 1000),
    waits: waits.map((wait) => [wait.kind, seconds(wait.start), seconds(wait.end)]),
    path: criticalPath.map(
      (step) => `${swarm.agent(step.agentRef).agentId} ${seconds(step.start)}-${seconds(step.end)}`,
    ),
  };
}

const spawn = (id) => toolUse(`call-${id}`, "Agent", { prompt: id });
const child = (files, id, at) => files.subagent(id, { toolUseId: `call-${id}` }).prompt(at, id);
const returns = (parent, at, id, status = "completed") =>
  parent.result(at, `call-${id}`, "Done", { details: { status, agentId: id } });

async function modelOf(t, files) {
  const model = await openModel(t);
  model.at(HOUR);
  model.files(files.sources());
  return model;
}

test("the path goes through the slower of two children, and through its child", async (t) => {
  const files = new SessionFiles("s");
  const { main } = files;
  main.prompt(0, "Go").reply(10_000, [toolUse("x", "Bash", {}), toolUse("y", "Bash", {})]);
  main
    .result(14_000, "x", "ok")
    .result(15_000, "y", "ok")
    .reply(20_000, [spawn("quick"), spawn("slow")]);
  child(files, "quick", 20_000).answer(50_000, "Done");
  const slow = child(files, "slow", 21_000).reply(30_000, [spawn("deep")]);
  child(files, "deep", 30_000).answer(70_000, "Done");
  returns(slow, 70_000, "deep").answer(80_000, "Done");
  returns(returns(main, 50_000, "quick"), 80_000, "slow").answer(90_000, "Done");
  main.prompt(190_000, "Thanks").answer(200_000, "Bye");
  const model = await modelOf(t, files);
  assert.deepEqual(timingOf(model, "s"), {
    parts: [35, 5, 60, 100, 0],
    waits: [["prompt", 90, 190]],
    path: ["s 0-21", "slow 21-30", "deep 30-70", "slow 70-80", "s 80-200"],
  });
  assert.deepEqual(timingOf(model, "slow").parts, [19, 0, 40, 0, 0]);
});

test("a background child is on the path only if its parent had to wait for it", async (t) => {
  const files = new SessionFiles("s");
  const main = files.main.prompt(0, "Go").reply(10_000, [spawn("early"), spawn("late")]);
  returns(returns(main, 10_000, "early", "async_launched"), 10_000, "late", "async_launched");
  child(files, "early", 10_000).answer(20_000, "Done");
  child(files, "late", 10_000).answer(100_000, "Done");
  main.answer(40_000, "Waiting").prompt(100_000, notification("late", "completed")).answer(110_000, "Done");
  const expected = { parts: [50, 0, 60, 0, 0], waits: [], path: ["s 0-10", "late 10-100", "s 100-110"] };
  assert.deepEqual(timingOf(await modelOf(t, files), "s"), expected);
});

test("a wait for a person is open while it lasts, and ends with its call", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a")]);
  model.feed(5000, pre("c", "Bash", "a"));
  model.feed(6000, hook("PermissionRequest", { agent_id: "a", tool_name: "Bash", tool_input: { file_path: "c.js" } }));
  model.at(36_000);
  assert.deepEqual(timingOf(model, "a"), {
    parts: [5, 1, 0, 30, 0],
    waits: [["permission", 6, null]],
    path: ["a 0-36"],
  });
  model.feed(46_000, post("c", "Bash", "a"));
  model.at(50_000);
  assert.deepEqual(timingOf(model, "a"), { parts: [9, 1, 0, 40, 0], waits: [["permission", 6, 46]], path: ["a 0-50"] });
});

test("an unknown agent and one with no times have no timing", async (t) => {
  const { swarm, file } = await openModel(t);
  file("hooks", [start("a")]);
  assert.deepEqual([swarm.timing("nobody"), swarm.timing("a")], [undefined, undefined]);
});
