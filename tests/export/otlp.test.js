import assert from "node:assert/strict";
import { test } from "node:test";
import * as conventions from "@opentelemetry/semantic-conventions/incubating";
import { exportOtlpRequests, exportSwarm } from "swarmlens";
import { Request, withBase64Ids } from "../formats/records/otlp.js";
import { START } from "../support/transcript.js";
import { IDS, NOW, SESSION, hookSources, modelOf, runSources } from "./run.js";

function spansOf(swarm, options) {
  const { spans } = JSON.parse(exportSwarm(swarm, "otlp", options)).resourceSpans[0].scopeSpans[0];
  return spans.map((span) => ({
    ...span,
    attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
    times: [span.startTimeUnixNano, span.endTimeUnixNano].map((nanos) => Number(BigInt(nanos) / 1_000_000n) - START),
  }));
}

const idOf = ({ attributes }) =>
  attributes["gen_ai.agent.id"] ?? attributes["gen_ai.tool.call.id"] ?? attributes["gen_ai.workflow.name"];
const byId = (spans) => Object.fromEntries(spans.map((span) => [idOf(span), span]));

const SOURCES = runSources();
const swarm = await modelOf(SOURCES);

test("OpenTelemetry's protobuf definitions carry every field unchanged", () => {
  const request = JSON.parse(exportSwarm(swarm, "otlp", { includeContent: true }), withBase64Ids);
  const wire = Request.encode(Request.fromObject(request)).finish();
  assert.deepEqual(Request.toObject(Request.decode(wire), { longs: String, bytes: String }), request);
});

test("every attribute is in the semantic conventions, or in our own namespace", () => {
  const known = new Set(Object.values(conventions));
  const spans = spansOf(swarm, { includeContent: true });
  const keys = new Set(spans.flatMap(({ attributes }) => Object.keys(attributes)));
  assert.deepEqual(
    [...keys].filter((key) => !known.has(key) && !key.startsWith("swarmlens.")),
    [],
  );
  assert.deepEqual(
    new Set(spans.map(({ attributes }) => attributes[conventions.ATTR_GEN_AI_OPERATION_NAME])),
    new Set([
      conventions.GEN_AI_OPERATION_NAME_VALUE_INVOKE_AGENT,
      conventions.GEN_AI_OPERATION_NAME_VALUE_INVOKE_WORKFLOW,
      conventions.GEN_AI_OPERATION_NAME_VALUE_EXECUTE_TOOL,
    ]),
  );
});

test("agents hang under the call that started them, and members under their workflow", () => {
  const spans = spansOf(swarm);
  const names = new Map(spans.map((span) => [span.spanId, idOf(span)]));
  assert.deepEqual(Object.fromEntries(spans.map((span) => [idOf(span), names.get(span.parentSpanId)])), {
    [SESSION]: undefined,
    toolu_search: SESSION,
    [IDS.search]: "toolu_search",
    toolu_read_0000: IDS.search,
    toolu_bash_0000: IDS.search,
    toolu_nested: IDS.search,
    [IDS.nested]: "toolu_nested",
    toolu_failing: SESSION,
    [IDS.failing]: "toolu_failing",
    toolu_workflow_0000: SESSION,
    audit: "toolu_workflow_0000",
    [IDS.scan]: "audit",
    [IDS.fix]: "audit",
  });
});

test("spans have their names, times and outcomes", () => {
  const spans = byId(spansOf(swarm));
  const facts = ({ name, times, status, attributes }) => [name, times, status?.code, attributes["error.type"]];
  assert.deepEqual(facts(spans.toolu_read_0000), ["execute_tool Read", [2000, 3000], undefined, undefined]);
  assert.deepEqual(facts(spans.toolu_bash_0000), ["execute_tool Bash", [2500, 4000], 2, "tool_error"]);
  assert.deepEqual(facts(spans[IDS.failing]), ["invoke_agent Explore", [1200, 3200], 2, "failed"]);
  assert.equal(spans.audit.name, "invoke_workflow audit");
  assert.equal(spans[IDS.search].attributes["gen_ai.agent.description"], "Find the bug");
  assert.equal(spans[IDS.search].attributes["gen_ai.provider.name"], "anthropic");
});

test("input tokens include cached ones, and a sum over all spans counts each once", () => {
  const sum = (key) =>
    spansOf(swarm).reduce((total, { attributes }) => total + Number(attributes[`gen_ai.usage.${key}`] ?? 0), 0);
  const keys = ["input_tokens", "output_tokens", "cache_read.input_tokens", "cache_creation.input_tokens"];
  assert.deepEqual(keys.map(sum), [34_100, 2000, 30_000, 4000]);
});

test("prompts, results and errors are left out, even where one has become a name", () => {
  assert.equal(swarm.getSnapshot().agents.find(({ agentId }) => agentId === IDS.failing).taskPreview, "SECRET check");
  assert.doesNotMatch(exportSwarm(swarm, "otlp"), /SECRET/);
});

test("a name that comes from the task is left out", async () => {
  const sources = SOURCES.filter(({ source }) => source.endsWith(`${IDS.search}.jsonl`));
  const unnamed = await modelOf(sources);
  assert.ok(unnamed.getSnapshot().agents.some(({ name }) => name === "SECRET search"));
  assert.doesNotMatch(exportSwarm(unnamed, "otlp"), /SECRET/);
});

test("includeContent adds them", () => {
  const spans = byId(spansOf(swarm, { includeContent: true }));
  const parts = (content) => [{ type: "text", content }];
  const { attributes } = spans[IDS.search];
  assert.deepEqual(JSON.parse(attributes["gen_ai.input.messages"]), [{ role: "user", parts: parts("SECRET search") }]);
  assert.deepEqual(JSON.parse(attributes["gen_ai.output.messages"]), [
    { role: "assistant", parts: parts("SECRET answer"), finish_reason: "stop" },
  ]);
  assert.match(spans.toolu_read_0000.attributes["gen_ai.tool.call.arguments"], /SECRET\.txt/);
  assert.equal(spans.toolu_read_0000.attributes["gen_ai.tool.call.result"], "SECRET contents");
  assert.match(spans[IDS.failing].status.message, /SECRET overloaded/);
});

test("ids are well formed, distinct, and the same whatever else is in the model", async () => {
  const other = runSources({ session: "99999999-2222-4333-8444-555555555555" });
  const both = await modelOf([...other, ...SOURCES.toReversed()], { now: () => NOW + 5000 });
  const spans = spansOf(both);
  assert.equal(new Set(spans.map(({ spanId }) => spanId)).size, 26);
  assert.equal(new Set(spans.map(({ traceId }) => traceId)).size, 2);
  for (const { traceId, spanId } of spans) assert.match(`${traceId} ${spanId}`, /^[0-9a-f]{32} [0-9a-f]{16}$/);
  assert.equal(exportSwarm(both, "otlp", { sessionId: SESSION }), exportSwarm(swarm, "otlp"));
});

test("an open span ends at the last record and says so, and keeps its id once it closes", async () => {
  const start = [
    ["SubagentStart", 0],
    ["PreToolUse", 500, { tool_name: "Read", tool_use_id: "t1" }],
  ];
  const open = byId(spansOf(await modelOf(hookSources(start), { now: () => START + 9000 })));
  assert.deepEqual([open.a1.times, open.a1.attributes["swarmlens.open"]], [[0, 500], true]);
  assert.equal(open.t1.attributes["swarmlens.open"], true);
  const closed = byId(spansOf(await modelOf(hookSources([...start, ["SubagentStop", 900]]))));
  assert.deepEqual([closed.a1.times, closed.a1.attributes["swarmlens.open"]], [[0, 900], undefined]);
  assert.deepEqual([closed.a1.spanId, closed.t1.spanId], [open.a1.spanId, open.t1.spanId]);
});

test("a second start is an event on the agent's one span", async () => {
  const events = [
    ["SubagentStart", 0],
    ["SubagentStop", 1000],
    ["SubagentStart", 2000],
    ["SubagentStop", 3000],
  ];
  const { a1 } = byId(spansOf(await modelOf(hookSources(events))));
  assert.deepEqual(a1.times, [0, 3000]);
  assert.deepEqual(a1.events, [{ name: "swarmlens.retry", timeUnixNano: `${START + 2000}000000` }]);
});

test("an agent without times is kept, with no length, and marked", async () => {
  const { a1 } = byId(
    spansOf(
      await modelOf(
        hookSources([
          ["SubagentStart", null],
          ["SubagentStop", null],
        ]),
      ),
    ),
  );
  assert.equal(a1.startTimeUnixNano, a1.endTimeUnixNano);
  assert.deepEqual([a1.attributes["swarmlens.undated"], a1.attributes["swarmlens.open"]], [true, undefined]);
});

const rawSpansOf = (request) => JSON.parse(request).resourceSpans[0].scopeSpans[0].spans;

test("requests of any size hold every span once, and each is as full as its size allows", async () => {
  const model = await modelOf(runSources({ description: "Prüfe ☕ 🌱".repeat(9) }));
  const whole = exportSwarm(model, "otlp");
  const size = Buffer.byteLength(whole);
  for (const maxRequestBytes of [1, 1500, 2500, 6000, size - 1, size]) {
    const requests = [...exportOtlpRequests(model, { maxRequestBytes })];
    assert.deepEqual(requests.flatMap(rawSpansOf), rawSpansOf(whole));
    for (const [index, request] of requests.entries()) {
      assert.match(request, /^.+\n$/);
      assert.ok(Buffer.byteLength(request) <= maxRequestBytes || rawSpansOf(request).length === 1);
      const next = requests[index + 1] && JSON.stringify(rawSpansOf(requests[index + 1])[0]);
      assert.ok(!next || Buffer.byteLength(`${request},${next}`) > maxRequestBytes);
    }
  }
});

test("a request is made only when it is asked for", () => {
  const asked = [];
  const watched = { getSnapshot: () => swarm.getSnapshot(), lane: (id) => (asked.push(id), swarm.lane(id)) };
  exportOtlpRequests(watched, { maxRequestBytes: 1 }).next();
  assert.deepEqual(asked, [swarm.getSnapshot().sessions[0].mainId]);
});

test("an empty export is one request, and a size that is no positive number is refused at once", () => {
  assert.deepEqual([...exportOtlpRequests(swarm, { sessionId: "nobody" })].map(rawSpansOf), [[]]);
  for (const maxRequestBytes of [0, -1, NaN, "4096", null]) {
    assert.throws(() => exportOtlpRequests(swarm, { maxRequestBytes }), { code: "invalid-option" });
  }
});
