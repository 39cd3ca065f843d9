import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, assertHas, iso, openModel } from "../support/model.js";
import { messages, request, span, toProtobuf, traceIdOf } from "./records/otlp.js";

const LONG_REPLY = "The total is 6 €. ".repeat(40);

const operation = (name, attributes) => ({ "gen_ai.operation.name": name, ...attributes });
const usage = (input, output) => ({ "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": output });

/** A main agent that asks one subagent, in the order that the spans end. */
function run({ trace = "trace", conversation = "s1", at = 0 } = {}) {
  const make = (id, parent, from, to, attributes) =>
    span({ trace, id, parent, from: at + from, to: at + to }, attributes);
  return [
    make("first", "lead", 10, 20, operation("chat", usage(100, 1))),
    make(
      "reply",
      "pricer",
      50,
      60,
      operation("chat", { ...usage(10, 2), "gen_ai.output.messages": messages("assistant", LONG_REPLY) }),
    ),
    make("pricer", "ask", 40, 70, operation("invoke_agent", usage(10, 2))),
    make("ask", "lead", 30, 80, operation("execute_tool", { "gen_ai.tool.call.id": `call-${trace}` })),
    make("lead", undefined, 0, 90, operation("invoke_agent", { "gen_ai.conversation.id": conversation })),
  ];
}

async function read(t, files, options) {
  const model = await openModel(t, {
    readSource: ({ source, offset, length }) => bytesOf(files[source]).subarray(offset, offset + length),
    ...options,
  });
  model.at(HOUR);
  for (const [source, file] of Object.entries(files)) {
    model.swarm.ingest(bytesOf(file), { source, live: false });
    model.swarm.end(source);
  }
  return model;
}

const bytesOf = (file) => (file instanceof Uint8Array ? file : Buffer.from(JSON.stringify(file)));
const rowsOf = ({ swarm }) => swarm.getSnapshot().agents.map((agent) => ({ ...agent, revision: 0 }));

test("a trace gives the same rows in one request, a span to a file in either order, and as protobuf", async (t) => {
  const whole = await read(t, [request(run())]);
  const [main, pricer] = whole.swarm.getSnapshot().agents;
  assertHas(main, { sessionId: "s1", status: "idle", toolCount: 1 });
  assertHas(pricer, { parentId: main.id, type: "pricer", status: "completed", spawnToolUseId: "call-trace" });
  assert.deepEqual([main.tokens.input, pricer.tokens.input], [100, 10]);
  const single = run().map((one) => request([one]));
  for (const files of [single, single.toReversed(), single.map(toProtobuf), [Buffer.concat(single.map(toProtobuf))]]) {
    const model = await read(t, files);
    assert.deepEqual(
      [rowsOf(model), model.swarm.getSnapshot().sessions.length, model.problems()],
      [rowsOf(whole), 1, []],
    );
  }
});

test("the traces of one conversation are one session, and a trace without one is its own", async (t) => {
  const traces = [run(), run({ trace: "second", at: 1000 }), run({ trace: "third", conversation: null, at: 2000 })];
  const { sessions } = (await read(t, traces.map(request))).swarm.getSnapshot();
  assert.deepEqual(
    sessions.map(({ id, status, subagentCount, producer }) => [id, status, subagentCount, producer]),
    [
      ["s1", "idle", 2, "opentelemetry"],
      [traceIdOf("third"), "completed", 1, "opentelemetry"],
    ],
  );
});

test("a trace that has nothing to do with agents makes no session", async (t) => {
  const spans = [span({ id: "SELECT", parent: "GET /", from: 1, to: 2 }), span({ id: "GET /", from: 0, to: 3 })];
  for (const sent of [spans, spans.slice(0, 1)]) {
    const { sessions, agents } = (await read(t, [request(sent)])).swarm.getSnapshot();
    assert.deepEqual([sessions, agents], [[], []]);
  }
});

test("a trace whose root never came keeps its subagent and all its tokens", async (t) => {
  const model = await read(t, [request(run().slice(0, -1))]);
  assertHas(
    model.subagents().find(({ type }) => type === "pricer"),
    { status: "completed" },
  );
  assert.deepEqual(
    model.swarm.getSnapshot().sessions.map(({ tokens }) => tokens.input),
    [110],
  );
});

test("spans that name each other as parents lose nothing", async (t) => {
  const circle = [
    span({ id: "a", parent: "b", from: 0, to: 1 }, operation("chat", usage(3, 1))),
    span({ id: "b", parent: "a", from: 0, to: 1 }, operation("execute_tool")),
  ];
  const [session] = (await read(t, [request(circle)])).swarm.getSnapshot().sessions;
  assert.deepEqual([session.tokens.input, session.toolCount], [3, 1]);
});

test("a whole reply is read back from JSON and from protobuf", async (t) => {
  for (const file of [request(run()), Buffer.concat(run().map((one) => toProtobuf(request([one]))))]) {
    const model = await read(t, [file]);
    const entry = model.swarm.history(model.subagents()[0].id).items.find(({ kind }) => kind === "text");
    assert.deepEqual([entry.truncated, await model.swarm.readText(entry)], [true, LONG_REPLY]);
  }
});

test("protobuf has the size limit of JSON, and a cut file keeps what was whole", async (t) => {
  const [large, small] = [request(run().slice(0, 2)), request(run().slice(4))];
  for (const encode of [bytesOf, toProtobuf]) {
    const limited = await read(t, [Buffer.concat([large, small].map(encode))], { maxRecordBytes: 1024 });
    assert.deepEqual([limited.problems(), rowsOf(limited).length], [["record-too-large"], 1]);
    const cut = await read(t, [Buffer.concat([small, large].map(encode)).subarray(0, -9)]);
    assert.deepEqual([cut.problems(), rowsOf(cut).length], [["broken-record"], 1]);
  }
});

const claude = (kind, shape, attributes) =>
  span(
    { name: `claude_code.${kind}`, ...shape },
    { "session.id": "s1", "gen_ai.conversation.id": "s1", ...attributes },
  );

test("a subagent of Claude Code's that is cut short ends as its call does", async (t) => {
  const call = { tool_use_id: "t1", tool_name: "Agent" };
  for (const [errorClass, status] of Object.entries({ AbortError: "stopped", Error: "failed" })) {
    const spans = [
      claude("llm_request", { id: "r", parent: "run", from: 20, to: 30 }, { agent_id: "a1", stop_reason: "tool_use" }),
      claude(
        "tool.execution",
        { id: "run", parent: "call", from: 11, to: 40, error: "Cut" },
        { ...call, error_class: errorClass },
      ),
      claude("tool", { id: "call", parent: "turn", from: 10, to: 41 }, call),
      claude("interaction", { id: "turn", from: 0, to: 50 }),
    ];
    const model = await read(
      t,
      spans.map((one) => request([one])),
    );
    assert.deepEqual(
      model.subagents().map((row) => [row.agentId, row.status, row.spawnToolUseId]),
      [["a1", status, "t1"]],
    );
  }
});

test("a trace beside its producer's own log adds no agent, and its session's error fails none that went on", async (t) => {
  const event = (at, type, data, agentId) => ({
    type,
    data,
    agentId,
    id: `e${at}`,
    parentId: null,
    timestamp: iso(T0 + at),
  });
  const log = [
    event(0, "session.start", { sessionId: "s1" }),
    event(10, "tool.execution_start", { toolCallId: "c1", toolName: "task", arguments: {} }),
    event(20, "subagent.started", { toolCallId: "c1", agentName: "explore" }, "scout"),
    event(80, "assistant.message", { content: "Found" }, "scout"),
    event(81, "assistant.turn_end", {}, "scout"),
  ];
  const named = (name, more) => operation(name, { "gen_ai.conversation.id": "s1", ...more });
  const trace = request([
    span({ id: "run", parent: "call", from: 20, to: 50, error: "Session error" }, named("invoke_agent")),
    span({ id: "call", parent: "root", from: 10, to: 90 }, named("execute_tool", { "gen_ai.tool.call.id": "c1" })),
    span({ id: "root", from: 0, to: 100 }, named("invoke_agent")),
  ]);
  const sources = Object.entries({ "events.jsonl": log, "trace.json": [trace] });
  for (const order of [sources, sources.toReversed()]) {
    const model = await openModel(t);
    model.at(HOUR);
    for (const [source, records] of order) {
      model.file(source, records);
      model.swarm.getSnapshot();
    }
    assert.equal(model.subagents().length, 1);
    assertHas(model.agent("scout"), { status: "completed", attempts: 1, spawnToolUseId: "c1" });
  }
});
