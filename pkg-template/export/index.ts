import type { Swarm } from "../model/api.js";
import { SwarmError } from "../model/errors.js";
import type { ExportContext } from "./content.js";
import { toMarkdown } from "./markdown.js";
import { otlpPieces, otlpRequests, toOtlp } from "./otlp.js";
import { type Outline, outlinesOf } from "./outline.js";
import { toTrace } from "./trace.js";

/** OpenTelemetry JSON, Chrome trace events for Perfetto, or a Markdown summary. More may be added. */
export type ExportFormat = "otlp" | "trace" | "markdown";

export interface ExportOptions {
  /** Default: every session. */
  sessionId?: string;
  /** Adds tasks, results, errors and previews of tool calls. Default: false. */
  includeContent?: boolean;
}

export interface OtlpRequestOptions extends ExportOptions {
  /** The most UTF-8 bytes in one request. A span that is larger by itself gets a request of its own. Default: 4 MiB. */
  maxRequestBytes?: number;
}

const EXPORTERS = { otlp: toOtlp, trace: toTrace, markdown: toMarkdown } satisfies Record<ExportFormat, unknown>;

/** @internal */
export const EXPORT_FORMATS = Object.keys(EXPORTERS) as ExportFormat[];

function select(swarm: Swarm, options: ExportOptions): { outlines: Outline[]; context: ExportContext } {
  if ("export" in swarm) {
    throw new SwarmError("invalid-argument", "This swarm is in a worker. Use await swarm.export(format, options).");
  }
  const { sessionId, includeContent = false } = options;
  if (typeof includeContent !== "boolean" || (sessionId !== undefined && typeof sessionId !== "string")) {
    throw new SwarmError("invalid-option", "`sessionId` must be a string, and `includeContent` true or false.");
  }
  const outlines = outlinesOf(swarm.getSnapshot()).filter(({ session }) => (sessionId ?? session.id) === session.id);
  return { outlines, context: { swarm, includeContent } };
}

/** The model as the text of a file. The same model gives the same text; an unknown session gives an empty export. */
export function exportSwarm(swarm: Swarm, format: ExportFormat, options: ExportOptions = {}): string {
  if (!EXPORT_FORMATS.includes(format)) {
    const remedy = `Use one of: ${EXPORT_FORMATS.join(", ")}.`;
    throw new SwarmError("unknown-format", `There is no export format ${JSON.stringify(format)}. ${remedy}`);
  }
  const { outlines, context } = select(swarm, options);
  try {
    return EXPORTERS[format](outlines, context);
  } catch (cause) {
    if (!(cause instanceof RangeError && /string length/i.test(cause.message))) throw cause;
    throw new SwarmError("memory-limit", "The export is too large for one string. Export one session at a time.", {
      cause,
    });
  }
}

/** The `otlp` export as bodies for `POST /v1/traces`. Each is made when it is asked for, and ends in a newline. */
export function exportOtlpRequests(swarm: Swarm, options: OtlpRequestOptions = {}): IterableIterator<string> {
  const { maxRequestBytes = 4 * 1024 * 1024 } = options;
  if (typeof maxRequestBytes !== "number" || !(maxRequestBytes >= 1)) {
    throw new SwarmError("invalid-option", "`maxRequestBytes` must be a number of at least 1.");
  }
  const { outlines, context } = select(swarm, options);
  return otlpRequests(outlines, context, maxRequestBytes);
}

/** @internal The text of `exportSwarm(swarm, "otlp")`, in small pieces. */
export function exportOtlpPieces(swarm: Swarm, options: ExportOptions): IterableIterator<string> {
  const { outlines, context } = select(swarm, options);
  return otlpPieces(outlines, context, Infinity);
}
