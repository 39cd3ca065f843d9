// Trace viewers need the slices of a track to nest, and parallel tool calls do not. These get tracks of their own.

export interface Slice {
  start: number;
  end: number;
  /** Whether other slices may lie inside it. */
  encloses: boolean;
}

/** Deals slices onto as few tracks as it can, so that two on one track are apart or one encloses the other. */
export function dealOntoTracks<Kind extends Slice>(slices: Kind[]): Kind[][] {
  const tracks: { slices: Kind[]; outer: Kind | null; busyUntil: number }[] = [];
  const ordered = slices.toSorted(
    (a, b) => a.start - b.start || Number(b.encloses) - Number(a.encloses) || a.end - b.end,
  );
  for (const slice of ordered) {
    let track = tracks.find(({ outer, busyUntil }) => {
      if (slice.start < busyUntil) return false;
      return !outer || slice.start >= outer.end || (!slice.encloses && slice.end <= outer.end);
    });
    if (!track) tracks.push((track = { slices: [], outer: null, busyUntil: -Infinity }));
    track.slices.push(slice);
    if (slice.encloses) track.outer = slice;
    else track.busyUntil = slice.end;
  }
  return tracks.map((track) => track.slices);
}
