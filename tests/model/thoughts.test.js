import assert from "node:assert/strict";
import { test } from "node:test";
import { T0, jsonl, openModel } from "../support/model.js";
import { SessionFiles, Transcript } from "../support/transcript.js";

const LONG = `${"Let me see. ".repeat(40)}That is it.`;
const think = (thinking) => ({ type: "thinking", thinking, signature: "abc" });

test("thinking is read apart from the history, whole and once, and what is withheld is left out", async (t) => {
  const { swarm } = await openModel(t);
  const main = new Transcript("s");
  main.prompt(0, "Go");
  [LONG, "", "Nearly there"].forEach((text, index) => main.reply(1000 + index, [think(text)]));
  main.answer(4000, "Done");
  for (const name of ["s.jsonl", "copy.jsonl"]) await swarm.load(new File([main.lines.join("\n")], name));

  const first = swarm.thoughts("s", { limit: 1 });
  assert.equal(await swarm.readText(first.items[0]), LONG);
  const rest = swarm.thoughts("s", { cursor: first.next }).items;
  assert.deepEqual(
    rest.map(({ kind, preview }) => [kind, preview]),
    [["thinking", "Nearly there"]],
  );
  assert.deepEqual(
    swarm.history("s").items.map(({ kind }) => kind),
    ["prompt", "text"],
  );
  assert.equal(swarm.agent("s").eventCount, 2);
  assert.deepEqual(swarm.thoughts("nobody"), { items: [], next: null });
});

test("a nested subagent's runs each have their own ending", async (t) => {
  const { swarm } = await openModel(t);
  const event = (seconds, type, agentId, fields) => ({
    swarmlensEvent: 1,
    sessionId: "s",
    at: T0 + seconds * 1000,
    type,
    agentId,
    ...fields,
  });
  const events = [
    event(0, "agent.start", "a"),
    event(1, "agent.start", "b", { parentId: "a" }),
    event(2, "agent.end", "b", { error: "Overloaded" }),
    event(3, "agent.start", "b"),
    event(4, "agent.end", "b", { result: "Fine" }),
  ];
  swarm.ingest(jsonl(events));
  const { items } = swarm.runs("b");
  assert.deepEqual(
    items.map(({ cause, stopEvent }) => [cause, stopEvent.preview]),
    [
      ["spawn", "Overloaded"],
      ["retry", "Fine"],
    ],
  );
  assert.deepEqual(items, swarm.segments("s").items[0].children);
  assert.deepEqual(swarm.runs("s").items, []);
});

test("a failed workflow has the error that its parent was told", async (t) => {
  const { swarm } = await openModel(t);
  const files = new SessionFiles("s");
  files.main.prompt(0, "Audit");
  files.workflow(1000, "toolu_1", "audit");
  const { taskId } = JSON.parse(files.main.lines.at(-1)).toolUseResult;
  const fields = `<task-id>${taskId}</task-id>\n<status>failed</status>\n<summary>scan is not defined</summary>`;
  files.main.prompt(2000, `<task-notification>\n${fields}\n</task-notification>`);
  await swarm.load(new File([files.main.lines.join("\n")], "s.jsonl"));
  const [{ status, error }] = swarm.getSnapshot().dispatches;
  assert.deepEqual([status, error], ["failed", "scan is not defined"]);
});
