// What `ingest` takes, and how a source is continued, restarted and ended.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { HOUR, T0, assertHas, jsonl, openModel } from "../support/model.js";
import { begin, dated, say, start, stop } from "./records.js";

const text = jsonl([start("a"), stop("a"), start("a")]);
const firstLine = text.indexOf("\n") + 1;

test("ingest takes text, bytes, a record or an array, from any realm", async (t) => {
  const line = JSON.stringify(start("a"));
  const bytes = new TextEncoder().encode(`..${line}..`).subarray(2, -2);
  const foreign = [`(${line})`, `[${line}]`, `new Uint8Array([${bytes}])`].map((code) => runInNewContext(code));
  for (const input of [line, bytes, bytes.slice().buffer, start("a"), [start("a")], [line], ...foreign]) {
    const model = await openModel(t);
    model.swarm.ingest(input);
    assert.deepEqual([model.agent("a").status, model.problems()], ["running", []]);
  }
});

test("sources that are cut anywhere do not mix, and one may hold several formats", async (t) => {
  const model = await openModel(t);
  const texts = { left: jsonl([start("a"), begin("b")]), right: jsonl([begin("c"), start("d")]) };
  for (let at = 0; at < 300; at += 7) {
    for (const source in texts) model.swarm.ingest(texts[source].slice(at, at + 7), { source });
  }
  assert.deepEqual([model.subagents().length, model.problems()], [4, []]);
});

test("at dates only the records that have no time", async (t) => {
  const model = await openModel(t);
  model.at(HOUR);
  model.swarm.ingest([start("a"), dated(5, start("b"))], { at: T0 + 1000, live: false });
  model.swarm.ingest(start("c"));
  assert.deepEqual(
    ["a", "b", "c"].map((id) => model.agent(id).startedAt - T0),
    [1000, 5, HOUR],
  );
});

test("bytes that overlap what was read are passed over", async (t) => {
  const model = await openModel(t);
  for (const [from, to] of [
    [0, 100],
    [50, 150],
    [10, 20],
    [149, undefined],
    [1, undefined],
  ]) {
    model.swarm.ingest(text.slice(from, to), { offset: from });
  }
  assert.deepEqual([model.agent("a").attempts, model.problems()], [2, []]);
});

test("offset 0 restarts a source: its half line goes, and what was read counts once", async (t) => {
  const model = await openModel(t);
  model.swarm.ingest(text.slice(0, -10), { offset: 0 });
  model.at(1000);
  model.swarm.ingest(text, { offset: 0 });
  assert.deepEqual([model.agent("a").attempts, model.agent("a").startedAt, model.problems()], [2, T0, []]);
});

test("a sidecar that is rewritten is read again", async (t) => {
  const model = await openModel(t);
  const options = { source: "p/s/subagents/agent-a.meta.json", offset: 0 };
  model.swarm.ingest({ agentType: "Explore" }, options);
  model.swarm.ingest({ agentType: "Explore", finished: true }, options);
  assertHas(model.agent("a"), { status: "completed", reason: "marked-finished", inferred: true });
});

test("a gap is reported, and reading goes on at the right place", async (t) => {
  const model = await openModel(t);
  model.swarm.ingest(text.slice(0, firstLine + 10), { offset: 0 });
  model.swarm.ingest(say("a", "After"), { offset: 5000 });
  assert.deepEqual(model.problems(), ["gap"]);
  assertHas(model.swarm.history("a").items[0], { preview: "After", offset: 5000 });
});

test("after its end, a source starts again at byte 0", async (t) => {
  const model = await openModel(t);
  for (const words of ["One", "Two"]) model.file("log", [say("a", words)]);
  assert.deepEqual(
    model.swarm.history("a").items.map(({ preview, offset }) => `${preview} ${offset}`),
    ["One 0", "Two 0"],
  );
});
