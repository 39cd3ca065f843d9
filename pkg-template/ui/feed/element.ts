import { type TemplateResult, html, nothing } from "lit";
import { classMap } from "lit/directives/class-map.js";
import type { Segment, Session } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { callLineStyles } from "../shared/call-line.js";
import { SwarmElement, define } from "../shared/element.js";
import { forestOf } from "../shared/forest.js";
import { Memo } from "../shared/memo.js";
import { Outline, isNarrowing } from "../shared/outline.js";
import { sharedStyles } from "../shared/styles.js";
import { Tail } from "../shared/tail.js";
import { textStyles } from "../shared/text/styles.js";
import { Texts } from "../shared/text/texts.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { rowContent } from "./row.js";
import { type FeedRow, flatten, pathTo } from "./rows.js";
import { FeedStore } from "./store.js";
import { feedStyles } from "./styles.js";

const LAYOUT: ListLayout = { rowPx: 44, measured: true };
const NO_ROWS: FeedRow[] = [];

/** What the reader has done in one session. It outlasts a move in time. */
interface Reading {
  open: Set<string>;
  openVersion: number;
  /** The selection that the feed has already gone to. */
  revealed: string | null;
}

/** `<swarm-feed>`: what one session's agents said and did, in order. */
export class SwarmFeed extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, textStyles, callLineStyles, feedStyles];

  readonly #outline = new Outline(this);
  readonly #list = new VirtualList<FeedRow>(this);
  readonly #tail = new Tail(this, this.#list);
  readonly #texts = new Texts(this);
  readonly #readings = new Memo<Reading>();
  readonly #stores = new Memo<FeedStore>();
  readonly #shownAgents = new Memo<Map<string, boolean> | null>();
  readonly #rows = new Memo<FeedRow[]>();
  #store: FeedStore | null = null;
  /** The store's segments, once the rows that the reader is on have been read for them. */
  #segments: readonly Segment[] = [];

  get #reading(): Reading {
    return this.#readings.get([this.swarm, this.presentSession?.id], () => {
      this.#tail.reset();
      return { open: new Set(), openVersion: 0, revealed: null };
    });
  }

  /** @internal */
  protected override willUpdate(): void {
    const { model, shownSession: session } = this;
    const [reading, tail] = [this.#reading, this.#tail];
    if (!model || !session) {
      this.#store = null;
      return this.#list.setRows(NO_ROWS, LAYOUT);
    }
    const store = this.#stores.get([model, session.id], () => new FeedStore(model, session.id, this.redraw));
    const replaced = store !== this.#store;
    this.#store = store;
    if (isActive(session.status) || this.inPast) tail.offer();
    this.redrawIn(store.segments.advance(session, tail.following));
    const { items } = store.segments;
    if (items !== this.#segments) {
      const reread = replaced || tail.following ? [] : [...this.#openSegmentsInView];
      if (reread.map((segment) => store.loadPartsOf(segment)).every(Boolean)) this.#segments = items;
    }

    const target = this.#openSelection(reading, session);
    this.#layOut(session, store);
    for (const segment of this.#openSegmentsInView) store.load(segment, tail.following);
    this.#layOut(session, store);
    const last = this.#list.rows.at(-1);
    tail.reachesEnd = !last || !store.itemsOf(last.segment)?.later;
    if (target && this.#list.reveal(target.id, "start")) tail.set(false);
  }

  /** @internal */
  protected override render(): TemplateResult {
    const list = this.#list;
    const quiet = this.#store?.segments.complete === false ? "Reading…" : "Nothing has happened yet.";
    const empty = isNarrowing(this.filter) ? this.#outline.emptyMessage : quiet;
    return html`<div class="bar" part="bar">
        <slot name="title"><span class="caption">Feed</span></slot>
        <span class="grow"></span>
        ${this.#tail.button()}<slot></slot>
      </div>
      ${
        list.rows.length === 0
          ? html`<p class="empty" part="empty" tabindex="-1">${empty}</p>`
          : html`<div
              class="scroller"
              role="tree"
              tabindex="0"
              aria-label="Feed"
              aria-activedescendant=${list.cursorId}
              @scroll=${this.#tail.onScroll}
              @click=${this.#onClick}
              @keydown=${this.#onKey}
            >
              ${list.render((row, index) => this.#renderRow(row, index))}
            </div>`
      }
      ${this.#outline.notice()}`;
  }

  get #openSegmentsInView(): Set<Segment> {
    const rows = this.#list.shownRows;
    return new Set(rows.filter(({ kind, open }) => kind !== "head" || open !== false).map(({ segment }) => segment));
  }

  #layOut(session: Session, store: FeedStore): void {
    const hidesAny = isNarrowing(this.filter) || forestOf(this.roster).anyDismissed;
    const outline = hidesAny ? this.#outline.rows(session.id) : null;
    const matched = this.#shownAgents.get(
      [outline],
      () => outline && new Map(outline.map((row) => [row.key, row.matched])),
    );
    const isShown = ({ type, agentRef }: Segment) =>
      !matched || (type === "parent" ? matched.get(agentRef) === true : matched.has(agentRef));
    const { open, openVersion } = this.#reading;
    const rows = this.#rows.get([this.#segments, matched, store, store.version, open, openVersion], () =>
      flatten(this.#segments, { isShown, isOpen: (key) => open.has(key), itemsOf: store.itemsOf }),
    );
    this.#list.setRows(rows, LAYOUT, isNarrowing(this.filter));
  }

  #setOpen(key: string, open: boolean): void {
    if (open) this.#reading.open.add(key);
    else this.#reading.open.delete(key);
    this.#reading.openVersion++;
  }

  /** Opens the way to a selection that was made elsewhere, and returns its segment. */
  #openSelection(reading: Reading, { mainId }: Session): Segment | undefined {
    const { selected, roster } = this;
    // The main agent is all over the feed, so choosing it leads nowhere else.
    if (selected === null || selected === mainId) reading.revealed = selected;
    if (selected === reading.revealed) return undefined;
    const members = roster.agents.has(selected!)
      ? [selected!]
      : roster.snapshot.agents.filter(({ dispatchId }) => dispatchId === selected).map(({ id }) => id);
    const path = pathTo(this.#segments, new Set(members));
    if (path.length > 0) reading.revealed = selected;
    for (const segment of path) {
      if (segment !== path.at(-1) || segment.agentRef === selected) this.#setOpen(segment.id, true);
    }
    return path.at(-1);
  }

  #renderRow(row: FeedRow, index: number): TemplateResult {
    const { key, kind, segment, depth, open } = row;
    const chained = kind === "call" && row.chained;
    const isSubagent = kind === "head" && segment.type === "subagent";
    const earlier = kind === "earlier" || kind === "later";
    const classes = {
      item: true,
      row: open !== null || earlier,
      subagent: isSubagent,
      earlier,
      chained,
      cursor: key === this.#list.cursor,
    };
    return html`<div
      class=${classMap(classes)}
      part="entry"
      role="treeitem"
      id=${rowId(index)}
      data-index=${index}
      aria-level=${depth + (chained ? 2 : 1)}
      aria-expanded=${open ?? nothing}
      aria-selected=${isSubagent && segment.agentRef === this.selected}
      .style=${`--depth:${depth}`}
    >
      ${rowContent(row, this.roster, this.#texts)}
    </div>`;
  }

  #onClick(event: MouseEvent): void {
    const row = this.#list.rowAt(event);
    const selectingText = getSelection()?.type === "Range";
    if (row && !selectingText && !(event.target as Element).closest(".call-texts")) this.#activate(row);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    if (this.#list.move(event)) {
      return this.#tail.set(event.key === "End");
    }
    const row = this.#list.cursorRow;
    const toggles =
      event.key === "Enter" || event.key === " " || event.key === (row?.open ? "ArrowLeft" : "ArrowRight");
    if (!row || !toggles || event.altKey) return;
    event.preventDefault();
    this.#activate(row);
  }

  #activate(row: FeedRow): void {
    const { kind, key, segment, open } = row;
    const asksForMore = kind === "earlier" || kind === "later";
    this.#list.cursor = key;
    if (asksForMore) this.#store?.showMore(segment, kind);
    if (open !== null) this.#setOpen(key, !open);
    // A chain that grows from an open call is open too.
    if (kind === "call" && !row.chained) this.#setOpen(row.chainKey, !open);
    // What the reader opened must not be scrolled away.
    if (open === false || asksForMore) this.#tail.set(false);
    if (kind === "head") {
      this.#reading.revealed = segment.agentRef;
      this.choose(segment.agentRef);
    }
    this.redraw();
  }
}

define("swarm-feed", SwarmFeed);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-feed": SwarmFeed;
  }
}
