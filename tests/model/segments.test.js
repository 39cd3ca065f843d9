import assert from "node:assert/strict";
import { before, test } from "node:test";
import { buildSegments, init } from "swarmlens";
import { HOUR, MINUTE, T0, assertHas, openModel } from "../support/model.js";
import {
  answer,
  dated,
  hook,
  post,
  postFailure,
  pre,
  prompt,
  sessionEnd,
  spawn,
  start,
  stop,
  turnEnd,
} from "./records.js";

before(init);

/** One record a second. */
const inOrder = (...records) => records.flat().map((record, index) => dated(index * 1000, record));
const call = (id, name, agent) => [pre(id, name, agent), post(id, name, agent)];
const label = (item) => (item.type === "chain" ? item.summary : item.kind);
const outline = (segments) =>
  segments.map(({ agentId = "parent", items }) => `${agentId}: ${items.map(label).join("; ")}`);
const pairsOf = (segments) => segments.flatMap(({ items }) => items.flatMap(({ pairs = [] }) => pairs));

test("with no spans there is one parent segment, and with no entries none", () => {
  assert.deepEqual(outline(buildSegments(inOrder(prompt(), call("t", "Read")))), ["parent: prompt; Read"]);
  assert.deepEqual(buildSegments([]), []);
});

test("segments alternate in time order, without empty parent ones", () => {
  const segments = buildSegments(
    inOrder(prompt(), start("a"), call("1", "Read", "a"), stop("a"), start("b"), stop("b"), call("2", "Edit")),
  );
  assert.deepEqual(outline(segments), ["parent: prompt", "a: Read", "b: ", "parent: Edit"]);
  const counts = { eventCount: 2, toolCount: 1, startTime: T0 + 1000, endTime: T0 + 4000 };
  assertHas(segments[1], { type: "subagent", agentType: "Explore", attribution: "exact", ...counts });
  assertHas(segments[3], { type: "parent", eventCount: 2, toolCount: 1, startTime: T0 + 7000 });
});

test("records that come out of order are put in time order", () => {
  const records = inOrder(prompt(), start("a"), call("1", "Read", "a"), stop("a"), call("2", "Edit"));
  assert.deepEqual(outline(buildSegments(records.toReversed())), outline(buildSegments(records)));
});

test("a subagent's children nest in its segment", () => {
  const records = inOrder(start("a"), spawn("c", { prompt: "Dig" }, "a"), start("b"), call("1", "Grep", "b"));
  const [outer, ...others] = buildSegments(records);
  assert.deepEqual([outline([outer]), outline(outer.children), others], [["a: Agent"], ["b: Grep"], []]);
});

test("where events name their agent, what the parent does meanwhile stays the parent's", () => {
  const records = inOrder(start("a"), start("b"), call("1", "Read", "b"), call("2", "Edit"), call("3", "Bash", "a"));
  assert.deepEqual(outline(buildSegments(records)), ["a: Bash", "b: Read", "parent: Edit"]);
});

test("where none does, an event belongs to every span that covers it, and counts once", async (t) => {
  const records = inOrder(
    [prompt(), start("a"), ...call("1", "Read"), start("b"), ...call("2", "Grep"), stop("a")],
    [...call("3", "Edit"), stop("b"), ...call("4", "Bash")],
  );
  const segments = buildSegments(records);
  assert.deepEqual(outline(segments), ["parent: prompt", "a: Read, Grep", "b: Grep, Edit", "parent: Bash"]);
  assertHas(segments[1], { attribution: "window", eventCount: 4, toolCount: 2 });
  const model = await openModel(t);
  model.file("hooks.jsonl", records);
  assertHas(model.session(), { toolCount: 4, eventCount: 9 });
  assert.equal(model.agent("s").rollup.toolCount, 4);
});

test("an open window runs to the end", () => {
  assert.deepEqual(outline(buildSegments(inOrder(start("a"), call("1", "Read"), call("2", "Read")))), ["a: Read x2"]);
});

test("an agent is not silent while events fall in its window", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), start("a")]);
  for (let minute = 4; minute <= 40; minute += 4) model.feed(minute * MINUTE, call(`t${minute}`, "Read"));
  assert.equal(model.agent("a").status, "running");
  model.at(45 * MINUTE);
  assert.equal(model.agent("a").status, "stalled");
  model.feed(46 * MINUTE, call("late", "Read"));
  assert.equal(model.agent("a").status, "running");
});

test("a call that brackets a span still closes", () => {
  const records = inOrder(spawn("c", {}), start("a"), call("1", "Read", "a"), stop("a"), answer("c", "a", "Done"));
  assertHas(pairsOf(buildSegments(records))[0], { id: "c", name: "Agent", status: "ok", durationMs: 5000 });
});

test("overlapping calls pair by id, and are running, ok, error or interrupted", () => {
  const records = inOrder(
    ["1", "2", "3", "4"].map((id) => pre(id, "Bash")),
    [postFailure("3", "Bash", undefined, { is_interrupt: true }), postFailure("2", "Bash"), post("1", "Bash")],
  );
  assert.deepEqual(
    pairsOf(buildSegments(records)).map(({ status, durationMs }) => [status, durationMs]),
    [
      ["ok", 6000],
      ["error", 4000],
      ["interrupted", 2000],
      ["running", null],
    ],
  );
});

const ENDS = { "it stops": stop("a"), "its parent's turn ends": turnEnd(), "the session ends": sessionEnd() };
for (const [how, end] of Object.entries(ENDS)) {
  test(`an agent's open call is interrupted when ${how}`, async (t) => {
    const model = await openModel(t);
    const status = () => pairsOf(model.swarm.segments("s").items)[0].status;
    model.feed(0, [start("a"), pre("t", "Bash", "a")]);
    assert.deepEqual([status(), model.agent("a").currentTool], ["running", "Bash"]);
    model.feed(1000, end);
    assert.deepEqual([status(), model.agent("a").currentTool], ["interrupted", null]);
  });
}

test("a call left open by one turn is not running in the next", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), pre("t", "Bash")]);
  model.feed(1000, turnEnd());
  model.feed(2000, prompt("Again"));
  assertHas(model.agent("s"), { status: "running", currentTool: null });
  assert.equal(pairsOf(model.swarm.segments("s").items)[0].status, "interrupted");
});

test("a chain sums up its calls by frequency, with their total time and worst status", () => {
  const calls = [call("1", "Edit"), call("2", "Read"), call("3", "Read"), pre("4", "Read"), postFailure("4", "Read")];
  const [chain] = buildSegments(inOrder(...calls))[0].items;
  assertHas(chain, { type: "chain", summary: "Read x3, Edit", durationMs: 4000, status: "error" });
  assert.equal(buildSegments(inOrder(...calls, pre("5", "Bash")))[0].items[0].status, "running");
});

test("a visible entry breaks a chain, and a boundary does not", () => {
  const around = (record) => outline(buildSegments(inOrder(call("1", "Read"), record, call("2", "Read"))));
  assert.deepEqual(around(hook("Notification", { message: "Look" })), ["parent: Read; notice; Read"]);
  assert.deepEqual(around(prompt()), ["parent: Read; prompt; Read"]);
  assert.deepEqual(around([turnEnd(), sessionEnd(), hook("SessionStart")]), ["parent: Read x2"]);
});

test("a session knows its model, folder, mode, times and counts", async (t) => {
  const model = await openModel(t);
  model.feed(0, hook("SessionStart", { model: "sonnet", cwd: "/home/dev/shop", permission_mode: "plan" }));
  model.feed(1000, [{ ...prompt("Fix the cart\nIt is slow"), permission_mode: "acceptEdits" }, ...call("1", "Read")]);
  assertHas(model.session(), {
    name: "Fix the cart",
    model: "sonnet",
    cwd: "/home/dev/shop",
    permissionMode: "acceptEdits",
    status: "running",
    startedAt: T0,
    lastEventAt: T0 + 1000,
    endedAt: null,
    hasSubagents: false,
  });
  model.feed(2000, [start("a"), ...call("2", "Read", "a"), stop("a"), turnEnd()]);
  model.feed(3000, sessionEnd());
  model.at(HOUR);
  const counts = { eventCount: 5, toolCount: 2, subagentCount: 1, hasSubagents: true };
  assertHas(model.session(), { ...counts, status: "completed", endedAt: T0 + 3000 });
});

test("dated calls with no id pair in either order", async (t) => {
  const model = await openModel(t);
  model.file("rows", [dated(2000, post(undefined, "Read")), dated(1000, pre(undefined, "Read"))]);
  assert.equal(model.agent("s").currentTool, null);
});
