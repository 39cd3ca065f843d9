// Each reply is priced by itself, a client's own figure fills in for a rate, and a total says when it lacks a part.
import assert from "node:assert/strict";
import { test } from "node:test";
import { estimatePrice } from "swarmlens/prices";
import { createWorkerSwarm } from "swarmlens/worker";
import { HOUR, openModel } from "../support/model.js";
import { SessionFiles, Transcript, toolUse } from "../support/transcript.js";
import { fileOf, orders } from "./records.js";

const TEXT = [{ type: "text", text: "Done" }];
const using = (input, model = "m") => ({ model, usage: { input, output: 0, cacheRead: 0, cacheWrite: 0 } });
const rates = (input, when) => ({ input, output: 0, ...when });
const asFast = (line) => line.replace('"service_tier"', '"speed":"fast","service_tier"');
const stated = (costUSD, inputTokens) =>
  JSON.stringify({ type: "cost-state", sessionId: "s", modelUsage: { m: { costUSD, inputTokens } } });

async function modelOf(t, sources, pricing) {
  const model = await openModel(t, { pricing });
  model.at(1000 * HOUR);
  model.files(sources);
  return model;
}

test("two replies of one model are priced by their own day and size", async (t) => {
  const main = new Transcript("s")
    .reply(0, TEXT, using(1e6))
    .reply(1000, TEXT, using(2e6))
    .reply(24 * HOUR, TEXT, using(1e6));
  const variants = [rates(10, { above: 1e6 }), rates(100, { from: "2026-03-02" })];
  const { agent, swarm } = await modelOf(t, [fileOf("s.jsonl", main)], { m: { ...rates(1), variants } });
  assert.deepEqual(agent("s").cost, { usd: 121, partial: false });
  assert.deepEqual(
    swarm.usage({ groupBy: ["day"], timeZone: "UTC" }).map(({ cost }) => cost.usd),
    [21, 100],
  );
});

test("fast mode has its own rate, or else the client's figure, or else a lower bound", async (t) => {
  const main = new Transcript("s").reply(0, TEXT, using(1e6)).reply(1000, TEXT, using(1e6));
  main.lines[1] = asFast(main.lines[1]);
  const costWith = async (price) => (await modelOf(t, [fileOf("s.jsonl", main)], { m: price })).session().cost;
  assert.deepEqual(await costWith({ ...rates(1), variants: [rates(6, { fast: true })] }), { usd: 7, partial: false });
  assert.deepEqual(await costWith(rates(1)), { usd: 2, partial: true });
  main.lines.push(stated(3, 2e6));
  assert.deepEqual(await costWith(rates(1)), { usd: 3, partial: false, basis: "stated" });
});

test("the built-in table's tiers and limits reach a model in a worker", async (t) => {
  const { source, bytes } = fileOf("s.jsonl", new Transcript("s").reply(0, TEXT, using(1e6, "claude-sonnet-4-5")));
  for (const pricing of [estimatePrice, { "claude-sonnet-4-5": estimatePrice("claude-sonnet-4-5") }]) {
    const swarm = await createWorkerSwarm({ pricing });
    t.after(swarm.dispose);
    await swarm.ingest(bytes, { source, live: false });
    assert.equal((await swarm.usage())[0].cost.usd, 6);
  }
});

function parentAndChild() {
  const files = new SessionFiles("s");
  files.main.prompt(0, "Go").reply(100, [toolUse("c", "Agent", { prompt: "Dig" })], using(3000));
  const child = files.subagent("a", { agentType: "Explore", toolUseId: "c" }).prompt(110, "Dig");
  child.reply(200, TEXT, using(600)).reply(300, TEXT, using(400));
  files.main.result(400, "c", "Done", { details: { status: "completed", agentId: "a" } });
  return { files, child };
}

test("a stated total is the session's, and each agent has an estimated share", async (t) => {
  const { files } = parentAndChild();
  files.main.lines.push(stated(1, 2000), stated(2, 4000));
  for (const sources of orders(files.sources())) {
    const { agent, session } = await modelOf(t, sources, {});
    assert.deepEqual(session().cost, { usd: 2, partial: false, basis: "stated" });
    assert.deepEqual(
      [agent("s").cost, agent("a").cost],
      [1.5, 0.5].map((usd) => ({ usd, partial: false, basis: "share" })),
    );
  }
});

test("a stated total is never added to an estimate, and is partial once the session has gone on", async (t) => {
  const { files } = parentAndChild();
  files.main.lines.push(stated(2, 4000));
  assert.deepEqual((await modelOf(t, files.sources(), { m: rates(1000) })).session().cost, { usd: 4, partial: false });
  files.main.reply(5000, TEXT, using(4000));
  assert.deepEqual((await modelOf(t, files.sources(), {})).session().cost, { usd: 2, partial: true, basis: "stated" });
});

const exactness = ({ session, swarm }) => [
  session().tokens.exact,
  !session().cost.partial,
  swarm.usage()[0].tokens.exact,
];

test("a session that lacks a transcript is not exact", async (t) => {
  const sources = parentAndChild().files.sources();
  assert.deepEqual(exactness(await modelOf(t, sources, { m: rates(1) })), [true, true, true]);
  for (const missing of ["s.jsonl", "agent-a.jsonl"]) {
    const model = await modelOf(
      t,
      sources.filter(({ source }) => !source.endsWith(missing)),
      { m: rates(1) },
    );
    assert.deepEqual(exactness(model), [false, false, false], missing);
  }
});

test("a damaged transcript makes its agent and its session inexact", async (t) => {
  const { files, child } = parentAndChild();
  child.lines[1] = child.lines[1].slice(0, 90);
  const model = await modelOf(t, files.sources(), { m: rates(1) });
  assert.deepEqual(exactness(model), [false, false, false]);
  assert.deepEqual([model.agent("s").tokens.exact, model.agent("a").tokens.exact], [true, false]);
  for (const includeContent of [true, false]) {
    const restored = await openModel(t, { restore: model.swarm.save({ includeContent }) });
    assert.deepEqual(
      restored.swarm.getSnapshot().agents.map(({ tokens }) => tokens.exact),
      [true, false],
    );
  }
});

test("a load that is aborted within a file leaves its totals inexact", async (t) => {
  const { swarm, session } = await openModel(t);
  const stop = new AbortController();
  async function* lines() {
    yield `${new Transcript("s").reply(0, TEXT).lines[0]}\n`;
    stop.abort();
    yield "\n";
  }
  await assert.rejects(swarm.load(lines(), { signal: stop.signal }));
  assert.equal(session().tokens.exact, false);
});
