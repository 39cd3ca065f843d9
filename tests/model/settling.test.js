// The wait for a retry between an agent's end and its announcement.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hookContext } from "swarmlens";
import { HOUR, T0, assertHas, openModel, tokens } from "../support/model.js";
import { begin, dated, failure, finish, post, start, stop, usage } from "./records.js";

const results = (model) => model.fired("subagent:completed").map(({ agent }) => agent.resultPreview ?? agent.error);
const resultsAt = (model, time) => (model.at(time), results(model));

test("an end shows at once, and is announced when it has settled", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.feed(1000, stop("a", "Done"));
  assert.deepEqual(resultsAt(model, 3999), []);
  assertHas(model.agent("a"), { status: "completed", settled: false, endedAt: T0 + 1000 });
  assert.deepEqual(resultsAt(model, 4000), ["Done"]);
  assert.equal(model.agent("a").settled, true);
  assert.deepEqual(model.fired("subagent:completed")[0].agent, model.agent("a"));
  assert.deepEqual(resultsAt(model, HOUR), ["Done"]);
});

test("a retry is announced once, with its own result, all the tokens and the whole duration", async (t) => {
  const model = await openModel(t);
  model.feed(0, [start("a"), usage("a", "m", { input: 1, output: 10 })]);
  model.feed(2000, stop("a", "First"));
  model.feed(3000, [start("a"), usage("a", "m", { input: 2, output: 20 })]);
  assertHas(model.agent("a"), { status: "running", attempts: 2, startedAt: T0, endedAt: null, resultPreview: null });
  model.feed(9000, stop("a", "Second"));
  assert.deepEqual(resultsAt(model, 11_999), []);
  assert.deepEqual(resultsAt(model, 12_000), ["Second"]);
  const [completed] = model.fired("subagent:completed");
  assertHas(completed.agent, { attempts: 2, runs: 1, startedAt: T0, tokens: tokens(3, 30) });
  assert.equal(hookContext(completed).duration_ms, 9000);
  assert.deepEqual([resultsAt(model, HOUR), model.fired("subagent:spawned").length], [["Second"], 1]);
});

test("five rapid ends give one announcement, after the last", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  for (let end = 1; end <= 5; end++) model.feed(end * 1000, stop("a", `End ${end}`));
  assert.deepEqual(resultsAt(model, 7999), []);
  assert.deepEqual(resultsAt(model, 8000), ["End 5"]);
});

test("five rapid attempts give one announcement, even within one millisecond", async (t) => {
  const model = await openModel(t);
  for (let attempt = 1; attempt <= 5; attempt++) model.feed(0, [start("a"), stop("a", `Attempt ${attempt}`)]);
  assert.deepEqual([resultsAt(model, HOUR), model.agent("a").attempts], [["Attempt 5"], 5]);
});

test("the window counts from the end's arrival, not from its stated time", async (t) => {
  const model = await openModel(t, { settleMs: 100 });
  model.feed(HOUR, [dated(0, start("a")), dated(10, stop("a", "Done"))]);
  assert.deepEqual([resultsAt(model, HOUR + 99), resultsAt(model, HOUR + 100)], [[], ["Done"]]);
});

test("a live end is announced even if history tells of it while it settles", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.feed(1000, stop("a", "Done"));
  model.file("recorded.jsonl", [dated(990, stop("a", "Done"))]);
  assert.deepEqual(resultsAt(model, HOUR), ["Done"]);
});

test("an old stop is not announced when history brings its agent", async (t) => {
  const model = await openModel(t);
  model.feed(1000, stop("a", "Done"));
  model.at(HOUR);
  model.file("recorded.jsonl", [dated(0, start("a"))]);
  assert.deepEqual([resultsAt(model, 2 * HOUR), model.agent("a").settled], [[], true]);
});

test("a continuation inside the window is a new run, and the earlier run is still announced", async (t) => {
  const model = await openModel(t);
  model.feed(0, begin("a"));
  model.feed(1000, finish("a", { result: "First" }));
  model.feed(1500, begin("a", { continuation: true }));
  assert.deepEqual(resultsAt(model, 9000), ["First"]);
  assertHas(model.fired("subagent:completed")[0].agent, { status: "completed", endedAt: T0 + 1000, runs: 1 });
  model.feed(9000, finish("a", { result: "Second" }));
  assert.deepEqual(resultsAt(model, HOUR), ["First", "Second"]);
  assertHas(model.agent("a"), { runs: 2, attempts: 1 });
});

test("a start that turns out to be a continuation does not swallow the earlier run", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.feed(1000, stop("a", "First"));
  model.feed(1500, start("a"));
  model.feed(1510, post("m", "SendMessage", undefined, { tool_response: { resumedAgentId: "a" } }));
  model.feed(9000, stop("a", "Second"));
  assert.deepEqual(resultsAt(model, HOUR), ["First", "Second"]);
});

test("an error settles and is announced at once", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.feed(1000, failure("a"));
  assertHas(model.agent("a"), { status: "failed", settled: true });
  assert.equal(model.fired("subagent:completed")[0].success, false);
  assert.deepEqual(resultsAt(model, HOUR), ["Overloaded"]);
});

test("an error cancels a pending end", async (t) => {
  const model = await openModel(t);
  model.feed(0, start("a"));
  model.feed(1000, stop("a", "Done"));
  model.feed(1500, failure("a"));
  assert.deepEqual([results(model), resultsAt(model, HOUR)], [["Overloaded"], ["Overloaded"]]);
});

test("errorHoldMs lets an error be retried", async (t) => {
  const model = await openModel(t, { errorHoldMs: 15_000 });
  model.feed(0, [start("retried"), start("failed")]);
  model.feed(1000, [failure("retried"), failure("failed")]);
  assertHas(model.agent("failed"), { status: "failed", settled: false });
  model.feed(15_000, start("retried"));
  assertHas(model.agent("retried"), { status: "running", error: null, attempts: 2 });
  assert.deepEqual([resultsAt(model, 15_999), resultsAt(model, 16_000)], [[], ["Overloaded"]]);
  model.feed(20_000, stop("retried", "Done"));
  assert.deepEqual(resultsAt(model, HOUR), ["Overloaded", "Done"]);
});

test("a stopped agent is announced as unsuccessful", async (t) => {
  const model = await openModel(t);
  model.feed(0, [begin("a"), finish("a", { status: "stopped" })]);
  model.at(HOUR);
  assertHas(model.fired("subagent:completed")[0], { success: false });
});
