// One session's segments, and the rows of those that have been on screen.
import type { Swarm } from "../../model/api.js";
import type { Item, Segment } from "../../model/rows.js";
import { Segments } from "./segments.js";

/** A segment shows this many of its latest entries, and as many more each time that the reader asks. */
const ENTRIES_PER_PAGE = 200;
/** A segment that grows under a reader who scrolled away is read again only until it has this many more entries. */
const MAX_UNFOLLOWED_GROWTH = 2000;
const KEPT_SEGMENTS = 300;

interface Loaded {
  items: readonly Item[];
  hasEarlier: boolean;
  /** What it was read from. Null forces another read. */
  stamp: string | null;
  /** The entries left out at its start. */
  skipped: number;
  /** How many entries the reader asked for. */
  wanted: number;
}

export class FeedStore {
  readonly segments: Segments;
  /** Grows when loaded rows or open rows change. */
  version = 0;

  readonly #swarm: Swarm;
  readonly #loaded = new Map<string, Loaded>();
  readonly #open = new Set<string>();

  constructor(swarm: Swarm, sessionId: string) {
    this.#swarm = swarm;
    this.segments = new Segments(swarm, sessionId);
  }

  readonly itemsOf = (segment: Segment): Loaded | undefined => this.#loaded.get(segment.id);
  readonly isOpen = (key: string): boolean => this.#open.has(key);

  setOpen(key: string, open: boolean): void {
    if (open) this.#open.add(key);
    else this.#open.delete(key);
    this.version++;
  }

  /** Reads a segment's rows unless they are current. While `following`, old rows make way for new ones. */
  load(segment: Segment, following: boolean): void {
    const before = this.#loaded.get(segment.id);
    // A call's status can change with no new entry in its own segment.
    const unsettled = before?.items.some((item) => item.type === "chain" && item.status === "running");
    const agent = this.#swarm.agent(segment.agentRef);
    const stamp = `${segment.eventCount} ${unsettled ? `${agent?.eventCount} ${agent?.status}` : ""}`;
    if (before?.stamp === stamp) return;

    const wanted = before?.wanted ?? ENTRIES_PER_PAGE;
    const skipped = Math.min(
      Math.max(0, segment.eventCount - wanted),
      before && !following ? before.skipped : Infinity,
    );
    const limit = segment.eventCount - skipped;
    if (before?.stamp && limit > wanted + MAX_UNFOLLOWED_GROWTH) return;
    // With nothing skipped, the limit has room for entries that came after the segment was counted.
    const page = this.#swarm.segmentItems(segment.id, {
      reverse: true,
      limit: skipped > 0 ? limit : limit + ENTRIES_PER_PAGE,
    });
    this.#loaded.delete(segment.id);
    this.#loaded.set(segment.id, { items: page.items, hasEarlier: page.next !== null, stamp, skipped, wanted });
    if (this.#loaded.size > KEPT_SEGMENTS) this.#loaded.delete(this.#loaded.keys().next().value!);
    this.version++;
  }

  /** A span that arrives late splits a parent segment. This loads the new parts, so that its reader keeps their place. */
  loadPartsOf({ type, startTime, endTime }: Segment): void {
    if (type !== "parent" || startTime === null || endTime === null) return;
    for (const part of this.segments.items) {
      const at = part.startTime ?? NaN;
      if (part.type !== "parent" || !(at >= startTime && at <= endTime) || this.#loaded.has(part.id)) continue;
      const wanted = Math.min(part.eventCount, MAX_UNFOLLOWED_GROWTH);
      this.#loaded.set(part.id, { items: [], hasEarlier: false, stamp: null, skipped: Infinity, wanted });
      this.load(part, false);
    }
  }

  showEarlier(segment: Segment): void {
    const loaded = this.#loaded.get(segment.id);
    if (!loaded) return;
    loaded.skipped = Math.max(0, loaded.skipped - ENTRIES_PER_PAGE);
    loaded.wanted = segment.eventCount - loaded.skipped;
    loaded.stamp = null;
  }
}
