// The tree's columns, and the order of siblings by one of them.
import type { Agent, Dispatch, Session } from "../../model/rows.js";
import { totalTokens } from "../../text/figures.js";
import type { SwarmColumn, SwarmSort } from "../api.js";
import { type ForestNode, subjectOf } from "../shared/forest.js";
import { attempt } from "../shared/host.js";
import type { OutlineRow } from "../shared/outline.js";
import { type Roster, isAgent } from "../shared/roster.js";
import { STATUSES } from "../shared/status.js";
import { type Timed, elapsedMs } from "../shared/times.js";
import { type Usage, nameOf, phaseTotals } from "./summary.js";

type SortValue = string | number | null | undefined;

interface Sortable {
  name: string;
  /** A phase has none. */
  subject: Agent | Dispatch | Session | undefined;
  timed: Timed;
  own: Usage | null;
  total: Usage;
  now: () => number;
}

export interface Column {
  readonly id: string;
  readonly label: string;
  readonly title?: string;
  readonly classes: string;
  readonly widthPx?: number;
  /** Whether the first press puts the smallest first, as suits words. */
  readonly ascends?: boolean;
  readonly value: (row: Sortable) => SortValue;
}

const usageColumns = (scope: "own" | "total", prefix: string, labels: string[], titles: string[]): Column[] =>
  Object.entries({
    tools: (usage: Usage) => usage.toolCount,
    tokens: ({ tokens }: Usage) => tokens && totalTokens(tokens),
    cost: ({ cost }: Usage) => cost?.usd,
  }).map(([name, pick], index) => ({
    id: prefix + name,
    label: labels[index]!,
    title: titles[index]!,
    classes: `${scope} ${name}`,
    value: (row) => row[scope] && pick(row[scope]),
  }));

const BUILT_IN: readonly Column[] = [
  { id: "name", label: "Agent", classes: "agent", ascends: true, value: ({ name }) => name },
  {
    id: "status",
    label: "Status",
    classes: "state",
    ascends: true,
    value: ({ subject }) => subject && STATUSES.indexOf(subject.status),
  },
  { id: "time", label: "Time", classes: "time", value: ({ timed, now }) => elapsedMs(timed, now) },
  {
    id: "context",
    label: "Context",
    title: "How full its context is, or its tokens where the limit is not known",
    classes: "own context",
    value: ({ subject }) => (subject && isAgent(subject) ? subject.context?.tokens : null),
  },
  ...usageColumns(
    "own",
    "",
    ["Tools", "Tokens", "Est. cost"],
    ["Its own tool calls", "Its own tokens, cached ones included", "Its own cost, estimated"],
  ),
  ...usageColumns(
    "total",
    "total-",
    ["Σ Tools", "Σ Tokens", "Σ Cost"],
    ["Tool calls with all its subagents", "Tokens with all its subagents", "Estimated cost with all its subagents"],
  ),
];

export const HOST_COLUMN_PX = 90;

export const columnsWith = (hosts: readonly SwarmColumn[]): Column[] => [
  ...BUILT_IN,
  ...hosts.map((column): Column => ({
    id: column.id,
    label: column.label,
    classes: "hosts",
    widthPx: column.width ?? HOST_COLUMN_PX,
    ascends: true,
    value: ({ subject }) => (subject && "kind" in subject ? attempt(column, () => column.value(subject)) : null),
  })),
];

/** A press on a heading sorts by it, a second turns the order round, and a third goes back to the order of starting. */
export function nextSort(sort: SwarmSort | null, { id, ascends = false }: Column): SwarmSort | null {
  if (sort?.column !== id) return { column: id, descending: !ascends };
  return (sort.descending ?? false) === ascends ? null : { column: id, descending: ascends };
}

function sortableOf(node: ForestNode, roster: Roster, now: () => number): Sortable {
  const subject = subjectOf(node, roster);
  if (!subject) {
    const totals = phaseTotals(node, roster);
    return { name: node.ref, subject, timed: totals, own: null, total: totals, now };
  }
  const own = isAgent(subject) ? subject : null;
  return { name: nameOf(subject, roster), subject, timed: subject, own, total: own?.rollup ?? subject, now };
}

const WORDS = new Intl.Collator(undefined, { numeric: true });

interface Branch {
  row: OutlineRow;
  value: SortValue;
  below: Branch[];
}

/** Orders the siblings at every level. Rows with no value come last either way, and equals keep their order. */
export function sortRows(
  rows: readonly OutlineRow[],
  column: Column,
  descending: boolean,
  roster: Roster,
  now: () => number,
): OutlineRow[] {
  const levels: Branch[][] = [[]];
  for (const row of rows) {
    const branch = { row, value: column.value(sortableOf(row.node, roster, now)), below: [] };
    levels[row.depth]!.push(branch);
    levels[row.depth + 1] = branch.below;
  }
  const compare = ({ value: a }: Branch, { value: b }: Branch): number => {
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : WORDS.compare(String(a), String(b));
    return descending ? -order : order;
  };
  const sorted: OutlineRow[] = [];
  const add = (siblings: Branch[]): void => {
    for (const { row, below } of siblings.toSorted(compare)) {
      sorted.push(row);
      if (below.length > 0) add(below);
    }
  };
  add(levels[0]!);
  return sorted;
}
