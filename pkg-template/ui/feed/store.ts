// One session's segments, and the rows of those that have been on screen.
import type { Item, Page, Segment, ToolPair } from "../../model/rows.js";
import type { SwarmModel } from "../api.js";
import { GrowingList } from "../shared/growing-list.js";
import { type Answer, unlessDisposed, whenAnswered } from "../shared/read.js";
import { rosterOf } from "../shared/roster.js";

const SEGMENTS_PER_PAGE = 20;
/** A segment shows this many of its latest entries, and as many more each time that the reader asks. */
const ENTRIES_PER_PAGE = 200;
/** A segment that grows under a reader who scrolled away is read again only until it has this many more entries. */
const MAX_UNFOLLOWED_GROWTH = 2000;
const KEPT_SEGMENTS = 300;

export interface Loaded {
  items: readonly Item[];
  hasEarlier: boolean;
  /** The entries that came after it was last read, when there are too many to read unasked. */
  later: number;
  /** The segment's entries when it was read. */
  eventCount: number;
  /** What it was read from. Null forces another read. */
  stamp: string | null;
  /** The entries left out at its start. */
  skipped: number;
  /** How many entries the reader asked for. */
  wanted: number;
}

const UNREAD: Loaded = {
  items: [],
  hasEarlier: false,
  later: 0,
  eventCount: 0,
  stamp: null,
  skipped: Infinity,
  wanted: 0,
};

export const idOfPair = ({ call, result }: ToolPair): string => (call ?? result)?.id ?? "";

export const timeOf = (item: Item): number | null =>
  item.type === "entry" ? item.at : ((item.pairs[0]?.call ?? item.pairs[0]?.result)?.at ?? null);

/** Whether the rows reach as far back as those that the reader has. */
function reachAsFar(items: readonly Item[], before: Loaded | undefined): boolean {
  const [first, had] = [items[0], before?.items[0]];
  return !first || !had || (timeOf(first) ?? -Infinity) <= (timeOf(had) ?? Infinity);
}

/** A chain is named for its first call, which changes as the window moves. This keeps the name that it had. */
function keepChainIds({ items, next }: Page<Item>, before: readonly Item[]): Item[] {
  const chainOf = new Map<string, string>();
  for (const item of before)
    if (item.type === "chain") for (const pair of item.pairs) chainOf.set(idOfPair(pair), item.id);
  const taken = new Set<string>();
  // A window that has moved past all its rows is taken to be still in the chain that it ended with.
  const [first, last] = [items[0], before.at(-1)];
  if (next !== null && first?.type === "chain" && last?.type === "chain" && timeOf(first)! > timeOf(last)!) {
    const id = idOfPair(first.pairs[0]!);
    if (!chainOf.has(id)) chainOf.set(id, last.id);
  }
  return items.map((item) => {
    if (item.type !== "chain") return item;
    const known = item.pairs.map((pair) => chainOf.get(idOfPair(pair))).find((id) => id && !taken.has(id));
    const id = known ?? (taken.has(item.id) ? `${item.id} split` : item.id);
    taken.add(id);
    return { ...item, id };
  });
}

export class FeedStore {
  readonly segments: GrowingList<Segment>;
  /** Grows when loaded rows change. */
  version = 0;

  readonly #model: SwarmModel;
  readonly #onLoad: () => void;
  readonly #loaded = new Map<string, Loaded>();
  /** The segments whose rows are promised. */
  readonly #awaited = new Set<string>();

  /** `onLoad` is called when promised rows arrive. */
  constructor(model: SwarmModel, sessionId: string, onLoad: () => void) {
    this.#model = model;
    this.#onLoad = onLoad;
    this.segments = new GrowingList((page) =>
      model.segments(sessionId, { ...page, limit: SEGMENTS_PER_PAGE, itemLimit: 0 }),
    );
  }

  readonly itemsOf = (segment: Segment): Loaded | undefined => this.#loaded.get(segment.id);

  /** Reads a segment's rows unless they are current. While `following`, old rows make way for new ones. */
  load(segment: Segment, following: boolean): void {
    const { id, eventCount } = segment;
    const before = this.#loaded.get(id);
    // A call's status can change with no new entry in its own segment.
    const unsettled = before?.items.some((item) => item.type === "chain" && item.status === "running");
    const agent = unsettled ? rosterOf(this.#model).agents.get(segment.agentRef) : undefined;
    const stamp = `${eventCount} ${agent?.eventCount} ${agent?.status}`;
    if (before?.stamp === stamp || this.#awaited.has(id)) return;

    const wanted = before?.wanted ?? ENTRIES_PER_PAGE;
    const skipped = Math.min(Math.max(0, eventCount - wanted), before && !following ? before.skipped : Infinity);
    const limit = eventCount - skipped;
    if (before?.stamp && limit > wanted + MAX_UNFOLLOWED_GROWTH) {
      if (before.later !== eventCount - before.eventCount) this.version++;
      before.later = eventCount - before.eventCount;
      return;
    }
    const keep = (page: Page<Item>): void => {
      const named = keepChainIds(page, before?.items ?? []);
      this.#loaded.delete(id);
      this.#loaded.set(id, {
        items: named,
        hasEarlier: page.next !== null,
        later: 0,
        eventCount,
        stamp,
        skipped,
        wanted,
      });
      if (this.#loaded.size > KEPT_SEGMENTS) this.#loaded.delete(this.#loaded.keys().next().value!);
      this.version++;
    };
    // With nothing skipped, the limit has room for entries that came after the segment was counted.
    const done = whenAnswered(
      this.#read(id, skipped > 0 ? limit : limit + ENTRIES_PER_PAGE, following ? undefined : before),
      keep,
    );
    if (!(done instanceof Promise)) return;
    this.#awaited.add(id);
    void done.catch(unlessDisposed).finally(() => {
      this.#awaited.delete(id);
      this.#onLoad();
    });
  }

  /** The segment may have grown since it was counted, and the rows that the reader has must not fall out for that. */
  #read(id: string, limit: number, toKeep: Loaded | undefined): Answer<Page<Item>> {
    return whenAnswered(this.#model.segmentItems(id, { reverse: true, limit }), (page) =>
      page.next === null || reachAsFar(page.items, toKeep)
        ? page
        : this.#read(id, limit + MAX_UNFOLLOWED_GROWTH, undefined),
    );
  }

  /**
   * A span that arrives late splits a parent segment. This loads the new parts, so that its reader keeps their place.
   * Returns whether they are all there.
   */
  loadPartsOf({ type, startTime, endTime }: Segment): boolean {
    if (type !== "parent" || startTime === null || endTime === null) return true;
    let ready = true;
    for (const part of this.segments.items) {
      const at = part.startTime ?? NaN;
      if (part.type !== "parent" || !(at >= startTime && at <= endTime)) continue;
      if (!this.#loaded.has(part.id)) {
        const wanted = Math.min(part.eventCount, MAX_UNFOLLOWED_GROWTH);
        this.#loaded.set(part.id, { ...UNREAD, wanted });
        this.load(part, false);
      }
      ready &&= this.#loaded.get(part.id)!.stamp !== null || !this.#awaited.has(part.id);
    }
    return ready;
  }

  /** Takes in a page more at the start of a segment, or all that it lacks at its end. */
  showMore(segment: Segment, where: "earlier" | "later"): void {
    const loaded = this.#loaded.get(segment.id);
    if (!loaded) return;
    if (where === "earlier") loaded.skipped = Math.max(0, loaded.skipped - ENTRIES_PER_PAGE);
    loaded.wanted = segment.eventCount - loaded.skipped;
    loaded.stamp = null;
  }
}
