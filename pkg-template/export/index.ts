import type { Swarm } from "../model/api.js";
import { SwarmError } from "../model/errors.js";
import { toMarkdown } from "./markdown.js";
import { toOtlp } from "./otlp.js";
import { outlinesOf } from "./outline.js";
import { toTrace } from "./trace.js";

/** OpenTelemetry JSON, Chrome trace events for Perfetto, or a Markdown summary. More may be added. */
export type ExportFormat = "otlp" | "trace" | "markdown";

export interface ExportOptions {
  /** Default: every session. */
  sessionId?: string;
  /** Adds tasks, results, errors and previews of tool calls. Default: false. */
  includeContent?: boolean;
}

const EXPORTERS = { otlp: toOtlp, trace: toTrace, markdown: toMarkdown } satisfies Record<ExportFormat, unknown>;

/** @internal */
export const EXPORT_FORMATS = Object.keys(EXPORTERS) as ExportFormat[];

/** The model as the text of a file. The same model gives the same text; an unknown session gives an empty export. */
export function exportSwarm(swarm: Swarm, format: ExportFormat, options: ExportOptions = {}): string {
  if (!EXPORT_FORMATS.includes(format)) {
    const remedy = `Use one of: ${EXPORT_FORMATS.join(", ")}.`;
    throw new SwarmError("unknown-format", `There is no export format ${JSON.stringify(format)}. ${remedy}`);
  }
  const { sessionId, includeContent = false } = options;
  if (typeof includeContent !== "boolean" || (sessionId !== undefined && typeof sessionId !== "string")) {
    throw new SwarmError("invalid-option", "`sessionId` must be a string, and `includeContent` true or false.");
  }
  const outlines = outlinesOf(swarm.getSnapshot()).filter(({ session }) => (sessionId ?? session.id) === session.id);
  try {
    return EXPORTERS[format](outlines, { swarm, includeContent });
  } catch (cause) {
    if (!(cause instanceof RangeError && /string length/i.test(cause.message))) throw cause;
    throw new SwarmError("memory-limit", "The export is too large for one string. Export one session at a time.", {
      cause,
    });
  }
}
