import assert from "node:assert/strict";
import { before, test } from "node:test";
import { buildSegments, extractSubagentSpans, init } from "swarmlens";
import { HOUR, T0, assertHas, iso, openModel } from "../support/model.js";
import { dated, hook, post, pre, prompt, start, stop } from "./records.js";

before(init);

const times = (records) =>
  extractSubagentSpans(records).map(({ agentId, startTime, endTime }) => [agentId, startTime - T0, endTime - T0]);

test("a start and its stop make a span whose events are entries", () => {
  const [span, ...others] = extractSubagentSpans([dated(1000, start("a")), dated(4000, stop("a", "Found it"))]);
  assert.deepEqual(others, []);
  assertHas(span, { agentId: "a", agentType: "Explore", startTime: T0 + 1000, endTime: T0 + 4000 });
  assertHas(span.startEvent, { kind: "start", at: T0 + 1000, agentRef: span.agentRef, offset: 0 });
  assertHas(span.stopEvent, { kind: "stop", at: T0 + 4000, preview: "Found it" });
});

test("overlapping spans pair by id, whichever stops first", () => {
  const records = [start("a"), start("b"), start("c"), stop("b"), stop("a"), stop("c")];
  assert.deepEqual(times(records.map((record, index) => dated(index * 10, record))), [
    ["a", 0, 40],
    ["b", 10, 30],
    ["c", 20, 50],
  ]);
});

test("a start with no stop is in progress, however old it is", () => {
  const [span] = extractSubagentSpans([dated(0, start("a"))]);
  assertHas(span, { stopEvent: null, endTime: null, status: "running" });
});

test("records with no times still pair, and give no times", () => {
  const spans = extractSubagentSpans([start("a"), stop("a"), start("a")]);
  assert.deepEqual(
    spans.map(({ startTime, endTime, stopEvent }) => [startTime, endTime, stopEvent?.kind]),
    [
      [null, null, "stop"],
      [null, null, undefined],
    ],
  );
});

const inWorkflow = { agent_transcript_path: "/p/s/subagents/workflows/wf_1/agent-ghost.jsonl" };
for (const [where, fields] of Object.entries({ "on its own": {}, "from a workflow's folder": inWorkflow })) {
  test(`a stop ${where} for an unknown agent leaves no trace`, async (t) => {
    const orphan = { ...stop("ghost", "Summary"), agent_type: "", ...fields };
    const model = await openModel(t);
    model.feed(0, orphan);
    model.at(HOUR);
    assert.deepEqual(model.swarm.getSnapshot(), { sessions: [], agents: [], dispatches: [], diagnostics: [] });
    model.feed(HOUR, prompt());
    assert.deepEqual(model.history("s"), ["prompt: Fix the cart"]);
    assert.deepEqual([model.subagents(), model.news(), model.swarm.agent("ghost")], [[], [], undefined]);
    assert.deepEqual([extractSubagentSpans([orphan]), buildSegments([orphan])], [[], []]);
  });
}

test("a stop that overtook its start pairs with it", async (t) => {
  assert.deepEqual(times([dated(900, stop("a")), dated(100, start("a"))]), [["a", 100, 900]]);
  const model = await openModel(t);
  model.feed(0, stop("a", "Early"));
  model.feed(5, start("a"));
  assertHas(model.agent("a"), { status: "completed", resultPreview: "Early", attempts: 1 });
  model.at(HOUR);
  assert.equal(model.fired("subagent:completed").length, 1);
});

test("a span takes its type from the stop when the start has none", () => {
  const records = [hook("SubagentStart", { agent_id: "a" }), { ...stop("a"), agent_type: "Plan" }];
  assert.equal(extractSubagentSpans(records)[0].agentType, "Plan");
});

for (const id of [undefined, null, "", "  "]) {
  test(`a start or stop whose agent_id is ${JSON.stringify(id)} is refused`, async (t) => {
    const model = await openModel(t);
    model.feed(0, [start("a"), start(id), stop(id)]);
    assert.deepEqual(
      model.subagents().map(({ agentId, status }) => [agentId, status]),
      [["a", "running"]],
    );
    assertHas(model.swarm.getSnapshot().diagnostics[0], { code: "missing-id", count: 2, source: "feed", line: 2 });
  });
}

test("repeated stops end an agent once, at the first", async (t) => {
  const records = [dated(0, start("a")), dated(100, stop("a")), dated(100, stop("a")), dated(300, stop("a"))];
  assert.deepEqual(times(records), [["a", 0, 100]]);
  const model = await openModel(t);
  for (const [index, record] of records.entries()) model.feed(index * 10_000, record);
  model.at(HOUR);
  assert.equal(model.fired("subagent:completed").length, 1);
});

test("a start after a stop opens another span of the same agent", async (t) => {
  const records = [start("a"), stop("a"), start("a"), stop("a")].map((record, index) => dated(index * 10, record));
  assert.deepEqual(times(records), [
    ["a", 0, 10],
    ["a", 20, 30],
  ]);
  const model = await openModel(t);
  model.file("hooks.jsonl", records);
  assert.equal(model.subagents().length, 1);
});

const row = ({ hook_event_name, session_id }) => ({ hook_event_type: hook_event_name, session_id });
const inner = ({ hook_event_name: _name, session_id: _session, ...fields }) => fields;
const WRAPPERS = {
  "bare, dated by the host": (record) => record,
  "with received_at": (payload, time) => ({ received_at: iso(time), payload }),
  "with ts": (payload, time) => ({ ts: time / 1000, hook: payload.hook_event_name, payload }),
  "as rows with tool fields in the payload": (record, time) => ({
    ...row(record),
    payload: inner(record),
    inserted_at: iso(time),
  }),
  "as rows with tool fields on the row": ({ tool_name, tool_use_id, ...record }, time) => ({
    ...row(record),
    tool_name,
    tool_use_id,
    payload: inner(record),
    timestamp: time,
  }),
  "as rows whose payload is JSON text": (record, time) => ({
    ...row(record),
    payload: JSON.stringify(inner(record)),
    timestamp: time,
  }),
};

for (const [how, wrap] of Object.entries(WRAPPERS)) {
  test(`hooks are read ${how}`, async (t) => {
    const model = await openModel(t);
    model.at(HOUR);
    for (const [index, record] of [start("a"), pre("t", "Read", "a"), post("t", "Read", "a"), stop("a")].entries()) {
      const wrapped = wrap(record, T0 + index * 1000);
      model.swarm.ingest(wrapped, { live: false, at: wrapped === record ? T0 + index * 1000 : undefined });
    }
    assertHas(model.agent("a"), { status: "completed", startedAt: T0, endedAt: T0 + 3000, toolCount: 1 });
    assertHas(model.swarm.lane("a").calls[0], { id: "t", name: "Read", start: T0 + 1000, end: T0 + 2000 });
    assert.deepEqual(model.problems(), []);
  });
}
