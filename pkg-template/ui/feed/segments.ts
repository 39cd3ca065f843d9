// One session's segments. A pass over thousands takes seconds, so meanwhile the latest are read by themselves.
import type { Swarm } from "../../model/api.js";
import type { Page, Segment } from "../../model/rows.js";
import { Sweep } from "../shared/sweep.js";

const PAGE = { limit: 20, itemLimit: 0 };
/** Each new tail makes the feed lay out all its rows again, which few frames can afford. */
const TAIL_EVERY_MS = 500;
/** What a longer burst leaves between the list and its tail comes with the next pass. */
const MOST_TAIL_PAGES = 3;

export class Segments {
  items: readonly Segment[] = [];

  readonly #swarm: Swarm;
  readonly #sessionId: string;
  readonly #sweep: Sweep<Segment>;
  /** The sweep's list, of which `items` was made. */
  #swept = this.items;
  #tail = { revision: NaN, notBefore: 0 };

  constructor(swarm: Swarm, sessionId: string) {
    this.#swarm = swarm;
    this.#sessionId = sessionId;
    this.#sweep = new Sweep((cursor) => swarm.segments(sessionId, { ...PAGE, cursor }));
  }

  /** Reads what is due. Returns the milliseconds until more is, or null when `items` is current. */
  advance(revision: number, following: boolean): number | null {
    const sweepInMs = this.#sweep.advance(revision);
    const { items, complete } = this.#sweep;
    // A whole pass ends with the latest segments. A part of the first does not, and must not take a reader's tail away.
    if (items !== this.#swept && (complete || this.items === this.#swept)) {
      this.items = this.#swept = items;
      if (complete) this.#tail.revision = revision;
    }
    if (sweepInMs === null || !following || revision === this.#tail.revision) return sweepInMs;

    const now = performance.now();
    if (now < this.#tail.notBefore) return Math.min(sweepInMs, this.#tail.notBefore - now);
    this.items = this.#withTail();
    this.#tail = { revision, notBefore: now + TAIL_EVERY_MS };
    return sweepInMs;
  }

  /** Reads back from the end to a segment that the list has, and replaces the list from there on. */
  #withTail(): Segment[] {
    const tail: Segment[] = [];
    let cursor: string | null = null;
    for (let pages = 0; pages < MOST_TAIL_PAGES; pages++) {
      const page: Page<Segment> = this.#swarm.segments(this.#sessionId, { ...PAGE, cursor, reverse: true });
      tail.unshift(...page.items);
      cursor = page.next;
      if (cursor === null) return tail;
      const joint = this.items.findLastIndex(({ id }) => id === tail[0]?.id);
      if (joint >= 0) return this.items.slice(0, joint).concat(tail);
    }
    const fresh = new Set(tail.map(({ id }) => id));
    return this.items.filter(({ id }) => !fresh.has(id)).concat(tail);
  }
}
