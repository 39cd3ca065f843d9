// Usage by the time of each reply, and how full an agent's context is.
import assert from "node:assert/strict";
import { test } from "node:test";
import { T0, openModel, tokens } from "../support/model.js";
import { SessionFiles, Transcript } from "../support/transcript.js";
import { fileOf, orders } from "./records.js";

const TEXT = [{ type: "text", text: "Done" }];
const counts = (output, cacheRead = 0) => ({ input: 1, output, cacheRead, cacheWrite: 0 });
const outputs = (rows) => rows.map(({ key, tokens: used }) => [...Object.values(key), used?.output]);

/** A session whose replies have 1, 2, 4 and so on output tokens. */
function repliesAt(times, id = "s") {
  const main = new Transcript(id);
  times.forEach((time, index) => main.reply(Date.parse(time) - T0, TEXT, { usage: counts(2 ** index) }));
  return main;
}

async function modelOf(t, sources, options) {
  const model = await openModel(t, options);
  model.at(365 * 86_400_000);
  model.files(sources);
  return model;
}

const byDay = async (t, timeZone, times) =>
  outputs((await modelOf(t, [fileOf("s.jsonl", repliesAt(times))])).swarm.usage({ groupBy: ["day"], timeZone }));

test("a day begins at midnight in the zone", async (t) => {
  const times = [
    "2026-03-02T18:14:59.999Z",
    "2026-03-02T18:15:00Z",
    "2026-03-02T23:59:59.999Z",
    "2026-03-03T00:00:00Z",
  ];
  assert.deepEqual(await byDay(t, "UTC", times), [
    ["2026-03-02", 7],
    ["2026-03-03", 8],
  ]);
  assert.deepEqual(await byDay(t, "Asia/Kathmandu", times), [
    ["2026-03-02", 1],
    ["2026-03-03", 14],
  ]);
});

test("the days on which clocks change have 23 and 25 hours", async (t) => {
  const spring = ["2026-03-08T04:59:59Z", "2026-03-08T05:00:00Z", "2026-03-09T03:59:59Z", "2026-03-09T04:00:00Z"];
  assert.deepEqual(await byDay(t, "America/New_York", spring), [
    ["2026-03-07", 1],
    ["2026-03-08", 6],
    ["2026-03-09", 8],
  ]);
  // Chile goes back from midnight to 23:00.
  const autumn = ["2026-04-05T02:59:59Z", "2026-04-05T03:00:00Z", "2026-04-05T03:59:59Z", "2026-04-05T04:00:00Z"];
  assert.deepEqual(await byDay(t, "America/Santiago", autumn), [
    ["2026-04-04", 7],
    ["2026-04-05", 8],
  ]);
});

test("a range holds its start and not its end", async (t) => {
  const times = ["2026-03-02T10:00:00Z", "2026-03-02T11:00:00Z", "2026-03-02T12:00:00Z"];
  const { swarm } = await modelOf(t, [fileOf("s.jsonl", repliesAt(times))]);
  const [from, to] = times.slice(1).map(Date.parse);
  assert.deepEqual(swarm.usage({ from, to }), [{ key: {}, tokens: tokens(1, 2), cost: null, agents: 1, failed: 0 }]);
  assert.deepEqual(swarm.usage({ from: to + 1 }), []);
  assert.deepEqual(outputs(swarm.at(from).usage()), [[3]]);
});

test("a fork's copied history counts once, on its own day and for its origin", async (t) => {
  const origin = repliesAt(["2026-03-02T10:00:00Z", "2026-03-02T11:00:00Z"], "origin");
  const fork = new Transcript("fork");
  fork.lines = origin.lines.map((line) => line.replace('"sessionId":"origin"', '"sessionId":"fork"'));
  origin.reply(Date.parse("2026-03-02T12:00:00Z") - T0, TEXT, { usage: counts(4) });
  fork.reply(Date.parse("2026-03-05T10:00:00Z") - T0, TEXT, { usage: counts(50) });
  for (const sources of orders([fileOf("origin.jsonl", origin), fileOf("fork.jsonl", fork)])) {
    const rows = (await modelOf(t, sources)).swarm.usage({ groupBy: ["day", "session"], timeZone: "UTC" });
    assert.deepEqual(outputs(rows), [
      ["2026-03-02", "origin", 7],
      ["2026-03-05", "fork", 50],
    ]);
  }
});

test("each kind of agent has its count of agents and of failures, with or without tokens", async (t) => {
  const files = new SessionFiles("s");
  files.main.prompt(0, "Go").answer(900, "Done");
  files.subagent("a1", { agentType: "Explore" }).prompt(100, "Look").answer(200, "Seen");
  files.subagent("a2", { agentType: "Explore" }).prompt(100, "Peek").fail(200, "API Error");
  const rows = (await modelOf(t, files.sources())).swarm.usage({ groupBy: ["type", "project", "producer"] });
  const key = (type) => ({ type, project: "/home/dev/shop", producer: "claude-code" });
  assert.deepEqual(
    rows.map((row) => [row.key, row.agents, row.failed]),
    [
      [key("Explore"), 2, 1],
      [key("main"), 1, 0],
    ],
  );
});

test("a grouping or a zone that does not exist is refused", async (t) => {
  const { swarm } = await openModel(t);
  assert.throws(() => swarm.usage({ groupBy: ["week"] }), { code: "invalid-option", message: /day, project/ });
  assert.throws(() => swarm.usage({ timeZone: "Mars/Olympus" }), { code: "invalid-option", message: /timeZone/ });
});

test("a context has its latest size, its peak and its compactions, and a limit only if one is given", async (t) => {
  const main = new Transcript("s")
    .reply(0, TEXT, { usage: counts(5, 99) })
    .reply(1000, TEXT, { usage: counts(5, 899) })
    .add(2000, { type: "system", subtype: "compact_boundary", content: "Conversation compacted" })
    .reply(3000, TEXT, { usage: counts(5, 199) });
  const contextWith = async (contextLimit) =>
    (await modelOf(t, [fileOf("s.jsonl", main)], { pricing: () => ({ input: 1, output: 1, contextLimit }) })).agent("s")
      .context;
  assert.deepEqual(await contextWith(undefined), { tokens: 200, peak: 900, limit: null, compactions: 1 });
  assert.equal((await contextWith(1000)).limit, 1000);
  assert.equal((await contextWith(800)).limit, null);
});
