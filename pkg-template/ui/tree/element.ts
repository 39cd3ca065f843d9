import { type TemplateResult, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import { classMap } from "lit/directives/class-map.js";
import { guard } from "lit/directives/guard.js";
import type { Snapshot } from "../../model/rows.js";
import { isEnded } from "../../model/status.js";
import type { SwarmAction, SwarmColumn, SwarmSort } from "../api.js";
import { SwarmElement, define } from "../shared/element.js";
import { type ForestNode, ancestorsOf, forestOf, isSelectable, subjectOf } from "../shared/forest.js";
import { Memo } from "../shared/memo.js";
import { Outline, type OutlineRow, fold, isNarrowing } from "../shared/outline.js";
import { unlessDisposed } from "../shared/read.js";
import { sharedStyles } from "../shared/styles.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { HOST_COLUMN_PX, columnsWith, sortRows } from "./columns.js";
import { Folds } from "./folds.js";
import { type Head, compactBar, headRow } from "./head.js";
import { rowCells } from "./row.js";
import { treeStyles } from "./styles.js";
import { summarise } from "./summary.js";

const COMPACT_BELOW_PX = 620;
/** Below these widths, the total of tools, then that of tokens, then the context make room for the names. */
const SNUG_BELOW_PX = 940;
const CLOSE_BELOW_PX = 860;
const TIGHT_BELOW_PX = 740;
const HEAD_PX = 30;
const TABLE: ListLayout = { rowPx: 25, headerPx: HEAD_PX };
const COMPACT: ListLayout = { rowPx: 44 };
const COMPACT_WITH_COLUMNS: ListLayout = { rowPx: 60 };
/** Sorted rows whose figures keep changing trade places at most this often. */
const RESORT_MS = 1000;

/** `<swarm-tree>`: sessions, agents and workflows, with their status, time, tokens and cost. */
export class SwarmTree extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, treeStyles];

  /** The host's columns, after the built-in ones. */
  @property({ attribute: false }) columns: readonly SwarmColumn[] = [];
  /** The host's buttons, on the row that is selected or under the pointer. */
  @property({ attribute: false }) actions: readonly SwarmAction[] = [];
  /** The order of siblings. Null is the order in which they started. A press on a heading sets it. */
  @property({ attribute: false }) sort: SwarmSort | null = null;

  readonly #outline = new Outline(this);
  readonly #list = new VirtualList<OutlineRow>(this);
  readonly #browsingFolds = new Memo<Folds>();
  readonly #filteredFolds = new Memo<Folds>();
  readonly #sorted = new Memo<readonly OutlineRow[]>();
  readonly #folded = new Memo<OutlineRow[]>();
  readonly #anyOpen = new Memo<boolean | null>();
  #lastSort: { at: number; snapshot?: Snapshot } = { at: -Infinity };
  #revealed: string | null = null;

  /** A filter shows all its matches, and leaves the folds as they were for afterwards. */
  get #folds(): Folds {
    return isNarrowing(this.filter)
      ? this.#filteredFolds.get([this.swarm, this.filter], () => new Folds(true))
      : this.#foldsWithoutFilter;
  }

  get #foldsWithoutFilter(): Folds {
    return this.#browsingFolds.get([this.swarm], () => new Folds(false));
  }

  /** The width that the host's columns leave for the built-in ones. */
  get #ownPx(): number {
    return this.columns.reduce((left, { width = HOST_COLUMN_PX }) => left - width, this.widthPx);
  }

  get #compact(): boolean {
    return this.#ownPx < COMPACT_BELOW_PX;
  }

  /** @internal */
  protected override willUpdate(): void {
    const selected =
      this.selected === this.#revealed ? undefined : forestOf(this.roster).nodes.get(this.selected ?? "");
    const folds = this.#folds;
    // What is chosen under a filter is in view after it too.
    for (const each of [folds, this.#foldsWithoutFilter]) each.setAll(ancestorsOf(selected), true);
    const sorted = this.#sort(this.#outline.rows(this.session));
    const rows = this.#folded.get([sorted, folds, folds.version], () => fold(sorted, folds));
    const layout = !this.#compact ? TABLE : this.columns.length > 0 ? COMPACT_WITH_COLUMNS : COMPACT;
    const narrowing = isNarrowing(this.filter);
    this.#list.anchored = this.sort === null;
    this.#list.setRows(rows, layout, narrowing);
    if (!narrowing && !this.inPast) this.reportContent(HEAD_PX + Math.max(2, rows.length + 0.25) * layout.rowPx);
    if (selected) this.#list.reveal(selected.key);
    if (selected || this.selected === null) this.#revealed = this.selected;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const list = this.#list;
    const notice = this.#outline.notice();
    if (list.rows.length === 0) {
      return html`<p class="empty" part="empty" role="status" tabindex="-1">${this.#outline.emptyMessage}</p>
        ${notice}`;
    }
    const compact = this.#compact;
    const priced = this.roster.snapshot.sessions.some(({ id, cost }) => cost && id === (this.session ?? id));
    const [head, roots] = [this.#head, forestOf(this.roster).roots.size];
    const classes = {
      scroller: true,
      [compact ? "compact" : "table"]: true,
      [priced ? "priced" : "unpriced"]: true,
      snug: this.#ownPx < SNUG_BELOW_PX,
      close: this.#ownPx < CLOSE_BELOW_PX,
      tight: this.#ownPx < TIGHT_BELOW_PX,
    };
    return html`<div
        class=${classMap(classes)}
        role="treegrid"
        tabindex="0"
        aria-label="Agents"
        aria-rowcount=${list.rows.length + (compact ? 0 : 1)}
        aria-activedescendant=${list.cursorId}
        @click=${this.#onClick}
        @keydown=${this.#onKey}
      >
        ${compact ? nothing : guard([this.sort, this.columns, head.anyOpen, this.session, roots], () => headRow(head))}${list.render((row, index) => this.#renderRow(row, index, compact))}
      </div>
      ${compact ? compactBar(head) : nothing}${notice}`;
  }

  #sort(rows: readonly OutlineRow[]): readonly OutlineRow[] {
    const { sort, columns, roster, shownNow } = this;
    const column = sort && columnsWith(columns).find(({ id }) => id === sort.column);
    if (!column) return rows;
    const [now, last] = [performance.now(), this.#lastSort];
    if (now >= last.at + RESORT_MS) this.#lastSort = { at: now, snapshot: roster.snapshot };
    else if (last.snapshot !== roster.snapshot) this.redrawIn(last.at + RESORT_MS - now);
    return this.#sorted.get([rows, sort, columns, this.#lastSort], () =>
      sortRows(rows, column, sort.descending ?? false, roster, shownNow),
    );
  }

  get #head(): Head {
    const { rows } = this.#list;
    // The only session stays open, since it is all that there is to see.
    const topDepth = this.session === null && forestOf(this.roster).roots.size > 1 ? 0 : 1;
    const isFoldable = ({ depth, open }: OutlineRow): boolean => open !== null && depth >= topDepth;
    return {
      columns: columnsWith(this.columns),
      sort: this.sort,
      setSort: (sort) => {
        this.sort = sort;
        this.#list.toTop();
      },
      anyOpen: this.#anyOpen.get([rows], () =>
        rows.some(isFoldable) ? rows.some((row) => row.open && isFoldable(row)) : null,
      ),
      setAllOpen: (open) => {
        const foldable = this.#outline.rows(this.session).filter((row) => open || isFoldable(row));
        this.#folds.setAll(
          foldable.map(({ node }) => node),
          open,
        );
        this.redraw();
      },
    };
  }

  #renderRow({ key, node, depth, matched, open }: OutlineRow, index: number, compact: boolean): TemplateResult {
    const { roster, model, columns } = this;
    const subject = subjectOf(node, roster);
    const current = key === this.#list.cursor;
    const actions = this.inPast ? [] : this.actions;
    // The cells of an agent that has ended depend on neither the clock nor other rows, unless the host's do.
    const still =
      node.kind === "agent" && subject && isEnded(subject.status) && depth > 0 && columns.length + actions.length === 0;
    const cells = () =>
      rowCells(summarise(node, roster, this.tickingNow), {
        open,
        compact,
        current,
        columns,
        actions,
        subject: roster.subject(key),
        can: { dismiss: Boolean(model?.retire), restore: Boolean(model?.unretire) },
      });
    return html`<div
      class="row ${depth === 0 ? "root" : ""} ${matched && !node.retired ? "" : "dimmed"} ${current ? "cursor" : ""}"
      part="row"
      role="row"
      id=${rowId(index)}
      data-index=${index}
      data-status=${subject?.status ?? nothing}
      aria-rowindex=${index + (compact ? 1 : 2)}
      aria-level=${depth + 1}
      aria-expanded=${open ?? nothing}
      aria-selected=${key === this.selected}
      .style=${`--depth:${depth}`}
    >
      ${guard([still ? subject : {}, open, compact, current], cells)}
    </div>`;
  }

  #onClick(event: MouseEvent): void {
    const row = this.#list.rowAt(event);
    const target = event.target as Element;
    if (!row || target.closest(".action, .hosts :is(a, button, input, select)")) return;
    this.#list.cursor = row.key;
    if (target.closest(".dismiss")) this.#dismiss(row);
    else if (target.closest(".restore")) void Promise.resolve(this.model?.unretire?.(row.key)).catch(unlessDisposed);
    else if (row.open !== null && (target.closest(".twisty") || !isSelectable(row.node))) this.#fold(row, !row.open);
    else this.#visit(row.node);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    const moved = this.#list.move(event);
    if (moved) return this.#visit(moved.node);
    const row = this.#list.cursorRow;
    if (!row || event.altKey) return;
    const next = this.#list.rows[this.#list.rows.indexOf(row) + 1];
    switch (event.key) {
      case "ArrowRight":
        if (row.open === false) this.#fold(row, true);
        else if (row.open && next) this.#visit(next.node);
        break;
      case "ArrowLeft":
        if (row.open) this.#fold(row, false);
        else if (row.node.parent) this.#visit(row.node.parent);
        break;
      case "Enter":
      case " ":
        if (isSelectable(row.node) && row.key !== this.selected) this.#visit(row.node);
        else if (row.open !== null) this.#fold(row, !row.open);
        break;
      case "Delete":
        this.#dismiss(row);
        break;
      default:
        return;
    }
    event.preventDefault();
  }

  #visit(node: ForestNode): void {
    this.#list.reveal(node.key);
    if (isSelectable(node)) this.choose(node.key);
  }

  #fold(row: OutlineRow, open: boolean): void {
    this.#folds.set(row.node, open);
    this.redraw();
  }

  #dismiss(row: OutlineRow): void {
    const retire = this.model?.retire;
    if (!retire || !summarise(row.node, this.roster, this.now).dismissible) return;
    void Promise.resolve(retire(row.key)).catch(unlessDisposed);
    if (this.filter.dismissed) return;
    const { rows } = this.#list;
    const index = rows.indexOf(row);
    this.#list.cursor = (rows.find((other, at) => at > index && other.depth <= row.depth) ?? rows[index - 1]!).key;
    this.#list.scroller?.focus();
    if (row.key === this.selected) this.choose(null);
  }
}

define("swarm-tree", SwarmTree);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-tree": SwarmTree;
  }
}
