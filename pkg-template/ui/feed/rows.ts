// Flattens a session's segments into the rows of the feed.
import type { Entry, Item, Segment, ToolChain, ToolPair } from "../../model/rows.js";
import { startAlike } from "../shared/text/agent-texts.js";
import { type Loaded, idOfPair, timeOf } from "./store.js";

export type FeedRow = {
  readonly key: string;
  /** The segment that it heads or is in. */
  readonly segment: Segment;
  /** How many subagents it is inside of. */
  readonly depth: number;
  /** Null for a row that does not open. */
  readonly open: boolean | null;
} & (
  | { readonly kind: "head" | "earlier" }
  | { readonly kind: "later"; readonly count: number }
  | { readonly kind: "outcome"; readonly entry: Entry }
  | { readonly kind: "entry"; readonly entry: Entry }
  | { readonly kind: "chain"; readonly chain: ToolChain }
  | { readonly kind: "call"; readonly pair: ToolPair; readonly chained: boolean; readonly chainKey: string }
);

export interface FeedContent {
  isShown: (segment: Segment) => boolean;
  isOpen: (key: string) => boolean;
  /** Undefined until the segment has come into view. */
  itemsOf: (segment: Segment) => Loaded | undefined;
}

export function flatten(segments: readonly Segment[], { isShown, isOpen, itemsOf }: FeedContent): FeedRow[] {
  const rows: FeedRow[] = [];
  // What was read in different frames can overlap while the session grows.
  const seen = new Set<string>();

  const addItem = (item: Item, segment: Segment, depth: number): void => {
    // Only a window repeats entries. Elsewhere a row keeps its key when it moves to another segment.
    const scope = segment.type === "subagent" && segment.attribution === "window" ? `${segment.id} ` : "";
    const key = scope + item.id;
    if (seen.has(key)) return;
    seen.add(key);
    if (item.type === "entry") {
      const opens = item.truncated || item.kind === "tool-result";
      rows.push({ kind: "entry", key, segment, depth, open: opens ? isOpen(key) : null, entry: item });
      return;
    }
    const chained = item.pairs.length > 1;
    if (chained) {
      const open = isOpen(key);
      rows.push({ kind: "chain", key, segment, depth, open, chain: item });
      if (!open) return;
    }
    for (const pair of item.pairs) {
      const callKey = `${scope}${idOfPair(pair)} call`;
      rows.push({ kind: "call", key: callKey, segment, depth, open: isOpen(callKey), pair, chained, chainKey: key });
    }
  };

  const addSegment = (segment: Segment, depth: number): void => {
    if (!isShown(segment) || seen.has(segment.id)) return;
    seen.add(segment.id);
    const open = segment.type === "parent" ? null : isOpen(segment.id);
    rows.push({ kind: "head", key: segment.id, segment, depth, open });
    if (open === false) return;

    const inner = segment.type === "parent" ? depth : depth + 1;
    const children = segment.type === "parent" ? [] : segment.children;
    const loaded = itemsOf(segment);
    if (loaded?.hasEarlier)
      rows.push({ kind: "earlier", key: `${segment.id} earlier`, segment, depth: inner, open: null });
    let next = 0;
    for (const item of loaded?.items ?? []) {
      const at = timeOf(item) ?? -Infinity;
      for (; (children[next]?.startTime ?? Infinity) < at; next++) addSegment(children[next]!, inner);
      addItem(item, segment, inner);
    }
    if (loaded?.later)
      rows.push({ kind: "later", key: `${segment.id} later`, segment, depth: inner, open: null, count: loaded.later });
    for (const child of children.slice(next)) addSegment(child, inner);

    // How a run ended is often in none of its entries.
    const [stop, last] = [segment.type === "subagent" ? segment.stopEvent : null, loaded?.items.at(-1)];
    if (loaded && stop?.preview && !(last?.type === "entry" && startAlike(last.preview, stop.preview))) {
      const key = `${segment.id} outcome`;
      rows.push({
        kind: "outcome",
        key,
        segment,
        depth: inner,
        open: stop.truncated ? isOpen(key) : null,
        entry: stop,
      });
    }
  };

  for (const segment of segments) addSegment(segment, 0);
  return rows;
}

/** The segments from the top down to an agent's first. Empty when it has none. */
export function pathTo(segments: readonly Segment[], agentIds: ReadonlySet<string>): Segment[] {
  for (const segment of segments) {
    if (agentIds.has(segment.agentRef)) return [segment];
    const below = segment.type === "subagent" && segment.children.length > 0 ? pathTo(segment.children, agentIds) : [];
    if (below.length > 0) return [segment, ...below];
  }
  return [];
}
