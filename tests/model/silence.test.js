// What the clock does to a status, live and in history.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createSwarm } from "swarmlens";
import { HOUR, MINUTE, T0, assertHas, openModel } from "../support/model.js";
import { begin, dated, hook, post, pre, prompt, say, sessionEnd, spawn, start, stop, turnEnd } from "./records.js";

const permission = (agent) => hook("PermissionRequest", { agent_id: agent, tool_name: "Bash" });

/** An agent's status at each of these times. */
const statusesAt = (model, agentId, times) => times.map((time) => (model.at(time), model.agent(agentId).status));

test("silence stalls an agent and then abandons it, at its last evidence", async (t) => {
  const model = await openModel(t);
  model.feed(0, begin("a"));
  model.feed(MINUTE, say("a", "Looking"));
  assert.deepEqual(statusesAt(model, "a", [6 * MINUTE - 1, 6 * MINUTE, 31 * MINUTE - 1, 31 * MINUTE]), [
    "running",
    "stalled",
    "stalled",
    "abandoned",
  ]);
  assertHas(model.agent("a"), { reason: "silent", inferred: true, endedAt: T0 + MINUTE });
  assert.deepEqual([model.fired("subagent:abandoned").length, model.fired("subagent:completed")], [1, []]);
});

test("the limits of silence are options, and Infinity turns them off", async (t) => {
  const model = await openModel(t, { stallMs: 10, abandonMs: Infinity });
  model.feed(0, begin("a"));
  assert.deepEqual(statusesAt(model, "a", [9, 10, 1000 * HOUR]), ["running", "stalled", "stalled"]);
});

test("a long tool call is running, and skips only the stall", async (t) => {
  const model = await openModel(t);
  model.feed(0, [start("a"), pre("t", "Bash", "a")]);
  model.at(30 * MINUTE - 1);
  assert.equal(model.state("a"), "running: tool-running");
  model.at(30 * MINUTE);
  assert.equal(model.state("a"), "abandoned: silent");
});

test("a permission request is waiting for as long as it takes, and so is not its parent silent", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a"), pre("r", "Read", "a"), pre("t", "Bash", "a"), permission("a")]);
  model.feed(1000, post("r", "Read", "a"));
  model.at(10 * HOUR);
  assertHas(model.agent("a"), { status: "waiting", reason: "permission-requested", inferred: false });
  assert.deepEqual([model.agent("s").status, model.agent("s").rollup.waiting], ["running", 1]);
  model.feed(10 * HOUR, post("t", "Bash", "a"));
  assert.equal(model.state("a"), "running: working");
});

test("a main agent between turns is idle for as long as it takes", async (t) => {
  const model = await openModel(t);
  model.feed(0, hook("SessionStart"));
  assert.equal(model.agent("s").status, "idle");
  model.feed(1000, prompt());
  assert.equal(model.agent("s").status, "running");
  model.feed(2000, turnEnd());
  model.feed(MINUTE, hook("Notification", { notification_type: "idle_prompt", message: "Waiting for input" }));
  assert.deepEqual(statusesAt(model, "s", [MINUTE, 100 * HOUR]), ["idle", "idle"]);
});

test("a parent is not silent while a child is active", async (t) => {
  const model = await openModel(t);
  model.feed(0, [begin("a"), begin("b", { parentId: "a" }), begin("c", { parentId: "b" })]);
  for (let minute = 4; minute <= 60; minute += 4) model.feed(minute * MINUTE, say("c", `Minute ${minute}`));
  assert.equal(model.state("a"), "running: child-working");
  assert.deepEqual(statusesAt(model, "a", [65 * MINUTE, 90 * MINUTE]), ["stalled", "abandoned"]);
});

test("silence abandons nothing while the host says that the session is active", async (t) => {
  const LETTING_GO = [
    (model) => model.swarm.setParentState("s", "unknown"),
    (model) => model.swarm.setParentState("s", "idle"),
    (model) => model.feed(10 * HOUR, sessionEnd()),
  ];
  for (const letGo of LETTING_GO) {
    const model = await openModel(t);
    model.feed(0, [begin("a", { background: true }), begin("elsewhere", { sessionId: "other" })]);
    model.swarm.setParentState("s", "active");
    model.feed(1000, turnEnd());
    model.at(10 * HOUR);
    assert.deepEqual([model.agent("a").status, model.agent("elsewhere").status], ["stalled", "abandoned"]);
    letGo(model);
    assert.equal(model.agent("a").status, "abandoned");
  }
});

test("silence for a live record counts from its arrival, whatever the producer's clock says", async (t) => {
  const model = await openModel(t);
  model.feed(0, [dated(-5 * HOUR, start("slow")), dated(5 * HOUR, { ...start("fast"), session_id: "other" })]);
  assert.deepEqual([model.agent("slow").status, model.agent("fast").status], ["running", "running"]);
  model.at(5 * MINUTE);
  assert.deepEqual([model.agent("slow").status, model.agent("fast").status], ["stalled", "stalled"]);
});

test("a record delivered again is not a sign of life", async (t) => {
  const model = await openModel(t);
  const records = [dated(0, start("a")), dated(10, pre("t", "Read", "a")), dated(20, post("t", "Read", "a"))];
  model.feed(20, records);
  model.feed(HOUR, records, "again");
  assertHas(model.agent("a"), { status: "abandoned", eventCount: 2, attempts: 1 });
});

test("reading never changes a status", async (t) => {
  let now = T0;
  const swarm = await createSwarm({ now: () => now });
  t.after(swarm.dispose);
  swarm.ingest(begin("a"));
  const before = swarm.getSnapshot();
  now += HOUR;
  const reads = ["agent", "result", "history", "segments", "lane", "periods", "search"];
  for (const read of reads) for (const id of ["s", "a"]) swarm[read](id);
  swarm.contextFor("a", { task: "Dig" });
  assert.equal(swarm.getSnapshot(), before);
  swarm.tick();
  assert.equal(swarm.agent("a").status, "abandoned");
});

test("new evidence revives an agent that silence abandoned", async (t) => {
  const model = await openModel(t);
  model.feed(0, begin("a"));
  model.feed(HOUR, say("a", "Still here"));
  assertHas(model.agent("a"), { status: "running", endedAt: null, inferred: false, attempts: 1 });
  assert.deepEqual([model.fired("subagent:abandoned").length, model.fired("subagent:spawned").length], [1, 1]);
});

test("an old agent is unknown until its source ends, and is never shown running or wrongly abandoned", async (t) => {
  const model = await openModel(t);
  model.at(HOUR);
  const history = { source: "hooks.jsonl", live: false };
  model.swarm.ingest([dated(0, start("done")), dated(0, start("lost"))], history);
  model.at(2 * HOUR);
  assert.deepEqual(["done", "lost"].map(model.state), ["unknown: loading", "unknown: loading"]);
  model.swarm.ingest(dated(1000, stop("done")), history);
  assert.deepEqual(["done", "lost"].map(model.state), ["completed: end-reported", "unknown: loading"]);
  model.swarm.end("hooks.jsonl");
  assert.equal(model.state("lost"), "abandoned: silent");
  assert.deepEqual(model.news(), []);
});

test("a backfill keeps old agents unknown across its sources", async (t) => {
  const model = await openModel(t);
  model.at(HOUR);
  const backfill = model.swarm.beginBackfill();
  model.file("first.jsonl", [dated(0, start("done")), dated(0, start("lost")), dated(2000, turnEnd())]);
  assert.deepEqual([model.agent("done").status, model.session().backfilling], ["unknown", true]);
  model.file("second.jsonl", [dated(1000, stop("done"))]);
  backfill.done();
  assert.deepEqual(["done", "lost"].map(model.state), ["completed: end-reported", "abandoned: parent-ended"]);
  assert.equal(model.session().backfilling, false);
});

test("an agent that was at work a moment ago is running even in history, and the clock goes on", async (t) => {
  const model = await openModel(t);
  model.at(MINUTE);
  model.file("hooks.jsonl", [dated(0, start("a"))]);
  assert.deepEqual(statusesAt(model, "a", [MINUTE, 5 * MINUTE]), ["running", "stalled"]);
});

test("undated history stays undated, and is never recent activity", async (t) => {
  const model = await openModel(t);
  model.file("hooks.jsonl", [start("open"), start("done"), stop("done")]);
  model.at(HOUR);
  const undated = { startedAt: null, endedAt: null, lastEventAt: null };
  assertHas(model.agent("open"), { status: "unknown", reason: "no-evidence", ...undated });
  assertHas(model.agent("done"), { status: "completed", ...undated });
});

test("a window's long call is running, and its permission request is waiting", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c", {}), start("a")]);
  model.feed(1000, pre("t", "Bash"));
  model.at(6 * MINUTE);
  assert.equal(model.state("a"), "running: tool-running");
  model.feed(6 * MINUTE, hook("PermissionRequest", { tool_name: "Bash" }));
  model.at(HOUR);
  assert.equal(model.state("a"), "waiting: permission-requested");
  model.feed(HOUR, post("t", "Bash"));
  assert.equal(model.agent("a").status, "running");
});
