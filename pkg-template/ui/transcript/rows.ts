// Lays one agent's history out as the rows of its transcript.
import type { Agent, Dispatch, Entry, SubagentSegment, ToolPair } from "../../model/rows.js";
import { isEnded } from "../../model/status.js";
import { loneResult, pairsIn } from "../shared/call-line.js";
import { runTitles, startAlike } from "../shared/text/agent-texts.js";

export type TranscriptRow = { readonly key: string } & (
  | { readonly kind: "task" | "dropped" }
  | { readonly kind: "run"; readonly run: SubagentSegment; readonly title: string }
  | { readonly kind: "entry"; readonly entry: Entry }
  | { readonly kind: "call"; readonly pair: ToolPair }
  /** An agent or a workflow that it started, or a member. Its `id` is the key. */
  | { readonly kind: "child" }
  /** How an earlier run ended, or with no `run` the last. `said` tells that the entry before it holds its text. */
  | { readonly kind: "outcome"; readonly run: SubagentSegment | null; readonly said: boolean }
);

export interface Conversation {
  agent: Agent;
  entries: readonly Entry[];
  thoughts: readonly Entry[];
  /** Whether the entries reach the agent's latest. */
  complete: boolean;
  /** Empty unless it has run more than once. */
  runs: readonly SubagentSegment[];
  /** In the order in which they started. */
  children: readonly (Agent | Dispatch)[];
}

const comesBefore = (thought: Entry, entry: Entry): boolean =>
  thought.source === entry.source
    ? thought.offset <= entry.offset
    : (thought.at ?? Infinity) <= (entry.at ?? -Infinity);

export function layOut({ agent, entries, thoughts, complete, runs, children }: Conversation): TranscriptRow[] {
  const rows: TranscriptRow[] = [];
  const pairs = pairsIn(entries);
  const called = new Set([...pairs.values()].map(({ id }) => id));
  called.delete(null);
  const byCall = new Map<string | null, (Agent | Dispatch)[]>();
  for (const child of children) {
    const key = called.has(child.spawnToolUseId) ? child.spawnToolUseId : null;
    if (!byCall.get(key)?.push(child)) byCall.set(key, [child]);
  }
  // Children with no call here go by their time. They are taken from the end.
  const unplaced = byCall.get(null)?.toReversed() ?? [];
  byCall.delete(null);
  const addChildrenUntil = (time: number): void => {
    while (unplaced.length > 0 && (unplaced.at(-1)!.startedAt ?? Infinity) <= time)
      rows.push({ kind: "child", key: unplaced.pop()!.id });
  };

  let nextThought = 0;
  const addThoughtsBefore = (entry: Entry | null): void => {
    for (; nextThought < thoughts.length; nextThought++) {
      const thought = thoughts[nextThought]!;
      if (entry && !comesBefore(thought, entry)) return;
      rows.push({ kind: "entry", key: thought.id, entry: thought });
    }
  };

  const addEntry = (entry: Entry): void => {
    addThoughtsBefore(entry);
    addChildrenUntil((entry.at ?? -Infinity) - 1);
    if (entry.kind === "tool-call") {
      rows.push({ kind: "call", key: entry.id, pair: pairs.get(entry.id)! });
      for (const { id } of byCall.get(entry.toolUseId) ?? []) rows.push({ kind: "child", key: id });
      byCall.delete(entry.toolUseId);
    } else if (entry.kind !== "tool-result") rows.push({ kind: "entry", key: entry.id, entry });
    else if (!called.has(entry.toolUseId)) rows.push({ kind: "call", key: entry.id, pair: loneResult(entry) });
  };
  const addOutcome = (run: SubagentSegment | null, text: string | null | undefined): void => {
    const last = rows.findLast(({ kind }) => kind !== "child");
    const said = last?.kind === "entry" && startAlike(last.entry.preview, text ?? "");
    rows.push({ kind: "outcome", key: `${run?.id ?? agent.id} outcome`, run, said });
  };

  const titles = runTitles(runs);
  let next = 0;
  for (let index = 0; index < Math.max(1, runs.length); index++) {
    const run = runs.length > 1 ? runs[index] : undefined;
    const isLast = index >= runs.length - 1;
    const own = entries.slice(next, isLast ? undefined : next + (run?.attribution === "exact" ? run.eventCount : 0));
    next += own.length;
    if (run) rows.push({ kind: "run", key: `${run.id} head`, run, title: titles[index]! });
    if (index === 0) {
      const hasPrompt = own.some(
        ({ kind, preview }) => kind !== "text" && startAlike(preview, agent.taskPreview ?? ""),
      );
      const known = complete || own.length > 0;
      if (known && agent.taskPreview !== null && agent.kind !== "main" && !hasPrompt)
        rows.push({ kind: "task", key: `${agent.id} task` });
      if (agent.droppedEventCount > 0) rows.push({ kind: "dropped", key: `${agent.id} dropped` });
    }
    own.forEach(addEntry);
    if (!complete && next >= entries.length) return rows;
    if (run && !isLast) {
      addChildrenUntil(run.endTime ?? -Infinity);
      addOutcome(run, run.stopEvent?.preview);
    }
  }
  addThoughtsBefore(null);
  addChildrenUntil(Infinity);
  if (isEnded(agent.status)) addOutcome(null, agent.error ?? agent.resultPreview);
  return rows;
}

/** Whether a row shows this entry. */
export const holds = (row: TranscriptRow, { id }: Entry): boolean =>
  row.key === id || (row.kind === "call" && row.pair.result?.id === id);
