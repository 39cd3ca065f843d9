// The rows that a filter leaves of the forest.
import type { SwarmFilter } from "../api.js";
import type { SwarmElement } from "./element.js";
import { type ForestNode, forestOf, subjectOf } from "./forest.js";
import { Memo } from "./memo.js";
import { type Roster, isAgent } from "./roster.js";
import { searchFor } from "./search.js";
import { isEnded } from "./status.js";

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
  folding: Folding | undefined,
): OutlineRow[] {
  const rows: OutlineRow[] = [];
  const narrowing = isNarrowing(filter);
  const words = wordsOf(filter).split(/\s+/);

  const visit = (node: ForestNode, depth: number, underDismissed: boolean): boolean => {
    const subject = subjectOf(node, roster);
    const dismissed = !filter.dismissed && (underDismissed || (!!subject && "retired" in subject && subject.retired));
    let matched = !narrowing && !dismissed && (node.kind !== "phase" || node.children.length === 0);
    if (subject && node.kind !== "session") {
      const agent = isAgent(subject);
      matched =
        !(dismissed && isEnded(subject.status)) &&
        !(agent && subject.kind === "internal" && !filter.internal) &&
        (!filter.statuses?.length || filter.statuses.includes(subject.status)) &&
        (!found || (agent ? found.has(subject.id) : words.every((word) => subject.name.toLowerCase().includes(word))));
    }

    const at = rows.length;
    const row: OutlineRow = { key: node.key, node, depth, matched: matched || !narrowing, open: null };
    rows.push(row);
    let anyBelow = false;
    for (const child of node.children) anyBelow = visit(child, depth + 1, dismissed) || anyBelow;
    if (anyBelow) row.open = folding?.isOpen(node) ?? true;
    if (!row.open) rows.length = matched || anyBelow ? at + 1 : at;
    return matched || anyBelow;
  };

  for (const root of roots) visit(root, 0, false);
  return rows;
}

/** An element's rows. The array keeps its identity while only counts and times change. */
export class Outline {
  /** Whether more matches may still come. */
  searching = false;
  readonly #host: SwarmElement;
  readonly #rows = new Memo<OutlineRow[]>();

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
    return this.#rows.get([forest, statusVersion, sessionId, filter, search?.items, folding, folding?.version], () => {
      const roots = sessionId === null ? forest.roots.values() : [forest.roots.get(sessionId) ?? []].flat();
      return sift(roots, roster, filter, search && new Set(search.items), folding);
    });
  }

  /** What to say in place of no rows. */
  get emptyMessage(): string {
    if (this.searching) return "Searching…";
    return isNarrowing(this.#host.filter) ? "No agent matches the filter." : "No agents yet.";
  }
}
