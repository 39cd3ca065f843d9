import assert from "node:assert/strict";
import { test } from "node:test";
import { T0, jsonl, openModel } from "../support/model.js";

const FILLER = "Nothing of note here. ".repeat(30);
const event = (type, agentId, fields) => ({ swarmlensEvent: 1, sessionId: "s", at: T0, type, agentId, ...fields });
const say = (agentId, text, fields) => event("message", agentId, { role: "assistant", text, ...fields });

async function loaded(t, records) {
  const { swarm } = await openModel(t);
  await swarm.load(new File([jsonl(records)], "run.jsonl"));
  return swarm;
}

async function found(swarm, words, options) {
  const matches = [];
  for await (const match of swarm.findText(words, options)) matches.push(match);
  return matches;
}

test("words are found far beyond the preview, in any order and case, with an excerpt", async (t) => {
  const swarm = await loaded(t, [
    say("a", `A branch. ${FILLER}Merge the Integration\nBranch now. ${FILLER}`),
    say("b", `${FILLER}integration alone`),
  ]);
  assert.deepEqual(swarm.search("integration branch").items, []);
  const [match, ...others] = await found(swarm, "integration BRANCH");
  assert.deepEqual([match.agentId, match.entry, others], [swarm.agent("a").id, swarm.history("a").items[0], []]);
  assert.match(match.excerpt, /^….{40,60} Integration Branch now\. .{100,140}…$/);
  assert.equal((await found(swarm, "now merge")).length, 1);
  assert.deepEqual(await found(swarm, "  "), []);
});

test("a call's arguments are searched without JSON's escapes, and words are not patterns", async (t) => {
  const input = { description: "Write it", content: 'open("C:\\temp\\a.txt")' };
  const swarm = await loaded(t, [event("tool.start", "a", { toolUseId: "t", name: "Write", input })]);
  assert.equal((await found(swarm, 'write ("C:\\temp')).length, 1);
  for (const words of ["description", "o.en", "[a-z]"]) assert.deepEqual(await found(swarm, words), [], words);
});

test("every page of a long history is searched, within the session or agent asked for", async (t) => {
  const lines = Array.from({ length: 450 }, (_, index) => say("a", `needle ${index}`));
  const swarm = await loaded(t, [...lines, say("b", "needle"), say("c", "needle", { sessionId: "other" })]);
  assert.equal((await found(swarm, "needle")).length, 452);
  assert.equal((await found(swarm, "needle", { sessionId: "s" })).length, 451);
  assert.equal((await found(swarm, "needle", { agentId: swarm.agent("b").id })).length, 1);
});

test("where a source is out of reach, the preview is searched and the entry is reported", async (t) => {
  const { swarm } = await openModel(t);
  swarm.ingest([say("a", `early ${FILLER} late`), say("a", "short")]);
  const unreadable = [];
  assert.deepEqual(await found(swarm, "late", { onUnreadable: (entry) => unreadable.push(entry) }), []);
  assert.deepEqual(unreadable, swarm.history("a").items.slice(0, 1));
  assert.equal((await found(swarm, "early")).length, 1);
});

test("a signal ends the search, and wrong arguments are refused at once", async (t) => {
  const swarm = await loaded(t, [say("a", "needle 1"), say("a", "needle 2")]);
  const stop = new AbortController();
  const matches = swarm.findText("needle", { signal: stop.signal })[Symbol.asyncIterator]();
  await matches.next();
  stop.abort();
  await assert.rejects(matches.next(), { name: "AbortError" });
  assert.throws(() => swarm.findText(7), { code: "invalid-argument" });
  assert.throws(() => swarm.findText("a", { signal: true }), { code: "invalid-option" });
});
