// A list that grows at its end. A pass over thousands takes seconds, so meanwhile the latest are read by themselves.
import type { PageOptions } from "../../model/api.js";
import type { Page } from "../../model/rows.js";
import { type Answer, unlessDisposed, whenAnswered } from "./read.js";
import { POLL_MS, Sweep } from "./sweep.js";

/** Each new tail makes its element lay out all its rows again, which few frames can afford. */
const TAIL_EVERY_MS = 500;
/** What a longer burst leaves between the list and its tail comes with the next pass. */
const MOST_TAIL_PAGES = 3;

/** The row of the session or agent that has the list. Another object means that the list may have changed. */
interface Owner {
  readonly eventCount: number;
}

export class GrowingList<Item extends { readonly id: string }> {
  items: readonly Item[] = [];

  readonly #readPage: (options: PageOptions) => Answer<Page<Item>>;
  #sweep: Sweep<Item>;
  /** The sweep's list, of which `items` was made. */
  #swept: readonly Item[];
  #tail: { of: unknown; notBefore: number } = { of: undefined, notBefore: 0 };
  #tailPromised = false;
  #eventCount = 0;
  /** Whether `items` holds what may be gone, as after a step back in time. */
  #outdated = false;

  constructor(readPage: (options: PageOptions) => Answer<Page<Item>>) {
    this.#readPage = readPage;
    this.#sweep = new Sweep((cursor) => readPage({ cursor }));
    this.#swept = this.#sweep.items;
  }

  /** Whether the list has been read to its end at least once. */
  get complete(): boolean {
    return this.#sweep.complete;
  }

  /** Reads what is due. Returns the milliseconds until more is, or null when `items` is current. */
  advance(owner: Owner, following: boolean): number | null {
    if (owner.eventCount < this.#eventCount) this.#startOver();
    this.#eventCount = owner.eventCount;
    const sweepInMs = this.#sweep.advance(owner);
    this.#takeSweep(following);
    if (sweepInMs === null || !following || owner === this.#tail.of) return this.#tailPromised ? POLL_MS : sweepInMs;

    const now = performance.now();
    if (now < this.#tail.notBefore || this.#tailPromised) {
      return Math.min(sweepInMs, Math.max(POLL_MS, this.#tail.notBefore - now));
    }
    this.#tail = { of: owner, notBefore: now + TAIL_EVERY_MS };
    const sweep = this.#sweep;
    const read = whenAnswered(this.#readTail([], null, MOST_TAIL_PAGES), (items) => {
      if (sweep === this.#sweep) [this.items, this.#outdated] = [items, false];
    });
    if (!(read instanceof Promise)) return sweepInMs;
    this.#tailPromised = true;
    void read.catch(unlessDisposed).finally(() => (this.#tailPromised = false));
    return POLL_MS;
  }

  #startOver(): void {
    this.#sweep = new Sweep((cursor) => this.#readPage({ cursor }));
    this.#swept = this.#sweep.items;
    this.#outdated = true;
    this.#tail.notBefore = 0;
  }

  /** A whole pass ends with the latest items. A part of the first does not, and must not take a reader's tail away. */
  #takeSweep(following: boolean): void {
    const { items, complete, sweptVersion } = this.#sweep;
    if (items === this.#swept) return;
    const hasTail = this.items !== this.#swept && this.items.length > 0 && (following || !this.#outdated);
    if (!complete && hasTail) return;
    this.items = this.#swept = items;
    this.#outdated = false;
    if (complete) this.#tail = { of: sweptVersion, notBefore: 0 };
  }

  /** Reads back from the end to an item that the list has, and gives the list with all from there on replaced. */
  #readTail(later: Item[], cursor: string | null, pages: number): Answer<Item[]> {
    return whenAnswered(this.#readPage({ cursor, reverse: true }), ({ items, next }) => {
      const tail = items.concat(later);
      if (next === null) return tail;
      const joint = this.items.findLastIndex(({ id }) => id === tail[0]?.id);
      if (joint >= 0) return this.items.slice(0, joint).concat(tail);
      if (pages > 1) return this.#readTail(tail, next, pages - 1);
      const fresh = new Set(tail.map(({ id }) => id));
      return this.#outdated ? tail : this.items.filter(({ id }) => !fresh.has(id)).concat(tail);
    });
  }
}
