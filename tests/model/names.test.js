import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, drained, openModel } from "../support/model.js";
import { begin, finish } from "./records.js";

const SIDECAR = "p/s/subagents/agent-a.meta.json";
const described = { agentType: "Explore", description: "From the producer" };

/** A namer whose answers the test gives. */
function heldNamer() {
  const requests = [];
  const namer = (request) => new Promise((resolve) => requests.push({ ...request, resolve }));
  return { namer, requests, asked: () => requests.map(({ agent }) => agent.agentId) };
}

const oldAgents = (count) =>
  Array.from({ length: count }, (_, index) => begin(`old${index}`, { at: T0 - HOUR + index, task: "Dig" }));

test("a name comes from rename, the producer, the namer or the task, in that order", async (t) => {
  const model = await openModel(t, { namer: async ({ task }) => `Named for ${task.length} characters` });
  const name = () => model.agent("a").name;
  model.feed(0, begin("a", { task: "\nFind the bug\nin the cart" }));
  assert.equal(name(), "Find the bug");
  model.at(3000);
  await drained();
  assert.equal(name(), "Named for 25 characters");
  model.feed(4000, described, SIDECAR);
  assert.equal(name(), "From the producer");
  assert.equal(model.swarm.rename(model.agent("a").id, "Mine"), true);
  model.feed(5000, { ...described, description: "Changed" }, SIDECAR);
  assert.equal(name(), "Mine");
  assert.deepEqual(
    model.fired("subagent:named").map(({ agent }) => agent.name),
    ["Named for 25 characters", "From the producer", "Mine"],
  );
  model.swarm.rename("a", "");
  assert.equal(name(), "Changed");
});

test("a generated name that comes late does not replace a description", async (t) => {
  const { namer, requests } = heldNamer();
  const model = await openModel(t, { namer });
  model.feed(0, begin("a"));
  model.feed(3000, described, SIDECAR);
  requests[0].resolve("Generated");
  await drained();
  assert.equal(model.agent("a").name, "From the producer");
});

test("the namer is asked once, after the grace, and not if a description comes in it", async (t) => {
  const { namer, requests, asked } = heldNamer();
  const model = await openModel(t, { namer });
  model.feed(0, [begin("a"), begin("b")]);
  model.feed(2999, described, SIDECAR);
  assert.deepEqual(asked(), []);
  model.at(3000);
  assert.deepEqual(asked(), ["b"]);
  requests[0].resolve(null);
  model.feed(4000, [finish("b"), begin("b")]);
  model.at(HOUR);
  assert.deepEqual([await model.swarm.nameBacklog(), asked()], [0, ["b"]]);
});

test("a workflow is asked about once, and its members are not", async (t) => {
  const namer = t.mock.fn(({ dispatch }) => `A ${dispatch.kind}`);
  const model = await openModel(t, { namer });
  for (const time of [0, 1000, 9000]) model.feed(time, begin(`a${time}`, { workflow: { id: "wf" } }));
  model.at(HOUR);
  await drained();
  assert.deepEqual([namer.mock.callCount(), model.workflows()[0].name], [1, "A workflow"]);
});

test("the backlog is named newest first, twenty by default, and never twice", async (t) => {
  const namer = t.mock.fn(async ({ agent }) => agent.agentId.toUpperCase());
  const model = await openModel(t, { namer });
  model.file("old.jsonl", [...oldAgents(25), begin("described", { at: T0, name: "Search" })]);
  const counts = await Promise.all([model.swarm.nameBacklog(2), model.swarm.nameBacklog()]);
  assert.deepEqual([...counts, await model.swarm.nameBacklog(), await model.swarm.nameBacklog()], [2, 20, 3, 0]);
  assert.deepEqual(
    namer.mock.calls.map(({ arguments: [{ agent }] }) => agent.agentId),
    oldAgents(25)
      .map(({ agentId }) => agentId)
      .toReversed(),
  );
  assert.equal(model.agent("old0").name, "OLD0");
});

test("the backlog goes a few at a time, and behind live requests", async (t) => {
  const { namer, requests, asked } = heldNamer();
  const model = await openModel(t, { namer });
  model.file("old.jsonl", oldAgents(5));
  void model.swarm.nameBacklog();
  model.feed(0, begin("live"));
  model.at(3000);
  for (const { resolve } of requests.slice(0, 3)) resolve("Named");
  await drained();
  assert.deepEqual(asked(), ["old4", "old3", "old2", "live"]);
  requests[3].resolve("Named");
  await drained();
  assert.deepEqual(asked().slice(4), ["old1", "old0"]);
});

test("a namer that fails or answers nonsense does no harm", async (t) => {
  const answers = [() => assert.fail("Threw"), async () => assert.fail("Rejected"), () => 7, () => " ", () => "Named"];
  const onError = t.mock.fn();
  const model = await openModel(t, { namer: () => answers.shift()(), onError });
  model.file("old.jsonl", oldAgents(5));
  assert.deepEqual([await model.swarm.nameBacklog(), onError.mock.callCount()], [1, 2]);
  assert.deepEqual(
    model.subagents().map(({ name }) => name),
    ["Named", "Dig", "Dig", "Dig", "Dig"],
  );
});
