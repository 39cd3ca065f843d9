// Chrome trace events, for Perfetto: a process for each session, a thread for each agent.
import type { Agent, Session } from "../model/rows.js";
import { inertJson } from "../text/inert.js";
import { resultTextOf, toolResultsOf, type ExportContext } from "./content.js";
import { openEndOf, type Outline, type OutlineRow } from "./outline.js";
import { labelOf } from "./summary.js";
import { dealOntoTracks, type Slice } from "./tracks.js";

interface TraceSlice extends Slice {
  name: string;
  cat: "agent" | "workflow" | "tool";
  toolUseId?: string | null;
  args: object;
}

/** A point on a thread, where an arrow starts or ends. */
interface Anchor {
  pid: number;
  tid: number;
  ts: number;
}

function agentArgs(agent: Agent, { swarm, includeContent }: ExportContext): object {
  const { agentId, type, model, reason, tokens, cost, taskPreview, error } = agent;
  const content = includeContent && { task: taskPreview, result: resultTextOf(swarm, agent), error };
  return { agentId, type, model, reason, tokens, cost, ...content };
}

function slicesOf(row: OutlineRow, session: Session, context: ExportContext): TraceSlice[] {
  const stretch = (start: number, end: number | null): Pick<Slice, "start" | "end"> => ({
    start,
    end: Math.max(start, end ?? openEndOf(row, session, start)),
  });
  const { name } = labelOf(row);
  if (row.type === "workflow") {
    const { startedAt, endedAt, status, memberCount, membersDone, membersFailed } = row.of;
    const args = { status, open: endedAt === null, memberCount, membersDone, membersFailed };
    return startedAt === null ? [] : [{ ...stretch(startedAt, endedAt), encloses: true, name, cat: "workflow", args }];
  }
  const { spans = [], calls = [] } = context.swarm.lane(row.of.id) ?? {};
  const results = context.includeContent ? toolResultsOf(context.swarm, row.of) : null;
  return [
    ...spans.map(({ start, end, cause, status, inferred }, index): TraceSlice => {
      // Totals go on the last span only, so that adding up a column counts them once.
      const totals = index === spans.length - 1 && agentArgs(row.of, context);
      const args = { status, cause, open: end === null, inferred, ...totals };
      return { ...stretch(start, end), encloses: true, name, cat: "agent", args };
    }),
    ...calls.map((call): TraceSlice => {
      const content = results && { input: call.preview, result: results.get(call.id) };
      const args = { id: call.id, status: call.status, open: call.end === null, ...content };
      return {
        ...stretch(call.start, call.end),
        encloses: false,
        name: call.name,
        cat: "tool",
        toolUseId: call.id,
        args,
      };
    }),
  ];
}

export function toTrace(outlines: Outline[], context: ExportContext): string {
  const starts = outlines.flatMap(({ session }) => session.startedAt ?? []);
  // Viewers hold nanoseconds in doubles, which would blur epoch times enough to break the nesting.
  const origin = starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : 0;
  const microseconds = (ms: number): number => Math.round((ms - origin) * 1000);
  const events: object[] = [];
  const describe = (kind: "process" | "thread", pid: number, tid: number, name: string): void => {
    events.push({ ph: "M", name: `${kind}_name`, pid, tid, args: { name } });
    events.push({ ph: "M", name: `${kind}_sort_index`, pid, tid, args: { sort_index: tid } });
  };
  let lastId = 0;

  for (const { session, rows } of outlines) {
    const pid = ++lastId;
    describe("process", pid, pid, session.name);
    const anchors = new Map<OutlineRow, Map<string | null, Anchor>>();
    for (const row of rows) {
      /** Its calls by their id, and under null its own first slice. */
      const own = new Map<string | null, Anchor>();
      anchors.set(row, own);
      dealOntoTracks(slicesOf(row, session, context)).forEach((slices, index) => {
        const tid = ++lastId;
        describe("thread", pid, tid, labelOf(row).name + (index > 0 ? " (parallel calls)" : ""));
        const placed = slices.map((slice) => ({ slice, ts: microseconds(slice.start), end: microseconds(slice.end) }));
        for (const { slice, ts, end } of placed.toSorted((a, b) => a.ts - b.ts || b.end - a.end)) {
          events.push({ ph: "X", name: slice.name, cat: slice.cat, pid, tid, ts, dur: end - ts, args: slice.args });
          const key = slice.encloses ? null : (slice.toolUseId ?? undefined);
          if (key !== undefined && !own.has(key)) own.set(key, { pid, tid, ts });
        }
      });
      const above = row.parent && anchors.get(row.parent);
      const [from, to] = [above?.get(row.of.spawnToolUseId) ?? above?.get(null), own.get(null)];
      if (from && to && from.ts <= to.ts) {
        const arrow = { name: "spawn", cat: "spawn", id: to.tid };
        events.push({ ph: "s", ...arrow, ...from }, { ph: "f", bp: "e", ...arrow, ...to });
      }
    }
  }
  const otherData = { origin: starts.length > 0 ? new Date(origin).toISOString() : null };
  return `${inertJson({ traceEvents: events, displayTimeUnit: "ms", otherData })}\n`;
}
