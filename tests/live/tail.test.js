import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { writeSources } from "../support/transcript.js";
import { Command, runCommand } from "./support/command.js";
import { put, tempFolder } from "./support/files.js";
import { SESSION, hook, lines, runSources, startAgent } from "./support/run.js";

const printed = (stdout) =>
  stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test("prints a line as a subagent starts and completes, and none for history", async (t) => {
  const folder = tempFolder(t);
  writeSources(folder, runSources());
  const command = new Command(t, ["tail", path.join(folder, "projects")]);
  await command.when(() => command.stderr.includes("Following"));

  const finish = startAgent(path.join(folder, "projects"), "a1", "Count the orders");
  await command.when(() => printed(command.stdout).length === 1);
  finish();
  assert.deepEqual(
    printed(command.stdout).map(({ event, parent_session_id: id }) => [event, id]),
    [["SubagentStarted", SESSION]],
  );
  await command.when(() => printed(command.stdout).length === 2);
  const { duration_ms: duration, ...completed } = printed(command.stdout)[1];
  assert.deepEqual(completed, {
    event: "SubagentCompleted",
    parent_session_id: SESSION,
    subagent_name: "Count the orders",
    result_preview: "Finished: Count the orders.",
    success: true,
  });
  assert.ok(duration >= 0);
  assert.equal(await command.stop(), 0);
  assert.equal(printed(command.stdout).length, 2);
});

test("a start has its task when the transcript comes after the sidecar", async (t) => {
  const folder = tempFolder(t);
  const command = new Command(t, ["tail", folder]);
  await command.when(() => command.stderr.includes("Following"));
  const sidecar = { agentType: "Explore", description: "Count the orders", requestShape: "background" };
  put(folder, `-home-dev-shop/${SESSION}/subagents/agent-a1.meta.json`, JSON.stringify(sidecar));
  // Once a later agent has been printed, the first is known by its sidecar alone.
  startAgent(folder, "a2", "Count the refunds");
  await command.when(() => command.stdout.includes("Count the refunds"));
  startAgent(folder, "a1", "Count the orders");
  await command.when(() => printed(command.stdout).length === 2);
  assert.deepEqual(
    printed(command.stdout).map((line) => line.task_preview),
    ["Count the refunds.", "Count the orders."],
  );
});

test("ends with standard input, after announcing the ends that were waiting for a retry", async (t) => {
  const input = lines(hook("SubagentStart", "a1"), hook("SubagentStart", "b1", "other"), hook("SubagentStop", "a1"));
  const { code, stdout, stderr } = await runCommand(t, ["tail", "-", "--session", SESSION], { input });
  assert.deepEqual([code, stderr], [0, ""]);
  assert.deepEqual(
    printed(stdout).map(({ event }) => event),
    ["SubagentStarted", "SubagentCompleted"],
  );
});

test("--prices adds the cost to each completion", async (t) => {
  const prices = put(tempFolder(t), "prices.json", '{ "ours": { "input": 2, "output": 0 } }');
  const event = (type, fields) => ({ swarmlensEvent: 1, sessionId: "s", agentId: "a", type, ...fields });
  const used = event("usage", { model: "ours", tokens: { input: 1e6, output: 0 } });
  const input = lines(event("agent.start"), used, event("agent.end"));
  const { stdout } = await runCommand(t, ["tail", "-", "--prices", prices], { input });
  assert.deepEqual(printed(stdout).at(-1).cost, { usd: 2, partial: false });
});

test("--status prints each change, with its time, ids and attention", async (t) => {
  const command = new Command(t, ["tail", "-", "--status", "--session", SESSION]);
  const changes = () =>
    printed(command.stdout).filter((line) => line.event === "StatusChanged" && line.agent_id === "a1");
  const call = { tool_name: "Bash", tool_input: { command: "ls" }, tool_use_id: "t1" };
  const before = Date.now();
  for (const [index, records] of [
    [hook("SubagentStart", "a1"), hook("SubagentStart", "a1", "other"), { ...hook("PreToolUse", "a1"), ...call }],
    [{ ...hook("PermissionRequest", "a1"), ...call }],
    [{ ...hook("PostToolUse", "a1"), ...call }],
    [hook("SubagentStop", "a1")],
  ].entries()) {
    command.process.stdin.write(lines(...records));
    await command.when(() => changes().length > index);
  }
  assert.deepEqual(
    changes().map(({ from, to, attention }) => [from, to, attention && `${attention.kind} ${attention.toolUseId}`]),
    [
      [null, "running", null],
      ["running", "waiting", "permission t1"],
      ["waiting", "running", null],
      ["running", "completed", null],
    ],
  );
  for (const { time, session_id: id } of changes()) assert.ok(id === SESSION && Date.parse(time) >= before);
});

test("input that it does not recognise is an error", async (t) => {
  const { code, stdout, stderr } = await runCommand(t, ["tail", "-"], { input: lines({ some: "other JSON" }) });
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /^swarmlens: stdin/);
});
