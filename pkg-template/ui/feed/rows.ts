// Flattens a session's segments into the rows of the feed.
import type { Entry, Item, Segment, ToolChain, ToolPair } from "../../model/rows.js";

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
  | { readonly kind: "entry"; readonly entry: Entry }
  | { readonly kind: "chain"; readonly chain: ToolChain }
  | { readonly kind: "call"; readonly pair: ToolPair; readonly chained: boolean }
);

export interface FeedContent {
  isShown: (segment: Segment) => boolean;
  isOpen: (key: string) => boolean;
  /** Undefined until the segment has come into view. */
  itemsOf: (segment: Segment) => { items: readonly Item[]; hasEarlier: boolean } | undefined;
}

const timeOf = (item: Item): number | null =>
  item.type === "entry" ? item.at : ((item.pairs[0]?.call ?? item.pairs[0]?.result)?.at ?? null);

export function flatten(segments: readonly Segment[], { isShown, isOpen, itemsOf }: FeedContent): FeedRow[] {
  const rows: FeedRow[] = [];
  // What was read in different frames can overlap while the session grows.
  const seen = new Set<string>();

  const addItem = (item: Item, segment: Segment, depth: number): void => {
    // Only a window repeats entries. Elsewhere a row keeps its key when it moves to another segment.
    const key = segment.type === "subagent" && segment.attribution === "window" ? `${segment.id} ${item.id}` : item.id;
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
    for (const [index, pair] of item.pairs.entries()) {
      // A single call has its chain's key, so a chain that grows from an open call is open too.
      const callKey = chained ? `${key} ${index}` : key;
      rows.push({ kind: "call", key: callKey, segment, depth, open: isOpen(callKey), pair, chained });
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
    for (const child of children.slice(next)) addSegment(child, inner);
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
