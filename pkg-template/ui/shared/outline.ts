// The rows that a filter leaves of the forest.
import { isEnded } from "../../model/status.js";
import type { SwarmFilter } from "../api.js";
import type { SwarmElement } from "./element.js";
import { type Forest, type ForestNode, forestOf, isSelectable } from "./forest.js";
import { Memo, memoFor } from "./memo.js";
import type { Roster } from "./roster.js";
import { searchFor } from "./search.js";

export interface OutlineRow {
  readonly key: string;
  readonly node: ForestNode;
  readonly depth: number;
  /** False for a row that is only there because something below it matched. */
  readonly matched: boolean;
  /** Null when nothing is below it. */
  open: boolean | null;
}

/** Which rows are open. A new `version` means that some answer changed. */
export interface Folding {
  readonly version: number;
  isOpen: (node: ForestNode) => boolean;
}

const wordsOf = (filter: SwarmFilter): string => filter.words?.trim().toLowerCase() ?? "";

export const isNarrowing = (filter: SwarmFilter): boolean => wordsOf(filter) !== "" || Boolean(filter.statuses?.length);

function sift(
  roots: Iterable<ForestNode>,
  roster: Roster,
  filter: SwarmFilter,
  found: ReadonlySet<string> | null,
): OutlineRow[] {
  const rows: OutlineRow[] = [];
  const narrowing = isNarrowing(filter);
  const words = wordsOf(filter).split(/\s+/);

  const matches = (node: ForestNode, dismissed: boolean): boolean => {
    if (node.internal && !filter.internal) return false;
    if (!isSelectable(node)) return !narrowing && !dismissed && (node.kind === "session" || node.children.length === 0);
    if (!narrowing && !dismissed) return true;
    if (found && node.kind === "agent" && !found.has(node.ref)) return false;
    const subject = roster.subject(node.ref);
    if (!subject) return false;
    const { name, status } = subject;
    return (
      !(dismissed && isEnded(status)) &&
      (!filter.statuses?.length || filter.statuses.includes(status)) &&
      (node.kind === "agent" || words.every((word) => name.toLowerCase().includes(word)))
    );
  };

  const visit = (node: ForestNode, depth: number, underDismissed: boolean): boolean => {
    const dismissed = !filter.dismissed && (underDismissed || node.retired);
    const matched = matches(node, dismissed);
    const row: OutlineRow = { key: node.key, node, depth, matched: matched || !narrowing, open: null };
    rows.push(row);
    let anyBelow = false;
    for (const child of node.children) anyBelow = visit(child, depth + 1, dismissed) || anyBelow;
    if (anyBelow) row.open = true;
    else if (!matched) rows.pop();
    return matched || anyBelow;
  };

  for (const root of roots) visit(root, 0, false);
  return rows;
}

/** Leaves out what is below a closed row. */
function fold(rows: readonly OutlineRow[], folding: Folding): OutlineRow[] {
  const shown: OutlineRow[] = [];
  let closedDepth = Infinity;
  for (const row of rows) {
    if (row.depth > closedDepth) continue;
    const closed = row.open !== null && !folding.isOpen(row.node);
    closedDepth = closed ? row.depth : Infinity;
    shown.push(closed ? { ...row, open: false } : row);
  }
  return shown;
}

/** The elements of one view have the same filter, so the first to draw sifts for them all. */
const sharedSift = memoFor<Forest, OutlineRow[]>();

/** An element's rows. The array keeps its identity while only counts and times change. */
export class Outline {
  /** Whether more matches may still come. */
  searching = false;
  readonly #host: SwarmElement;
  readonly #rows = new Memo<OutlineRow[]>();
  readonly #folded = new Memo<OutlineRow[]>();

  constructor(host: SwarmElement) {
    this.#host = host;
  }

  rows(sessionId: string | null, folding?: Folding): readonly OutlineRow[] {
    const { swarm, roster, filter } = this.#host;
    const words = wordsOf(filter);
    const search = swarm && words ? searchFor(swarm, words, this.#host.session) : null;
    if (search) this.#host.redrawIn(search.advance(roster.snapshot));
    this.searching = search?.complete === false;

    const forest = forestOf(roster);
    const statusVersion = filter.statuses?.length || forest.anyDismissed ? roster.statusVersion : 0;
    const inputs = [forest, roster.shapeVersion, statusVersion, sessionId, filter, search?.items];
    const all = this.#rows.get(inputs, () =>
      sharedSift(forest).get(inputs, () => {
        const roots = sessionId === null ? forest.roots.values() : [forest.roots.get(sessionId) ?? []].flat();
        return sift(roots, roster, filter, search && new Set(search.items));
      }),
    );
    return folding ? this.#folded.get([all, folding, folding.version], () => fold(all, folding)) : all;
  }

  /** What to say in place of no rows. */
  get emptyMessage(): string {
    if (this.searching) return "Searching…";
    return isNarrowing(this.#host.filter) ? "No agent matches the filter." : "No agents yet.";
  }
}
