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

/** The host renders a `.scroller` with `render()` inside, and gives each row `id=${rowId(index)}` and `data-index`. */
export class VirtualList<Row extends { readonly key: string }> implements ReactiveController {
  rows: readonly Row[] = [];
  /** The key of the row that the keyboard is on. */
  cursor: string | null = null;
  scroller: HTMLElement | null = null;
  /** Whether the list is scrolling to a row, so that the scroll is not the user's. */
  revealing = false;

  readonly #host: SwarmElement;
  readonly #virtualizer: Virtualizer<HTMLElement, HTMLElement>;
  #layout: ListLayout = { rowPx: 0 };
  #toReveal: { index: number; align: "auto" | "start" } | null = null;
  #byIndex = (index: number): number => index;
  #slots = new Map<string, symbol>();
  #unmount: (() => void) | undefined;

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
    this.scroller = this.#host.renderRoot.querySelector(".scroller");
    this.#virtualizer["_willUpdate"]();
    if (this.#layout.measured) {
      this.#virtualizer.measureElement(null);
      for (const row of this.scroller?.querySelectorAll<HTMLElement>("[data-index]") ?? []) {
        this.#virtualizer.measureElement(row);
      }
    }
    // The virtualizer learns the scroller's size only after the first render.
    if (this.#toReveal && this.#items.length > 0) {
      const onSettled = () => (this.revealing = false);
      this.#virtualizer.cancelScroll();
      this.revealing = true;
      this.#virtualizer.scrollToIndex(this.#toReveal.index, { align: this.#toReveal.align, onSettled });
      this.#toReveal = null;
    }
  }

  setRows(rows: readonly Row[], layout: ListLayout): void {
    if (rows === this.rows && layout === this.#layout) return;
    if (layout !== this.#layout) this.#byIndex = (index) => index;
    this.rows = rows;
    this.#layout = layout;
    this.#virtualizer.setOptions(this.#options());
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
    const index = this.rows.findIndex((row) => row.key === key);
    if (index < 0) return false;
    this.cursor = key;
    this.#toReveal = { index, align };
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
      scrollToFn: elementScroll,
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
