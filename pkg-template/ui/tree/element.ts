import { type TemplateResult, html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { isEnded } from "../../model/status.js";
import { SwarmElement, define } from "../shared/element.js";
import { type ForestNode, ancestorsOf, forestOf, isSelectable, subjectOf } from "../shared/forest.js";
import { Memo } from "../shared/memo.js";
import { Outline, type OutlineRow, isNarrowing } from "../shared/outline.js";
import { sharedStyles } from "../shared/styles.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { Folds } from "./folds.js";
import { headerCells, rowCells } from "./row.js";
import { treeStyles } from "./styles.js";
import { summarise } from "./summary.js";

const COMPACT_BELOW_PX = 620;
const TABLE: ListLayout = { rowPx: 25, headerPx: 30 };
const COMPACT: ListLayout = { rowPx: 44 };

/** `<swarm-tree>`: sessions, agents and workflows, with their status, time, tokens and cost. */
export class SwarmTree extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, treeStyles];

  readonly #outline = new Outline(this);
  readonly #list = new VirtualList<OutlineRow>(this);
  readonly #browsingFolds = new Memo<Folds>();
  readonly #filteredFolds = new Memo<Folds>();
  #revealed: string | null = null;

  /** A filter shows all its matches, and leaves the folds as they were for afterwards. */
  get #folds(): Folds {
    return isNarrowing(this.filter)
      ? this.#filteredFolds.get([this.swarm, this.filter], () => new Folds(true))
      : this.#browsingFolds.get([this.swarm], () => new Folds(false));
  }

  get #compact(): boolean {
    return this.widthPx < COMPACT_BELOW_PX;
  }

  /** @internal */
  protected override willUpdate(): void {
    const selected =
      this.selected === this.#revealed ? undefined : forestOf(this.roster).nodes.get(this.selected ?? "");
    for (const above of ancestorsOf(selected)) this.#folds.set(above, true);
    this.#list.setRows(this.#outline.rows(this.session, this.#folds), this.#compact ? COMPACT : TABLE);
    if (selected) this.#list.reveal(selected.key);
    if (selected || this.selected === null) this.#revealed = this.selected;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const list = this.#list;
    if (list.rows.length === 0) return html`<p class="empty" role="status">${this.#outline.emptyMessage}</p>`;
    const compact = this.#compact;
    const priced = this.roster.snapshot.sessions.some(({ id, cost }) => cost && id === (this.session ?? id));
    return html`<div
      class="scroller ${compact ? "compact" : "table"} ${priced ? "priced" : "unpriced"}"
      role="treegrid"
      tabindex="0"
      aria-label="Agents"
      aria-rowcount=${list.rows.length + (compact ? 0 : 1)}
      aria-activedescendant=${list.cursorId}
      @click=${this.#onClick}
      @keydown=${this.#onKey}
    >
      ${compact ? nothing : html`<div class="head caption" role="row" aria-rowindex="1">${headerCells}</div>`}
      ${list.render((row, index) => this.#renderRow(row, index, compact))}
    </div>`;
  }

  #renderRow({ key, node, depth, matched, open }: OutlineRow, index: number, compact: boolean): TemplateResult {
    const subject = subjectOf(node, this.roster);
    // The cells of an agent that has ended depend on neither the clock nor other rows.
    const still = node.kind === "agent" && subject && isEnded(subject.status) && depth > 0;
    const cells = () => rowCells(summarise(node, this.roster, this.tickingNow), open, compact);
    return html`<div
      class="row ${depth === 0 ? "root" : ""} ${matched ? "" : "context"} ${key === this.#list.cursor ? "cursor" : ""}"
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
      ${guard([still ? subject : {}, open, compact], cells)}
    </div>`;
  }

  #onClick(event: MouseEvent): void {
    const row = this.#list.rowAt(event);
    if (!row) return;
    const target = event.target as Element;
    this.#list.cursor = row.key;
    if (target.closest(".dismiss")) this.#dismiss(row);
    else if (row.open !== null && (target.closest(".twisty") || !isSelectable(row.node))) this.#fold(row, !row.open);
    else this.#visit(row.node);
  }

  #onKey(event: KeyboardEvent): void {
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
      case "Backspace":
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
    if (!summarise(row.node, this.roster, this.now).dismissible || !this.swarm?.retire(row.key)) return;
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
