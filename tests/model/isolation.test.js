import assert from "node:assert/strict";
import { before, test } from "node:test";
import { filterContext, init, validateResult } from "swarmlens";
import { HOUR, assertHas, drained, openModel } from "../support/model.js";
import { answer, begin, event, failure, finish, post, pre, prompt, say, spawn, start, stop } from "./records.js";

before(init);

const parent = () => ({
  summary: "Fix the cart",
  facts: ["The CART is slow", "Tests pass", "Überweisung fails"],
  history: [1, 2, 3, 4].map((step) => ({ step, notes: ["note"] })),
});
const rejectBad = (_agent, result) => (result === "Bad" ? { ok: false, error: "Not good" } : { ok: true });

test("filterContext keeps the facts with any keyword, ignoring case, and the last three history items", () => {
  assert.deepEqual(filterContext(parent(), { task: "Dig", keywords: ["cart", "überWEISUNG"] }), {
    parentSummary: "Fix the cart",
    currentTask: "Dig",
    relevantFacts: ["The CART is slow", "Überweisung fails"],
    recentHistory: parent().history.slice(1),
  });
  for (const keywords of [undefined, []]) {
    assert.deepEqual(filterContext(parent(), { task: "Dig", keywords }).relevantFacts, parent().facts);
  }
  assertHas(filterContext({}, { task: "Dig", keywords: ["x"] }), { relevantFacts: [], recentHistory: [] });
});

test("a filtered context is a deeply frozen copy", () => {
  const original = parent();
  const context = filterContext(original, { task: "Dig" });
  assert.throws(() => (context.parentSummary = ""), TypeError);
  assert.throws(() => context.relevantFacts.pop(), TypeError);
  assert.throws(() => context.recentHistory[0].notes.pop(), TypeError);
  original.history[3].notes.push("later");
  assert.deepEqual(context.recentHistory[2].notes, ["note"]);
});

test("validateResult rejects what is unsuccessful or lacks phases", () => {
  const phaseResults = { discover: {}, define: {} };
  const whole = { ...phaseResults, design: {}, deliver: {} };
  assert.deepEqual(validateResult({ success: true, phaseResults: whole }), { ok: true });
  assert.deepEqual(validateResult({ success: true, is_decomposed: true, phase_results: phaseResults }), { ok: true });
  assert.deepEqual(validateResult({ success: true, phaseResults }, { requiredPhases: ["define"] }), { ok: true });
  assert.deepEqual(validateResult({ success: true }, { requiredPhases: [] }), { ok: true });
  assert.deepEqual(
    [
      { success: false, executionId: "e1", phaseResults: whole },
      { success: true, phaseResults },
      { success: true, isDecomposed: true, phaseResults: { discover: {} } },
    ].map((result) => validateResult(result).error),
    [
      "Child result unsuccessful: e1",
      "Missing required phases: design, deliver",
      "Decomposed result missing phases: define",
    ],
  );
});

test("validateResult judges the names of the phases, whatever they hold", () => {
  const cycle = {};
  cycle.self = cycle;
  const phases = { discover: cycle, define: 1n, design: null, deliver: [cycle] };
  for (const phaseResults of [phases, new Map(Object.entries(phases))]) {
    assert.deepEqual(validateResult({ success: true, phaseResults, tokens: 1n, cycle }), { ok: true });
  }
});

test("validateResult never throws", () => {
  const cycle = { success: true };
  cycle.self = cycle;
  const hostile = new Proxy({}, { ownKeys: () => assert.fail("Threw") });
  for (const result of [undefined, null, 1n, "text", [], Symbol("s"), cycle, hostile, { success: "true" }]) {
    assertHas(validateResult(result), { ok: false });
  }
  assertHas(validateResult({ success: true }, null), { ok: false });
});

test("validate judges the whole result once it has settled, before it is announced", async (t) => {
  const validate = t.mock.fn(() => ({ ok: true }));
  const model = await openModel(t, { validate });
  const result = { text: "x".repeat(5000) };
  model.feed(0, [begin("a"), finish("a", { result: "First" }), begin("a"), finish("a", { result })]);
  model.feed(0, [begin("failed"), finish("failed", { error: "Broke" })]);
  model.at(2999);
  model.news();
  model.at(3000);
  assert.deepEqual(
    validate.mock.calls.map(({ arguments: [agent, given] }) => [agent.agentId, given]),
    [["a", result]],
  );
  assert.deepEqual(model.news(), ["subagent:validated", "subagent:completed"]);
  assertHas(model.agent("a"), { status: "completed", settled: true, validation: { passed: true, message: "" } });
});

const REJECTIONS = {
  "a verdict": () => ({ ok: false, error: "Not good" }),
  "a promised verdict": async () => ({ ok: false, error: "Not good" }),
  "a throw": () => assert.fail("Not good"),
  "a rejected promise": async () => assert.fail("Not good"),
};
for (const [how, validate] of Object.entries(REJECTIONS)) {
  test(`a result rejected by ${how} makes its agent failed`, async (t) => {
    const model = await openModel(t, { validate });
    model.feed(0, [begin("a"), finish("a", { result: "Bad" })]);
    model.at(3000);
    await drained();
    const validation = { passed: false, message: "Not good" };
    assertHas(model.agent("a"), { status: "failed", reason: "rejected", error: "Not good", settled: true, validation });
    model.at(HOUR);
    assert.deepEqual(
      model.fired("subagent:completed").map(({ success, agent }) => [success, agent.status]),
      [[false, "failed"]],
    );
  });
}

test("a result that awaits its verdict is neither announced nor passed on", async (t) => {
  let give;
  const model = await openModel(t, { validate: () => new Promise((resolve) => (give = resolve)) });
  const facts = () => model.swarm.contextFor("s", { task: "Next" }).relevantFacts;
  model.feed(0, [begin("a"), finish("a", { result: "Good" })]);
  model.at(HOUR);
  assert.deepEqual([model.agent("a").settled, facts(), model.fired("subagent:completed")], [false, [], []]);
  give({ ok: true });
  await drained();
  assert.deepEqual([model.agent("a").settled, facts(), model.fired("subagent:completed").length], [true, ["Good"], 1]);
});

const GOING_ON = { "starts again": begin("a"), "simply goes on": say("a", "Trying again") };
for (const [how, record] of Object.entries(GOING_ON)) {
  test(`a rejected agent that ${how} is judged afresh`, async (t) => {
    const model = await openModel(t, { validate: rejectBad });
    model.feed(0, [begin("a"), finish("a", { result: "Bad" })]);
    model.feed(10_000, record);
    assertHas(model.agent("a"), { status: "running", validation: null, error: null });
    model.feed(20_000, finish("a", { result: "Good" }));
    model.at(HOUR);
    assertHas(model.agent("a"), { status: "completed", validation: { passed: true, message: "" } });
  });
}

test("a failed and a rejected child leave their siblings and their parent's context untouched", async (t) => {
  const model = await openModel(t, { validate: rejectBad });
  model.feed(0, [prompt(), pre("t", "Read"), post("t", "Read")]);
  for (const id of ["good", "bad", "broken", "busy"]) model.feed(10, [spawn(`c-${id}`, {}), start(id)]);
  model.feed(20, [stop("good", "The cart is slow"), answer("c-good", "good", "The cart is slow")]);
  model.at(5000);
  const observe = () => [model.swarm.contextFor("s", { task: "Next" }), model.agent("good"), model.agent("busy")];
  const untouched = observe();
  model.feed(6000, [stop("bad", "Bad"), answer("c-bad", "bad", "Bad")]);
  model.feed(6000, [failure("broken"), answer("c-broken", "broken", "Half")]);
  model.at(10_000);
  assert.deepEqual(["bad", "broken"].map(model.state), ["failed: rejected", "failed: error"]);
  assert.deepEqual(observe(), untouched);
  assertHas(model.agent("s"), { status: "running", error: null });
  assertHas(untouched[0], { parentSummary: "Fix the cart", currentTask: "Next", relevantFacts: ["The cart is slow"] });
});

test("contextFor gives the last three entries, and the results of the agent's own children by keyword", async (t) => {
  const model = await openModel(t);
  const child = (id, parentId, result) => [begin(id, { parentId }), finish(id, { result })];
  model.feed(0, [begin("a", { task: "Plan" }), ...["1", "2", "3", "4"].map((text) => say("a", text))]);
  model.feed(10, [child("b", "a", "Cart is slow"), child("c", "a", "Tests pass"), child("d", "b", "cart too")].flat());
  model.feed(20, [...child("e", "a", "Cart is fine"), event("agent.validated", "e", { passed: false })]);
  const context = model.swarm.contextFor("a", { task: "Fix", keywords: ["CART"] });
  assertHas(context, { parentSummary: "Plan", relevantFacts: ["Cart is slow"] });
  assert.deepEqual(
    context.recentHistory.map(({ preview }) => preview),
    ["2", "3", "4"],
  );
  assert.ok(Object.isFrozen(context.recentHistory[0]));
});
