// Sources of one run that do not say, or not at first, whose they are.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, iso, openModel } from "../support/model.js";
import { writeCopilot } from "./generated/copilot.js";
import * as gemini from "./generated/gemini.js";
import * as opencode from "./generated/opencode.js";
import { makeScript } from "./generated/script.js";

/** The first script that runs to its end, and has a subagent at this depth. */
function scriptWith(depth) {
  for (let seed = 1; ; seed++) {
    const steps = makeScript(seed, depth > 1 ? ["nesting"] : []);
    if (steps.at(-1).kind === "exit" && steps.some(({ agent }) => agent.depth === depth)) return steps;
  }
}

const FIELDS = ["sessionId", "agentId", "depth", "status", "toolCount", "resultPreview"];
const outline = ({ swarm }) =>
  swarm
    .getSnapshot()
    .agents.map((agent) => FIELDS.map((field) => agent[field]).join(" "))
    .toSorted();

async function follow(t, records, check = () => undefined) {
  const model = await openModel(t, { stallMs: HOUR, abandonMs: HOUR });
  for (const { at, record, source } of records.toSorted((a, b) => a.at - b.at)) {
    model.feed(at, record, source);
    check(model, at);
  }
  return model;
}

test("Copilot's stream joins its session when its last line names that", async (t) => {
  const steps = scriptWith(2);
  const [sessionId, { at }] = [steps[0].agent.id, steps.at(-1)];
  const last = {
    at,
    source: "stream.jsonl",
    record: { type: "result", sessionId, exitCode: 0, timestamp: iso(T0 + at) },
  };
  const [file, stream] = [writeCopilot(steps, true), [...writeCopilot(steps, false), last]];
  const expected = outline(await follow(t, [...file, { ...last, source: file[0].source }]));
  for (const records of [stream, [...stream, ...file]]) {
    const model = await follow(t, records);
    assert.deepEqual(outline(model), expected);
    assert.deepEqual(
      model.swarm.getSnapshot().sessions.map(({ id }) => id),
      [sessionId],
    );
  }
});

test("Gemini's hooks and stream never show a subagent beside the one of its chat", async (t) => {
  const steps = gemini.asGeminiWorks(scriptWith(1));
  const calls = (time) => steps.filter(({ at }) => at <= time).flatMap((step) => step.calls ?? []);
  const records = [gemini.writeChats, gemini.writeStream, gemini.writeHooks].flatMap((write) => write(steps));
  const model = await follow(t, records, ({ subagents }, at) => {
    assert.ok(subagents().length <= calls(at).filter(({ child }) => child).length, `at ${at}`);
  });
  const chats = await follow(t, gemini.writeChats(steps));
  const ids = ({ subagents }) => subagents().map(({ id, status }) => `${id} ${status}`);
  assert.deepEqual(ids(model), ids(chats));
  assert.equal(model.fired("subagent:completed").length, chats.fired("subagent:completed").length);
});

test("a session that opencode's stream shows at work before it shows its parent becomes a subagent", async (t) => {
  const records = opencode.writeEvents(opencode.withRandomIds(scriptWith(2)));
  const isCreation = ({ record }) => record.type === "session.created";
  const namesChild = ({ record }) =>
    record.properties.part?.state?.status === "running" && record.properties.part.state.metadata;
  const updates = records
    .filter(isCreation)
    .map((it) => ({ ...it, at: records.at(-1).at, record: { ...it.record, type: "session.updated" } }));
  const late = [...records.filter((it) => !isCreation(it) && !namesChild(it)), ...updates];
  assert.deepEqual(outline(await follow(t, late)), outline(await follow(t, records)));
});

test("a permission that Gemini's hooks ask for goes to the subagent whose chat has the open call", async (t) => {
  const steps = gemini.asGeminiWorks(scriptWith(1));
  const { at, agent } = steps.find((step) => step.kind === "reply" && step.agent.parent);
  const hook = (name, fields) => ({
    hook_event_name: name,
    session_id: agent.parent.id,
    transcript_path: "/chats/session-1.jsonl",
    timestamp: iso(T0 + at),
    ...fields,
  });
  const model = await follow(t, gemini.writeChats(steps.filter((step) => step.at <= at)));
  model.feed(at, hook("Notification", { notification_type: "ToolPermission" }), "hooks");
  assert.deepEqual(
    [model.agent(agent.id).attention?.kind, model.agent(agent.parent.id).attention],
    ["permission", null],
  );
  model.feed(at + 1, hook("AfterTool", { tool_name: "tool" }), "hooks");
  assert.equal(model.agent(agent.id).status, "running");
});
