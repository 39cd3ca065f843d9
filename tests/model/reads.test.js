// Pages of history and segments, lanes, periods, search, and records read on demand.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, MINUTE, T0, assertHas, jsonl, openModel } from "../support/model.js";
import { begin, event, finish, post, pre, say, start, stop } from "./records.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const numbered = (agent, length, from = 0) => range(length).map((index) => say(agent, `${from + index}`));
const previews = (items) => items.map(({ preview }) => preview).join("");

function pages(read, options) {
  const all = [];
  let cursor;
  do {
    const page = read({ ...options, cursor });
    all.push(page.items);
    cursor = page.next;
  } while (cursor !== null);
  return all;
}

test("history is paged from either end, each page in time order", async (t) => {
  const { swarm, feed } = await openModel(t);
  feed(0, [...numbered("a", 7), ...numbered("b", 201)]);
  const read = (options) => pages((paging) => swarm.history("a", paging), options).map(previews);
  assert.deepEqual(read({ limit: 3 }), ["012", "345", "6"]);
  assert.deepEqual(read({ limit: 3, reverse: true }), ["456", "123", "0"]);
  assert.deepEqual([read({ limit: 7 }), read({ limit: Infinity, reverse: true })], [["0123456"], ["0123456"]]);
  assert.equal(swarm.history("b").items.length, 200);
});

test("a cursor keeps its place while entries come and old ones are dropped", async (t) => {
  const { swarm, feed } = await openModel(t, { historyLimit: 6 });
  feed(0, numbered("a", 6));
  const [forward, backward] = [swarm.history("a", { limit: 4 }), swarm.history("a", { limit: 2, reverse: true })];
  feed(10, numbered("a", 2, 6));
  assert.equal(previews(swarm.history("a", { cursor: forward.next }).items), "4567");
  assert.equal(previews(swarm.history("a", { cursor: backward.next, reverse: true }).items), "23");
});

test("segments and their rows are paged, and keep their ids as the session grows", async (t) => {
  const { swarm, feed } = await openModel(t);
  feed(0, [...numbered(undefined, 5), begin("a"), ...numbered("a", 5), begin("b"), say(undefined, "x")]);
  const ids = (options) =>
    pages((paging) => swarm.segments("s", paging), options).map((page) => page.map(({ id }) => id));
  const [all] = ids({});
  assert.deepEqual(ids({ limit: 3 }), [all.slice(0, 3), all.slice(3)]);
  assert.deepEqual(ids({ limit: 3, reverse: true }), [all.slice(1), all.slice(0, 1)]);
  for (const { id, items, more, eventCount } of swarm.segments("s", { limit: 2, itemLimit: 2 }).items) {
    assert.deepEqual([previews(items), previews(swarm.segmentItems(id, { cursor: more }).items)], ["01", "234"]);
    assert.deepEqual([previews(swarm.segmentItems(id, { limit: 1, reverse: true }).items), eventCount], ["4", 5]);
  }
  feed(10, [say(undefined, "y"), finish("a"), begin("a")]);
  assert.deepEqual(ids({})[0].slice(0, 4), all);
});

test("a lane has an agent's attempts and calls, for a range and a resolution", async (t) => {
  const { swarm, feed, at } = await openModel(t);
  const steps = [
    [0, start("a")],
    [100, pre("1", "Read", "a")],
    [110, pre("2", "Grep", "a")],
    [120, post("2", "Grep", "a")],
    [900, post("1", "Read", "a")],
    [1000, stop("a")],
    [2000, start("a")],
    [2100, pre("3", "Bash", "a")],
  ];
  for (const [time, record] of steps) feed(time, record);
  const calls = (options) =>
    swarm
      .lane("a", options)
      .calls.map(({ name, start: from, end, count }) => [name, from - T0, end && end - T0, count]);
  assert.deepEqual(swarm.lane("a").spans, [
    { start: T0, end: T0 + 1000, cause: "spawn", status: "completed", inferred: false },
    { start: T0 + 2000, end: null, cause: "retry", status: "running", inferred: false },
  ]);
  const [read, grep, bash] = [
    ["Read", 100, 900, 1],
    ["Grep", 110, 120, 1],
    ["Bash", 2100, null, 1],
  ];
  assert.deepEqual(calls(), [read, grep, bash]);
  assert.deepEqual([calls({ from: T0 + 500, to: T0 + 600 }), calls({ from: T0 + HOUR })], [[read], [bash]]);
  assert.deepEqual(calls({ resolution: 50 }), [["Read", 100, 900, 2], bash]);
  at(HOUR);
  assertHas(swarm.lane("a").spans[1], { end: T0 + 2100, status: "abandoned", inferred: true });
});

test("periods are split by more than a minute of silence, and undated input has none", async (t) => {
  const { swarm, feed, file } = await openModel(t);
  for (const time of [500, MINUTE + 500, 2 * MINUTE + 501, HOUR]) feed(time, say("a", "Hi"));
  assert.deepEqual(
    swarm.periods("s").map((period) => [period.start - T0, period.end - T0]),
    [
      [500, MINUTE + 500],
      [2 * MINUTE + 501, 2 * MINUTE + 501],
      [HOUR, HOUR],
    ],
  );
  file("log", [begin("b", { sessionId: "undated" })]);
  assert.deepEqual([swarm.periods("undated"), swarm.lane("b")], [[], { spans: [], calls: [] }]);
});

test("search finds the agents that hold every word, anywhere and in any case", async (t) => {
  const { swarm, feed } = await openModel(t);
  feed(0, [begin("a", { name: "Überweisung", agentType: "Explore", task: "Fix the cart" }), say("a", "Looking")]);
  feed(0, [
    event("tool.start", "a", { toolUseId: "t", name: "Grep" }),
    finish("a", { result: `${"x".repeat(500)} deep` }),
  ]);
  feed(0, begin("b", { sessionId: "other", task: "Fix the till" }));
  const find = (words, scope) =>
    pages((paging) => swarm.search(words, paging), scope)
      .flat()
      .map((id) => swarm.agent(id).agentId);
  assert.deepEqual(find("überweisung EXPLORE cart looking grep deep"), ["a"]);
  assert.deepEqual([find("fix"), find("fix", { sessionId: "other" }), find("cart till")], [["a", "b"], ["b"], []]);
  feed(
    0,
    range(3000).map((index) => begin(`many${index}`, { task: "Needle" })),
  );
  assert.notEqual(swarm.search("needle").next, null);
  assert.equal(new Set(find("needle")).size, 3000);
});

const LONG = "é🛒".repeat(500);
const RECORDS = [say("a", LONG), pre("t", "Bash", "a", { tool_input: { command: "ls", timeout: 5 } })];

test("read gives an entry's record, and readText the whole of its text", async (t) => {
  const { swarm } = await openModel(t);
  await swarm.load(new Blob([jsonl(RECORDS)]), { source: "log" });
  const [said, called] = swarm.history("a").items;
  assert.deepEqual([said.truncated, called.preview, called.truncated], [true, "ls", true]);
  assert.deepEqual([JSON.parse(await swarm.read(said)), await swarm.readText(said)], [RECORDS[0], LONG]);
  assert.deepEqual(JSON.parse(await swarm.readText(called)), RECORDS[1].tool_input);
});

test("readText reaches into a payload that is JSON text", async (t) => {
  const { swarm } = await openModel(t);
  const row = { payload: JSON.stringify(post("t", "Read", "a", { tool_response: LONG })) };
  await swarm.load(new Blob([jsonl([row])]));
  assert.equal(await swarm.readText(swarm.history("a").items.at(-1)), LONG);
});

test("other records come from readSource, and are null when it has nothing that fits", async (t) => {
  let bytes = Buffer.from(jsonl(RECORDS));
  const readSource = async ({ offset, length }) => bytes.subarray(offset, offset + length);
  const onError = t.mock.fn();
  const [{ swarm }, bare] = [await openModel(t, { readSource, onError }), await openModel(t)];
  for (const model of [swarm, bare.swarm]) model.ingest(bytes);
  const [entry] = swarm.history("a").items;
  assert.deepEqual([await swarm.readText(entry), await bare.swarm.read(entry)], [LONG, null]);
  for (bytes of [
    bytes.subarray(0, 100),
    bytes.subarray(1),
    Buffer.from(jsonl([say("a", "Other"), ...RECORDS])),
    null,
  ]) {
    assert.deepEqual([await swarm.read(entry), await swarm.readText(entry)], [null, null]);
  }
  assert.equal(onError.mock.callCount(), 2);
});
