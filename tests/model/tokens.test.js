// Tokens, cost and their roll-ups.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, openModel, tokens } from "../support/model.js";
import { MODEL, SessionFiles, Transcript, USAGE, toolUse } from "../support/transcript.js";
import { answer, begin, fileOf, finish, orders, start, stop, streamed, usage } from "./records.js";

const MILLION = 1_000_000;
const pricing = { big: { input: 10, output: 50 }, small: { input: 1, output: 5 } };
const cost = (usd, partial = false) => ({ usd, partial });

/** A reply as the transcript has it, and as the stream had it before it was over. */
function reply() {
  const transcript = new Transcript("s", "a").prompt(0, "Dig");
  transcript.reply(10, [{ type: "text", text: "Looking" }, toolUse("t", "Read", {})]);
  const { uuid, message } = JSON.parse(transcript.lines[1]);
  const provisional = { ...message, stop_reason: null, usage: { ...message.usage, output_tokens: 1 } };
  const line = streamed("assistant", { agent_id: "a", uuid, message: provisional });
  return [fileOf("p/agent-a.jsonl", transcript), fileOf("stream", { lines: [JSON.stringify(line)] })];
}

test("a message counts once, at its largest, across its lines and its sources", async (t) => {
  for (const sources of orders(reply())) {
    const model = await openModel(t);
    model.files([...sources, ...sources]);
    assertHas(model.agent("a"), { tokens: { ...USAGE, exact: true }, model: MODEL, eventCount: 3 });
  }
});

test("provisional counts are marked, up to the session", async (t) => {
  const model = await openModel(t, { pricing: { [MODEL]: pricing.big } });
  model.files([reply()[1]]);
  assert.equal(model.session().cost.partial, true);
  const provisional = { ...USAGE, output: 1, exact: false };
  assert.deepEqual([model.agent("a").tokens, model.session().tokens], [provisional, provisional]);
});

test("a count that is missing is not an exact zero", async (t) => {
  const model = await openModel(t);
  const { lines } = new Transcript("s").reply(0, [{ type: "text", text: "Hi" }], { usage: { ...USAGE, input: null } });
  model.swarm.ingest(lines);
  assertHas(model.session().tokens, { input: 0, exact: false });
});

test("the total that a parent is told is never added, and no counts are null", async (t) => {
  const model = await openModel(t, { pricing });
  model.feed(0, [start("a"), stop("a"), answer("c", "a", "Done")]);
  assertHas(model.agent("a"), { tokens: null, cost: null, tokensByModel: [] });
  assertHas(model.session(), { tokens: null, cost: null });
  model.feed(10, streamed("result", { usage: { input_tokens: 9 }, modelUsage: { big: { inputTokens: 99 } } }));
  assert.equal(model.session().tokens, null);
});

test("a sum that leaves out an agent with no counts says so", async (t) => {
  const model = await openModel(t, { pricing });
  model.feed(0, [usage(undefined, "big", { input: MILLION, output: 0 }), start("a"), stop("a")]);
  assertHas(model.session(), { tokens: { ...tokens(MILLION, 0), exact: false }, cost: cost(10, true) });
});

test("tokens and cost roll up to ancestors, dispatches and the session", async (t) => {
  const model = await openModel(t, { pricing });
  const spend = (agent, name, millions) => usage(agent, name, { input: millions * MILLION, output: MILLION });
  model.feed(0, [spend(undefined, "big", 1), begin("a"), spend("a", "small", 2), spend("a", "big", 3)]);
  model.feed(10, [begin("b", { parentId: "a" }), spend("b", "small", 4), finish("b", { error: "Broke" })]);
  model.feed(20, [begin("m", { workflow: { id: "wf" } }), begin("n", { parentId: "m" }), spend("n", "small", 5)]);
  assert.deepEqual(model.agent("a").tokensByModel, [
    { model: "big", tokens: tokens(3 * MILLION, MILLION), cost: cost(80) },
    { model: "small", tokens: tokens(2 * MILLION, MILLION), cost: cost(7) },
  ]);
  assertHas(model.agent("a"), { tokens: tokens(5 * MILLION, 2 * MILLION), cost: cost(87) });
  assertHas(model.agent("a").rollup, { tokens: tokens(9 * MILLION, 3 * MILLION), cost: cost(96), descendants: 1 });
  assertHas(model.agent("s").rollup, { cost: cost(166), descendants: 4, running: 3, failed: 1 });
  assertHas(model.session(), { tokens: tokens(15 * MILLION, 5 * MILLION), cost: cost(166) });
  assert.deepEqual([model.swarm.getSnapshot().dispatches[0].cost, model.workflows()[0].cost], [cost(96), cost(10)]);
});

test("a roll-up follows an agent that is linked late", async (t) => {
  const model = await openModel(t);
  model.feed(0, [begin("a"), usage("b", "big", { input: 1, output: 2 })]);
  assert.equal(model.agent("a").rollup.tokens, null);
  model.feed(10, begin("b", { parentId: "a" }));
  assert.deepEqual([model.agent("a").rollup.tokens, model.agent("s").rollup.tokens], [tokens(1, 2), tokens(1, 2)]);
});

test("an unknown model costs null, and makes a total partial", async (t) => {
  const model = await openModel(t, { pricing });
  const counts = { input: MILLION, output: 0 };
  model.feed(0, [usage("a", "constructor", counts), usage("b", undefined, counts)]);
  assert.deepEqual([model.agent("a").cost, model.agent("b").cost, model.session().cost], [null, null, null]);
  model.feed(10, usage("a", "small", counts));
  assert.deepEqual([model.agent("a").cost, model.session().cost], [cost(1, true), cost(1, true)]);
});

test("each kind of token has its price, or falls back to the one above it", async (t) => {
  const files = new SessionFiles("s");
  const counts = { input: MILLION, output: MILLION, cacheRead: MILLION, cacheWrite: 3 * MILLION };
  files.main.reply(0, [{ type: "text", text: "Hi" }], { usage: counts });
  files.main.lines[0] = files.main.lines[0].replace('_1h_input_tokens":0', `_1h_input_tokens":${MILLION}`);
  const PRICES = [
    [{ input: 1, output: 10 }, 15],
    [{ input: 1, output: 10, cacheRead: 0, cacheWrite: 100 }, 311],
    [{ input: 1, output: 10, cacheRead: 0.5, cacheWrite: 100, cacheWrite1h: 1000 }, 1211.5],
  ];
  for (const [price, usd] of PRICES) {
    const model = await openModel(t, { pricing: { [MODEL]: price } });
    model.files(files.sources());
    assert.deepEqual(model.session().cost, cost(usd));
  }
});

test("a pricing function is asked once for each model, and its faults are reported", async (t) => {
  const prices = t.mock.fn((name) => (name === "throws" ? assert.fail() : { ...pricing, bad: { input: -1 } }[name]));
  const onError = t.mock.fn();
  const model = await openModel(t, { pricing: prices, onError });
  for (const name of ["big", "throws", "bad", "unknown", "big"]) {
    model.feed(0, usage("a", name, { input: MILLION, output: 0 }));
  }
  assert.deepEqual([model.session().cost, prices.mock.callCount(), onError.mock.callCount()], [cost(20, true), 4, 2]);
});

test("an announced agent has its cost, even when its model is new", async (t) => {
  const model = await openModel(t, { pricing });
  model.feed(0, [begin("a"), usage("a", "big", { input: MILLION, output: 0 }), finish("a", { error: "Broke" })]);
  assert.deepEqual(model.fired("subagent:completed")[0].agent.cost, cost(10));
});
