// Owners, pruning and retirement.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, assertHas, drained, openModel } from "../support/model.js";
import { begin, finish, say, start, stop } from "./records.js";

const EMPTY = { sessions: [], agents: [], dispatches: [], diagnostics: [] };
const workflow = { id: "wf" };

test("prune drops the sessions that no other owner holds, and says whether any went", async (t) => {
  const { swarm, session, fired } = await openModel(t);
  const give = (owner, sessionId) =>
    swarm.ingest(begin("a", { sessionId }), { owner, source: `${owner}/${sessionId}` });
  give("left", "own");
  give("left", "shared");
  give("right", "shared");
  give(undefined, "free");
  assert.deepEqual(session("shared").owners, ["left", "right"]);
  assert.deepEqual([swarm.prune("left"), swarm.prune("left"), swarm.prune("nobody")], [true, false, false]);
  assert.deepEqual([session("own"), session("shared").owners], [undefined, ["right"]]);
  assert.deepEqual(fired("owner:pruned"), [{ type: "owner:pruned", owners: ["left"], sessionIds: ["own"] }]);
  give("third", "shared");
  assert.deepEqual([swarm.prune("third"), swarm.prune("right")], [false, true]);
  assert.deepEqual(
    swarm.getSnapshot().agents.map(({ sessionId }) => sessionId),
    ["free", "free"],
  );
});

test("nothing fires for a pruned session: no deadline, flush, name, verdict or backfill", async (t) => {
  const answers = [];
  const later = () => new Promise((resolve) => answers.push(resolve));
  const model = await openModel(t, { namer: later, validate: later });
  const pane = { owner: "pane" };
  const backfill = model.swarm.beginBackfill("pane");
  model.swarm.ingest([begin("judged"), finish("judged")], pane);
  model.at(3000);
  model.swarm.ingest([begin("a"), say("a", "Hi"), begin("b"), finish("b"), begin("m", { workflow })], pane);
  model.news();
  model.swarm.prune("pane");
  assert.equal(answers.length, 2);
  answers[0]({ ok: true });
  answers[1]("Named");
  backfill.done();
  await drained();
  model.at(HOUR);
  assert.deepEqual([model.news(), answers.length, model.swarm.getSnapshot()], [["owner:pruned"], 2, EMPTY]);
});

test("a listener that prunes an owner stops what was already on its way", async (t) => {
  const validate = t.mock.fn(() => ({ ok: true }));
  const model = await openModel(t, { validate, settleMs: 0 });
  model.swarm.on("subagent:spawned", () => model.swarm.prune("pane"));
  model.swarm.ingest([begin("a"), begin("b"), finish("b")], { owner: "pane" });
  assert.deepEqual([model.news(), validate.mock.callCount()], [["subagent:spawned", "owner:pruned"], 0]);
});

test("prune drops an owner's half-read records and diagnostics, and its sessions can be read afresh", async (t) => {
  const model = await openModel(t);
  const line = JSON.stringify(begin("a"));
  model.files([{ source: "ended", bytes: Buffer.from(`${line}\nnoise\n`) }], "pane");
  model.swarm.ingest(`${line}\nnoise\n${line.slice(0, 30)}\ud83d`, { owner: "pane" });
  assert.deepEqual(model.problems(), ["not-a-record", "not-a-record"]);
  model.swarm.prune("pane");
  assert.deepEqual(model.swarm.getSnapshot(), EMPTY);
  model.swarm.ingest(`${line}\n`, { owner: "pane" });
  assert.deepEqual([model.agent("a").status, model.problems()], ["running", []]);
});

test("prune closes the owner's connections and loads, so late chunks bring nothing back", async (t) => {
  const { swarm } = await openModel(t);
  let send;
  let file;
  const connection = swarm.connect((listener) => void (send = listener), { owner: "pane" });
  const loading = swarm.load(new ReadableStream({ start: (controller) => (file = controller) }), { owner: "pane" });
  send(begin("a"));
  await drained();
  file.enqueue(JSON.stringify(begin("b")));
  assert.equal(swarm.prune("pane"), true);
  send(begin("c"));
  await Promise.allSettled([loading, connection.done]);
  assert.deepEqual([connection.state, swarm.getSnapshot()], ["closed", EMPTY]);
});

test("only what has ended can be retired, and it stays so until it shows new activity", async (t) => {
  const model = await openModel(t);
  const retired = () => [model.agent("a").retired, model.swarm.getSnapshot().dispatches[0].retired];
  model.feed(0, start("a"));
  assert.deepEqual([model.swarm.retire("a"), retired()], [false, [false, false]]);
  model.feed(1000, stop("a"));
  assert.deepEqual([model.swarm.retire(model.agent("a").dispatchId), retired()], [true, [true, true]]);
  model.feed(HOUR, stop("a"));
  assert.deepEqual(retired(), [true, true]);
  model.feed(2 * HOUR, [start("a"), stop("a")]);
  assert.deepEqual(retired(), [false, false]);
});

test("a retired workflow comes back with a new member", async (t) => {
  const model = await openModel(t);
  model.feed(0, [begin("a", { workflow }), finish("a")]);
  model.at(HOUR);
  assert.equal(model.swarm.retire(model.workflows()[0].id), true);
  model.at(2 * HOUR);
  assertHas(model.workflows()[0], { retired: true, status: "completed" });
  model.feed(2 * HOUR, begin("b", { workflow }));
  assertHas(model.workflows()[0], { retired: false, status: "running" });
});
