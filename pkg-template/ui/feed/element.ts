import { type TemplateResult, html, nothing } from "lit";
import { classMap } from "lit/directives/class-map.js";
import type { Segment, Session } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { callLineStyles } from "../shared/call-line.js";
import { SwarmElement, define } from "../shared/element.js";
import { forestOf } from "../shared/forest.js";
import { ICONS, icon } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { Outline, isNarrowing } from "../shared/outline.js";
import { sharedStyles } from "../shared/styles.js";
import { Texts } from "../shared/texts.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { rowContent } from "./row.js";
import { type FeedRow, flatten, pathTo } from "./rows.js";
import { FeedStore } from "./store.js";
import { feedStyles } from "./styles.js";

const LAYOUT: ListLayout = { rowPx: 44, measured: true };
const NO_ROWS: FeedRow[] = [];
/** This close to the end counts as being at it. */
const END_SLACK_PX = 4;

interface Reading {
  store: FeedStore;
  /** Whether new rows scroll into view. */
  following: boolean;
  /** The selection that the feed has already gone to. */
  revealed: string | null;
  /** Where the last scroll left it. Null until it has been placed in this session. */
  topPx: number | null;
}

/** `<swarm-feed>`: what one session's agents said and did, in order. */
export class SwarmFeed extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, callLineStyles, feedStyles];

  readonly #outline = new Outline(this);
  readonly #list = new VirtualList<FeedRow>(this);
  readonly #texts = new Texts(this);
  readonly #readings = new Memo<Reading>();
  readonly #shownAgents = new Memo<Map<string, boolean> | null>();
  readonly #rows = new Memo<FeedRow[]>();
  #reading: Reading | null = null;

  /** @internal */
  protected override willUpdate(): void {
    const { swarm, shownSession: session } = this;
    if (!swarm || !session) {
      this.#reading = null;
      return this.#list.setRows(NO_ROWS, LAYOUT);
    }
    const reading = this.#readings.get([swarm, session.id], () => ({
      store: new FeedStore(swarm, session.id),
      following: isActive(session.status),
      revealed: null,
      topPx: null,
    }));
    this.#reading = reading;
    const { store } = reading;
    const { items: segmentsBefore } = store.segments;
    this.redrawIn(store.segments.advance(session.revision, reading.following));
    if (!reading.following && store.segments.items !== segmentsBefore) {
      for (const segment of this.#openSegmentsInView) store.loadPartsOf(segment);
    }

    const target = this.#openSelection(reading);
    this.#layOut(session, store);
    for (const segment of this.#openSegmentsInView) store.load(segment, reading.following);
    this.#layOut(session, store);
    if (target && this.#list.reveal(target.id, "start")) reading.following = false;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const list = this.#list;
    const reading = this.#reading;
    const empty = isNarrowing(this.filter) ? this.#outline.emptyMessage : "Nothing has happened yet.";
    return html`<div class="bar">
        <span class="caption grow">Feed</span>
        <button
          aria-pressed=${reading?.following ?? false}
          ?disabled=${list.rows.length === 0}
          title="Keep the latest entry in view"
          @click=${this.#toggleFollowing}
        >
          ${icon(ICONS.down)}Latest
        </button>
      </div>
      ${
        list.rows.length === 0
          ? html`<p class="empty">${empty}</p>`
          : html`<div
              class="scroller"
              role="tree"
              tabindex="0"
              aria-label="Feed"
              aria-activedescendant=${list.cursorId}
              @scroll=${this.#onScroll}
              @click=${this.#onClick}
              @keydown=${this.#onKey}
            >
              ${list.render((row, index) => this.#renderRow(row, index))}
            </div>`
      }`;
  }

  /** @internal */
  protected override updated(): void {
    const reading = this.#reading;
    const { scroller } = this.#list;
    if (!reading || !scroller) return;
    if (reading.following) scroller.scrollTop = scroller.scrollHeight;
    else if (reading.topPx === null && reading.revealed === null) scroller.scrollTop = 0;
    if (reading.following || reading.topPx === null) reading.topPx = scroller.scrollTop;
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
    const { items } = store.segments;
    const rows = this.#rows.get([items, matched, store, store.version], () =>
      flatten(items, { isShown, isOpen: store.isOpen, itemsOf: store.itemsOf }),
    );
    this.#list.setRows(rows, LAYOUT);
  }

  /** Opens the way to a selection that was made elsewhere, and returns its segment. */
  #openSelection(reading: Reading): Segment | undefined {
    const { selected, roster } = this;
    if (selected === reading.revealed) return undefined;
    const members = roster.agents.has(selected ?? "")
      ? [selected!]
      : roster.snapshot.agents
          .filter(({ dispatchId }) => selected !== null && dispatchId === selected)
          .map(({ id }) => id);
    const path = pathTo(reading.store.segments.items, new Set(members));
    if (path.length > 0 || selected === null) reading.revealed = selected;
    for (const segment of path) {
      if (segment !== path.at(-1) || segment.agentRef === selected) reading.store.setOpen(segment.id, true);
    }
    return path.at(-1);
  }

  #renderRow(row: FeedRow, index: number): TemplateResult {
    const { key, kind, segment, depth, open } = row;
    const chained = kind === "call" && row.chained;
    const isSubagent = kind === "head" && segment.type === "subagent";
    const earlier = kind === "earlier";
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

  /** Scrolling up leaves the tail, and scrolling down to the end takes it up again. */
  #onScroll(event: Event): void {
    const reading = this.#reading;
    // A scroll is reported a frame late, when its list may be gone.
    if (!reading || event.target !== this.#list.scroller) return;
    const { scrollTop, scrollHeight, clientHeight } = event.target as HTMLElement;
    const movedPx = scrollTop - (reading.topPx ?? scrollTop);
    const atEnd = scrollHeight - scrollTop - clientHeight <= END_SLACK_PX;
    reading.topPx = scrollTop;
    const following = reading.following ? atEnd || movedPx >= 0 : atEnd && movedPx > 0 && !this.#list.revealing;
    if (following !== reading.following) this.#toggleFollowing();
  }

  #toggleFollowing(): void {
    this.#reading!.following = !this.#reading!.following;
    this.redraw();
  }

  #onClick(event: MouseEvent): void {
    const row = this.#list.rowAt(event);
    const selectingText = getSelection()?.type === "Range";
    if (row && !selectingText && !(event.target as Element).closest(".call-texts")) this.#activate(row);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    if (this.#list.move(event)) {
      this.#reading!.following = event.key === "End";
      return;
    }
    const row = this.#list.cursorRow;
    const toggles =
      event.key === "Enter" || event.key === " " || event.key === (row?.open ? "ArrowLeft" : "ArrowRight");
    if (!row || !toggles || event.altKey) return;
    event.preventDefault();
    this.#activate(row);
  }

  #activate(row: FeedRow): void {
    const reading = this.#reading!;
    this.#list.cursor = row.key;
    if (row.kind === "earlier") reading.store.showEarlier(row.segment);
    if (row.open !== null) reading.store.setOpen(row.key, !row.open);
    // What the reader opened must not be scrolled away.
    if (row.open === false || row.kind === "earlier") reading.following = false;
    if (row.kind === "head") {
      reading.revealed = row.segment.agentRef;
      this.choose(row.segment.agentRef);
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
