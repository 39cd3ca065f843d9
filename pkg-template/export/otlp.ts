// OpenTelemetry traces by the GenAI conventions: one trace for each session.
import type { Agent, Dispatch, LaneCall, Session } from "../model/rows.js";
import { isActive } from "../model/status.js";
import { inertJson } from "../text/inert.js";
import { isNamedAfterTask, resultTextOf, toolResultsOf, type ExportContext } from "./content.js";
import { encodeAttributes, encodeSpan, spanIdOf, traceIdOf, type Attributes, type SpanFacts } from "./otlp-json.js";
import { openEndOf, type Outline, type OutlineRow } from "./outline.js";

const SCHEMA_URL = "https://opentelemetry.io/schemas/1.41.0";

const PROVIDERS: [RegExp, string][] = [
  [/^([a-z-]+\.)?anthropic\./, "aws.bedrock"],
  [/\bclaude\b|^(haiku|sonnet|opus)$/, "anthropic"],
  [/\b(gpt|codex|o\d)\b/, "openai"],
  [/\bgemini\b/, "gcp.gen_ai"],
];

/** The conventions require a provider, and the model's name is all that tells it. */
const providerOf = (model: string | null): string =>
  PROVIDERS.find(([pattern]) => pattern.test(model ?? ""))?.[1] ?? "unknown";

const messages = (role: string, content: string | null, rest: object = {}): string | null =>
  content === null ? null : JSON.stringify([{ role, parts: [{ type: "text", content }], ...rest }]);

/** What differs between the span of an agent and that of a workflow. */
type Description = Pick<SpanFacts, "name" | "attributes" | "failure">;

function describeAgent(agent: Agent, session: Session, { swarm, includeContent }: ExportContext): Description {
  const { tokens, cost } = agent;
  const name = agent.kind === "main" ? "main" : (agent.type ?? agent.kind);
  const failed = agent.status === "failed" || agent.status === "abandoned";
  const finish = { finish_reason: failed ? "error" : "stop" };
  return {
    name: `invoke_agent ${name}`,
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": providerOf(agent.model ?? session.model),
      "gen_ai.agent.id": agent.agentId,
      "gen_ai.agent.name": name,
      "gen_ai.agent.description": includeContent || !isNamedAfterTask(agent.name, agent) ? agent.name : null,
      "gen_ai.request.model": agent.model,
      "gen_ai.usage.input_tokens": tokens && tokens.input + tokens.cacheRead + tokens.cacheWrite,
      "gen_ai.usage.output_tokens": tokens?.output,
      "gen_ai.usage.cache_read.input_tokens": tokens?.cacheRead,
      "gen_ai.usage.cache_creation.input_tokens": tokens?.cacheWrite,
      "gen_ai.input.messages": includeContent ? messages("user", agent.taskPreview) : null,
      "gen_ai.output.messages": includeContent ? messages("assistant", resultTextOf(swarm, agent), finish) : null,
      "swarmlens.reason": agent.reason,
      "swarmlens.inferred": agent.inferred,
      "swarmlens.agent.kind": agent.kind,
      "swarmlens.agent.type": agent.kind === "main" ? agent.type : null,
      "swarmlens.agent.background": agent.background,
      "swarmlens.agent.attempts": agent.attempts,
      "swarmlens.agent.waiting_call_id": agent.attention?.toolUseId,
      "swarmlens.agent.phase": agent.phase,
      "swarmlens.usage.exact": tokens?.exact,
      "swarmlens.cost.usd": cost && { double: cost.usd },
      "swarmlens.cost.partial": cost?.partial,
    },
    failure: failed ? { type: agent.status, message: includeContent ? agent.error : null } : null,
  };
}

/** It carries no tokens: its members do, and a back end would add both. */
function describeWorkflow(workflow: Dispatch, nameIsContent: boolean, { includeContent }: ExportContext): Description {
  const name = includeContent || !nameIsContent ? workflow.name : null;
  return {
    name: name === null ? "invoke_workflow" : `invoke_workflow ${name}`,
    attributes: {
      "gen_ai.operation.name": "invoke_workflow",
      "gen_ai.workflow.name": name,
      "swarmlens.workflow.call_id": workflow.spawnToolUseId,
      "swarmlens.workflow.members": workflow.memberCount,
      "swarmlens.workflow.members_done": workflow.membersDone,
      "swarmlens.workflow.members_failed": workflow.membersFailed,
    },
    failure: workflow.status === "failed" || workflow.status === "abandoned" ? { type: workflow.status } : null,
  };
}

function describeCall(call: LaneCall, results: Map<string | null, string> | null): Description {
  return {
    name: `execute_tool ${call.name}`,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.name,
      "gen_ai.tool.call.id": call.id,
      "gen_ai.tool.call.arguments": results && call.preview,
      "gen_ai.tool.call.result": results?.get(call.id),
      "swarmlens.status": call.status,
    },
    failure: call.status === "error" ? { type: "tool_error" } : null,
  };
}

/** The spans of one session, parents first. Only one agent's calls are held at a time. */
function* spansOf({ session, rows }: Outline, context: ExportContext): Generator<SpanFacts> {
  const traceId = traceIdOf(session.id);
  const idOf = (row: OutlineRow): string => spanIdOf(row.type, row.of.id);
  const callIdOf = (row: OutlineRow, call: string | number): string => spanIdOf("tool", row.of.id, call);
  const spawnIdOf = ({ parent, of }: OutlineRow): string | null => parent && callIdOf(parent, of.spawnToolUseId ?? "");
  const spawnIds = new Set(rows.map(spawnIdOf));
  /** The spans so far that can be parents. */
  const parents = new Map<string | null, Pick<SpanFacts, "spanId" | "start">>();
  const namedAfterTasks = new Set(
    rows.map(({ type, of, parent }) => type === "agent" && parent && isNamedAfterTask(parent.of.name, of) && parent),
  );
  const agentIds = new Set<string>();
  const complete = (span: Omit<SpanFacts, "traceId">, more: Attributes): SpanFacts => ({
    traceId,
    ...span,
    attributes: { ...span.attributes, "gen_ai.conversation.id": session.id, ...more },
  });

  for (const row of rows) {
    const { status, startedAt, endedAt } = row.of;
    const rowId = idOf(row);
    // The call that started it, or failing that the row above it.
    const parent = row.parent ? (parents.get(spawnIdOf(row)) ?? parents.get(idOf(row.parent))) : undefined;
    const start = startedAt ?? endedAt ?? parent?.start ?? session.startedAt ?? 0;
    const lane = row.type === "agent" ? context.swarm.lane(row.of.id) : undefined;
    const isNamesake = row.type === "agent" && agentIds.has(row.of.agentId);
    if (row.type === "agent") agentIds.add(row.of.agentId);
    parents.set(rowId, { spanId: rowId, start });
    yield complete(
      {
        spanId: rowId,
        parentSpanId: parent?.spanId,
        start,
        end: endedAt ?? (startedAt === null ? start : openEndOf(row, session, start)),
        events: lane?.spans
          .filter(({ cause }) => cause !== "spawn")
          .map((span) => ({ name: `swarmlens.${span.cause}`, at: span.start })),
        ...(row.type === "agent"
          ? describeAgent(row.of, session, context)
          : describeWorkflow(row.of, namedAfterTasks.has(row), context)),
      },
      {
        "swarmlens.status": status,
        "swarmlens.agent.id": isNamesake ? row.of.id : null,
        "swarmlens.open": (endedAt === null && (isActive(status) || status === "idle" || status === "unknown")) || null,
        "swarmlens.undated": startedAt === null || null,
        "swarmlens.workflow.id": [row, row.parent].find((each) => each?.type === "workflow")?.of.id,
      },
    );
    const results = row.type === "agent" && context.includeContent ? toolResultsOf(context.swarm, row.of) : null;
    const callIds = new Set<string>();
    for (const [index, call] of lane?.calls.entries() ?? []) {
      const spanId = callIdOf(row, call.id && !callIds.has(call.id) ? call.id : index);
      if (call.id) callIds.add(call.id);
      if (spawnIds.has(spanId)) parents.set(spanId, { spanId, start: call.start });
      const end = call.end ?? openEndOf(row, session, call.start);
      yield complete(
        { spanId, parentSpanId: rowId, start: call.start, end, ...describeCall(call, results) },
        { "swarmlens.open": call.end === null || null },
      );
    }
  }
}

const RESOURCE = inertJson({ attributes: encodeAttributes({ "service.name": "swarmlens" }) });
const SCOPE = `"scope":{"name":"swarmlens"},"schemaUrl":"${SCHEMA_URL}"`;
const OPENING = `{"resourceSpans":[{"resource":${RESOURCE},"scopeSpans":[{${SCOPE},"spans":[`;
const CLOSING = "]}]}]}\n";

/**
 * The text of `ExportTraceServiceRequest`s, a span at a time. Each request is one line, as the collector's file
 * receiver reads them, of at most `maxBytes` with its newline. A span that fits no request gets one to itself.
 */
export function* otlpPieces(outlines: Outline[], context: ExportContext, maxBytes: number): Generator<string> {
  const encoder = new TextEncoder();
  let room: number | null = null;
  for (const outline of outlines) {
    for (const span of spansOf(outline, context)) {
      const text = inertJson(encodeSpan(span));
      const bytes = maxBytes === Infinity ? 0 : encoder.encode(text).length;
      if (room !== null && bytes < room) {
        room -= bytes + ",".length;
        yield `,${text}`;
        continue;
      }
      if (room !== null) yield CLOSING;
      room = maxBytes - OPENING.length - bytes - CLOSING.length;
      yield OPENING + text;
    }
  }
  yield room === null ? OPENING + CLOSING : CLOSING;
}

/** The requests, each whole. */
export function* otlpRequests(outlines: Outline[], context: ExportContext, maxBytes: number): Generator<string> {
  let request = "";
  for (const piece of otlpPieces(outlines, context, maxBytes)) {
    request += piece;
    if (!piece.endsWith(CLOSING)) continue;
    yield request;
    request = "";
  }
}

/** Everything in one request. */
export function toOtlp(outlines: Outline[], context: ExportContext): string {
  return [...otlpPieces(outlines, context, Infinity)].join("");
}
