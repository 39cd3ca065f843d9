// A list that keeps only its visible rows in the DOM, with a keyboard cursor.
import {
  type VirtualItem,
  Virtualizer,
  type VirtualizerOptions,
  elementScroll,
  observeElementOffset,
  observeElementRect,
} from "@tanstack/virtual-core";
import { type ReactiveController, type TemplateResult, html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { SwarmElement } from "./element.js";

const COUNT_STEP = 256;

export interface ListLayout {
  /** The height of every row, or the guess for one that has not been measured. */
  rowPx: number;
  /** Rows have the height of their content, and the first visible one stays put when others change. */
  measured?: boolean;
  /** The height of a sticky header above the rows. */
  headerPx?: number;
}

/** What the reader is looking at: the first row in view, and how much of it is scrolled out. */
interface Place {
  key: string;
  index: number;
  offsetPx: number;
}

/** The host renders a `.scroller` with `render()` inside, and gives each row `id=${rowId(index)}` and `data-index`. */
export class VirtualList<Row extends { readonly key: string }> implements ReactiveController {
  rows: readonly Row[] = [];
  /** The key of the row that the keyboard is on. */
  cursor: string | null = null;
  scroller: HTMLElement | null = null;
  /** Whether the list is scrolling to a row, so that the scroll is not the user's. */
  revealing = false;
  /** Whether the first row in view stays there when rows come and go above it. */
  anchored = true;

  readonly #host: SwarmElement;
  readonly #virtualizer: Virtualizer<HTMLElement, HTMLElement>;
  #layout: ListLayout = { rowPx: 0 };
  #toReveal: { key: string; align: "auto" | "start" } | null = null;
  #byIndex = (index: number): number => index;
  #slots = new Map<string, symbol>();
  #unmount: (() => void) | undefined;
  #place: Place | null = null;
  /** While a filter narrows the rows: the place to return to, unless the reader has used the list since. */
  #beforeFilter: { place: Place | null; used: boolean } | null = null;
  #showings = 0;
  #toScrollPx: number | null = null;
  /** Where the scroller was last seen or put. */
  #topPx = 0;

  constructor(host: SwarmElement) {
    this.#host = host;
    this.#virtualizer = new Virtualizer(this.#options());
    host.addController(this);
  }

  hostConnected(): void {
    this.#unmount = this.#virtualizer["_didMount"]();
  }

  hostDisconnected(): void {
    this.#unmount?.();
  }

  hostUpdated(): void {
    this.#attach(this.#host.renderRoot.querySelector(".scroller"));
    if (this.#toScrollPx !== null) this.scrollTo(this.#toScrollPx);
    this.#toScrollPx = null;
    this.#virtualizer["_willUpdate"]();
    if (this.#layout.measured) {
      this.#virtualizer.measureElement(null);
      for (const row of this.scroller?.querySelectorAll<HTMLElement>("[data-index]") ?? []) {
        this.#virtualizer.measureElement(row);
      }
    }
    // The virtualizer learns the scroller's size only after the first render.
    if (this.#toReveal && this.#items.length > 0) {
      const { key, align } = this.#toReveal;
      const index = this.rows.findIndex((row) => row.key === key);
      const onSettled = () => (this.revealing = false);
      this.#virtualizer.cancelScroll();
      this.revealing = index >= 0;
      if (index >= 0) this.#virtualizer.scrollToIndex(index, { align, onSettled });
      this.#toReveal = null;
    }
    this.#notePlace();
  }

  /** Call it in every update. `filtered` tells that a filter narrows the rows. */
  setRows(rows: readonly Row[], layout: ListLayout, filtered = false): void {
    const inUse = this.#beforeFilter && !filtered ? this.#placeInUse : null;
    // A browser forgets how far a hidden element was scrolled.
    let displaced = this.#showings !== this.#host.showings || layout !== this.#layout;
    this.#showings = this.#host.showings;
    if (rows !== this.rows || layout !== this.#layout) {
      if (layout !== this.#layout) this.#byIndex = (index) => index;
      this.rows = rows;
      this.#layout = layout;
      this.#virtualizer.setOptions(this.#options());
      // The virtualizer itself keeps the place among measured rows.
      const place = this.#place;
      if (!layout.measured && this.anchored && place && rows[place.index]?.key !== place.key) {
        const scrolledPx = (this.#virtualizer.scrollOffset ?? 0) - place.index * layout.rowPx;
        if (!displaced) this.#place = { ...place, offsetPx: scrolledPx };
        displaced = true;
      }
    }
    const before = this.#beforeFilter;
    this.#beforeFilter = filtered ? (before ?? { place: this.#place, used: false }) : null;
    if (filtered && !before) void (this.#returnTo(this.#place) || this.#returnTo(null));
    else if (before && !filtered) this.#returnTo(before.used ? inUse : before.place);
    else if (displaced && this.#place) this.#returnTo(this.#place);
  }

  /** Starts again at the top, as for another order. */
  toTop(): void {
    this.#returnTo((this.#place = null));
  }

  /** Scrolls at once, and not as the reader. `Infinity` is the end. */
  scrollTo(topPx: number): void {
    const { scroller } = this;
    if (!scroller) return;
    this.#virtualizer.cancelScroll();
    scroller.scrollTop = Math.min(topPx, scroller.scrollHeight);
    this.#topPx = scroller.scrollTop;
  }

  /** How far down the reader has scrolled since the last call. The list's own corrections do not count. */
  takeReadersScroll(): number {
    const before = this.#topPx;
    this.#topPx = this.scroller?.scrollTop ?? 0;
    return this.#topPx - before;
  }

  /** The index of the cursor's row while that is in view, and otherwise a place just above the first row that is. */
  get position(): number {
    const { startIndex = 0, endIndex = 0 } = this.#virtualizer.range ?? {};
    const index = this.rows.findIndex(({ key }) => key === this.cursor);
    return index >= 0 && (this.revealing || this.#toReveal || (index >= startIndex && index <= endIndex))
      ? index
      : startIndex - 0.5;
  }

  /** The rows in and just beyond the viewport. */
  get shownRows(): Row[] {
    return this.#items.map(({ index }) => this.rows[index]!);
  }

  /** Their places. An item's `key` is not its row's unless the rows are measured. */
  get #items(): readonly VirtualItem[] {
    return this.#virtualizer.getVirtualItems().filter(({ index }) => index < this.rows.length);
  }

  get cursorRow(): Row | undefined {
    return this.rows.find(({ key }) => key === this.cursor);
  }

  /** For the scroller's `aria-activedescendant`. */
  get cursorId(): string | typeof nothing {
    const item = this.#items.find(({ index }) => this.rows[index]?.key === this.cursor);
    return item ? rowId(item.index) : nothing;
  }

  /** Puts the cursor on a row and scrolls to it. False if there is no such row. */
  reveal(key: string, align: "auto" | "start" = "auto"): boolean {
    if (!this.rows.some((row) => row.key === key)) return false;
    this.cursor = key;
    this.#toReveal = { key, align };
    this.#host.redraw();
    return true;
  }

  /** Moves the cursor for an arrow, Page, Home or End key, and returns the row that it came to. */
  move(event: KeyboardEvent): Row | undefined {
    const { startIndex = 0, endIndex = 0 } = this.#virtualizer.range ?? {};
    const page = Math.max(1, endIndex - startIndex - 1);
    const steps: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    const step = steps[event.key];
    if (step === undefined || event.altKey) return undefined;
    event.preventDefault();
    const found = this.rows.findIndex(({ key }) => key === this.cursor);
    const from = found >= 0 ? found : step > 0 ? startIndex - 1 : endIndex + 1;
    const row = this.rows[Math.max(0, Math.min(this.rows.length - 1, from + step))];
    if (row) this.reveal(row.key);
    return row;
  }

  /** The row that an event happened in. */
  rowAt(event: Event): Row | undefined {
    const index = (event.target as Element).closest<HTMLElement>("[data-index]")?.dataset["index"];
    return index === undefined ? undefined : this.rows[Number(index)];
  }

  /** `overlay` is placed with the rendered rows, and scrolls with them. */
  render(renderRow: (row: Row, index: number) => unknown, overlay: unknown = nothing): TemplateResult {
    const items = this.#items;
    const topPx = (items[0]?.start ?? 0) - (this.#layout.headerPx ?? 0);

    const { measured, rowPx } = this.#layout;
    const keyOf = ({ index }: VirtualItem): string => this.rows[index]!.key;
    const slots = measured ? null : this.#assignSlots(new Set(items.map(keyOf)));
    const heightPx = measured ? this.#virtualizer.getTotalSize() : this.rows.length * rowPx;

    // The `style` property, unlike the attribute, is allowed by a strict content security policy.
    return html`<div class="extent" role="none" .style=${`height:${heightPx}px`}>
      <div class="window" role="none" .style=${`transform:translateY(${topPx}px);--row:${rowPx}px`}>
        ${repeat(
          items,
          (item) => slots?.get(keyOf(item)) ?? keyOf(item),
          ({ index }) => renderRow(this.rows[index]!, index),
        )}${overlay}
      </div>
    </div>`;
  }

  #attach(scroller: HTMLElement | null): void {
    if (scroller === this.scroller) return;
    this.scroller = scroller;
    this.#topPx = 0;
    const noteUse = (): void => void (this.#beforeFilter && (this.#beforeFilter.used = true));
    for (const type of ["pointerdown", "keydown", "wheel"])
      scroller?.addEventListener(type, noteUse, { passive: true });
  }

  #startOf(index: number): number {
    const { measured, rowPx } = this.#layout;
    if (!measured) return index * rowPx;
    this.#virtualizer.getTotalSize();
    return this.#virtualizer.measurementsCache[index]?.start ?? 0;
  }

  #notePlace(): void {
    const topPx = this.#virtualizer.scrollOffset ?? 0;
    const { measured, rowPx } = this.#layout;
    const index = measured ? this.#items.find(({ end }) => end > topPx)?.index : Math.floor(topPx / rowPx);
    const key = this.rows[index ?? -1]?.key;
    if (key !== undefined)
      this.#place = topPx > 0 ? { key, index: index!, offsetPx: topPx - this.#startOf(index!) } : null;
  }

  /** The cursor's row if that is in view, or else the first that is, with its distance from the top. */
  get #placeInUse(): Place | null {
    const index = Math.ceil(this.position);
    const key = this.rows[index]?.key;
    return key === undefined
      ? null
      : { key, index, offsetPx: (this.#virtualizer.scrollOffset ?? 0) - this.#startOf(index) };
  }

  /** False if its row is gone. No place is the top. */
  #returnTo(place: Place | null): boolean {
    const index = place ? this.rows.findIndex(({ key }) => key === place.key) : 0;
    if (index < 0) return false;
    this.#virtualizer.scrollOffset = this.#toScrollPx = Math.max(0, this.#startOf(index) + (place?.offsetPx ?? 0));
    return true;
  }

  /** A row that comes into view takes over the elements of one that left, which is far cheaper than making its own. */
  #assignSlots(keys: Set<string>): Map<string, symbol> {
    const before = this.#slots;
    const free = [...before].flatMap(([key, slot]) => (keys.has(key) ? [] : slot));
    // `repeat` moves only the slots that pass from one end to the other if they arrive in reverse.
    if (free.length < before.size) free.reverse();
    return (this.#slots = new Map([...keys].map((key) => [key, before.get(key) ?? free.shift() ?? Symbol()])));
  }

  #options(): VirtualizerOptions<HTMLElement, HTMLElement> {
    const { rows } = this;
    const { rowPx, measured, headerPx = 0 } = this.#layout;
    return {
      // Any change to these two makes the virtualizer place every row again, which rows of one height do not need.
      count: measured ? rows.length : Math.ceil(rows.length / COUNT_STEP) * COUNT_STEP,
      getItemKey: measured ? (index) => rows[index]?.key ?? index : this.#byIndex,
      estimateSize: () => rowPx,
      // A hidden row measures zero, which says nothing about its size.
      measureElement: (row, entry, { measurementsCache }) =>
        (entry?.borderBoxSize[0]?.blockSize ?? row.offsetHeight) ||
        (measurementsCache[Number(row.dataset["index"])]?.size ?? rowPx),
      getScrollElement: () => this.scroller,
      scrollToFn: (offset, options, virtualizer) => {
        const readersPx = this.takeReadersScroll();
        elementScroll(offset, options, virtualizer);
        this.#topPx = (this.scroller?.scrollTop ?? 0) - readersPx;
      },
      observeElementRect,
      observeElementOffset,
      overscan: 4,
      scrollMargin: headerPx,
      scrollPaddingStart: headerPx,
      anchorTo: measured ? "end" : "start",
      // The host decides when to follow the end.
      scrollEndThreshold: -1,
      onChange: this.#host.redraw,
    };
  }
}

export const rowId = (index: number): string => `row-${index}`;
