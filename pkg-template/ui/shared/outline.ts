// The rows that a filter leaves of the forest.
import { type TemplateResult, html, nothing } from "lit";
import { isEnded } from "../../model/status.js";
import { formatPlural } from "../../text/figures.js";
import type { SwarmFilter } from "../api.js";
import { type Census, emptyCensus } from "./census.js";
import type { SwarmElement } from "./element.js";
import { type Forest, type ForestNode, forestOf, isSelectable } from "./forest.js";
import { Memo, memoFor } from "./memo.js";
import type { Roster } from "./roster.js";
import { type Search, searchFor } from "./search.js";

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

/** What each choice of the filter would show, given its words. */
function count(
  roots: Iterable<ForestNode>,
  roster: Roster,
  filter: SwarmFilter,
  found: ReadonlySet<string> | null,
): Census {
  const census = emptyCensus();
  const visit = (node: ForestNode, underDismissed: boolean): void => {
    const dismissed = underDismissed || node.retired;
    const agent = node.kind === "agent" && (!found || found.has(node.ref)) ? roster.agents.get(node.ref) : undefined;
    if (agent) {
      const hidden = dismissed && isEnded(agent.status);
      if (node.internal) census.internal++;
      else if (hidden) census.dismissed++;
      if ((!node.internal || filter.internal) && (!hidden || filter.dismissed)) {
        census.statuses.set(agent.status, (census.statuses.get(agent.status) ?? 0) + 1);
      }
    } else if (node.kind === "workflow" && node.retired && !found) census.dismissed++;
    for (const child of node.children) visit(child, dismissed);
  };
  for (const root of roots) visit(root, false);
  return census;
}

const rootsOf = ({ roots }: Forest, sessionId: string | null): Iterable<ForestNode> =>
  sessionId === null ? roots.values() : [roots.get(sessionId) ?? []].flat();

/** Leaves out what is below a closed row. */
export function fold(rows: readonly OutlineRow[], folding: Folding): OutlineRow[] {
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
  readonly #host: SwarmElement;
  readonly #rows = new Memo<OutlineRow[]>();
  readonly #census = new Memo<Census>();
  #search: Search | null = null;

  constructor(host: SwarmElement) {
    this.#host = host;
    host.addController({ hostDisconnected: () => this.#search?.pause() });
  }

  rows(sessionId: string | null): readonly OutlineRow[] {
    const { roster, filter } = this.#host;
    const found = this.#found();
    const forest = forestOf(roster);
    const statusVersion = filter.statuses?.length || forest.anyDismissed ? roster.statusVersion : 0;
    const inputs = [forest, roster.shapeVersion, statusVersion, sessionId, filter, found];
    return this.#rows.get(inputs, () =>
      sharedSift(forest).get(inputs, () => sift(rootsOf(forest, sessionId), roster, filter, found)),
    );
  }

  census(sessionId: string | null): Census {
    const { roster, filter } = this.#host;
    const found = this.#found();
    const forest = forestOf(roster);
    if (!found && !forest.anyDismissed && !filter.internal) return roster.censuses.of(sessionId);
    const inputs = [forest, roster.shapeVersion, roster.statusVersion, sessionId, filter, found];
    return this.#census.get(inputs, () => count(rootsOf(forest, sessionId), roster, filter, found));
  }

  /** What to say in place of no rows. */
  get emptyMessage(): string {
    if (this.#search?.complete === false) return "Searching…";
    if (isNarrowing(this.#host.filter)) return "No agent matches the filter.";
    return this.#host.inPast ? "No agent had started by then." : "No agents yet.";
  }

  /** Says when the matches may not be all. A view says it for its panes. */
  notice(): TemplateResult | typeof nothing {
    const search = wordsOf(this.#host.filter) && !this.#host.view ? this.#search : null;
    if (!search || (search.complete && search.unreadable === 0)) return nothing;
    const text = search.complete
      ? `Only the start of ${formatPlural(search.unreadable, "long text")} was searched: the source is out of reach.`
      : "Searching whole texts…";
    return html`<p class="notice" part="notice" role="status">${text}</p>`;
  }

  /** The agents that the words match, or null without words. */
  #found(): ReadonlySet<string> | null {
    const { model, roster, filter, session } = this.#host;
    const words = wordsOf(filter);
    const search = model && words ? searchFor(model, words, session) : null;
    if (search !== this.#search) this.#search?.pause();
    this.#search = search;
    if (search) this.#host.redrawIn(search.advance(roster.snapshot));
    return search?.found ?? null;
  }
}
