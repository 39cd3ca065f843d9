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
      "swarmlens.agent.background": agent.background,
      "swarmlens.agent.attempts": agent.attempts,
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

function spansOf({ session, rows }: Outline, context: ExportContext): SpanFacts[] {
  const spans = new Map<string, SpanFacts>();
  const traceId = traceIdOf(session.id);
  const add = (span: Omit<SpanFacts, "traceId">, more: Attributes): void => {
    const attributes = { ...span.attributes, "gen_ai.conversation.id": session.id, ...more };
    spans.set(span.spanId, { traceId, ...span, attributes });
  };
  const idOf = (row: OutlineRow): string => spanIdOf(row.type, row.of.id);
  const callIdOf = (row: OutlineRow, call: string | number): string => spanIdOf("tool", row.of.id, call);
  /** The call that started it, or failing that the row above it. */
  const parentOf = ({ parent, of }: OutlineRow): SpanFacts | undefined =>
    parent ? (spans.get(callIdOf(parent, of.spawnToolUseId ?? "")) ?? spans.get(idOf(parent))) : undefined;
  const namedAfterTasks = new Set(
    rows.map(({ type, of, parent }) => type === "agent" && parent && isNamedAfterTask(parent.of.name, of) && parent),
  );

  for (const row of rows) {
    const { status, startedAt, endedAt } = row.of;
    const parent = parentOf(row);
    const start = startedAt ?? endedAt ?? parent?.start ?? session.startedAt ?? 0;
    const lane = row.type === "agent" ? context.swarm.lane(row.of.id) : undefined;
    add(
      {
        spanId: idOf(row),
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
        "swarmlens.open": (endedAt === null && (isActive(status) || status === "idle" || status === "unknown")) || null,
        "swarmlens.undated": startedAt === null || null,
      },
    );
    const results = row.type === "agent" && context.includeContent ? toolResultsOf(context.swarm, row.of) : null;
    lane?.calls.forEach((call, index) => {
      const named = callIdOf(row, call.id || index);
      const spanId = spans.has(named) ? callIdOf(row, index) : named;
      const end = call.end ?? openEndOf(row, session, call.start);
      add(
        { spanId, parentSpanId: idOf(row), start: call.start, end, ...describeCall(call, results) },
        { "swarmlens.open": call.end === null || null },
      );
    });
  }
  return [...spans.values()];
}

/** One `ExportTraceServiceRequest`, on one line, as the collector's file receiver reads it. */
export function toOtlp(outlines: Outline[], context: ExportContext): string {
  const spans = outlines.flatMap((outline) => spansOf(outline, context).map(encodeSpan));
  const resource = { attributes: encodeAttributes({ "service.name": "swarmlens" }) };
  const scopeSpans = [{ scope: { name: "swarmlens" }, schemaUrl: SCHEMA_URL, spans }];
  return `${inertJson({ resourceSpans: [{ resource, scopeSpans }] })}\n`;
}
