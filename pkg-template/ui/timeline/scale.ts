// The time axis. Positions on it are in "units": milliseconds, except that an idle gap counts for less than it lasted.
import type { Period } from "../../model/rows.js";

/** The model ends a period at a silence longer than this. */
const GAP_MS = 60_000;
/** The most that one gap, and all gaps together, may take of the length of the work. */
const ONE_GAP_SHARE = 0.06;
const ALL_GAPS_SHARE = 0.3;

export interface Stretch {
  readonly startMs: number;
  readonly endMs: number;
  readonly startUnits: number;
  readonly endUnits: number;
  /** Whether it is a gap that was shortened. */
  readonly collapsed: boolean;
}

export class TimeScale {
  /** End to end, in order. There is at least one. */
  readonly stretches: readonly Stretch[];
  readonly totalUnits: number;

  /** Spans `periods`, which may not be empty, and goes on to `untilMs` if that is later: as work, if it is `working`. */
  constructor(periods: readonly Period[], untilMs: number, working = false) {
    const busy = periods.map(({ start, end }) => ({ start, end }));
    const last = busy.at(-1)!;
    if (!working && untilMs - last.end > GAP_MS) busy.push({ start: untilMs, end: untilMs });
    else last.end = Math.max(last.end, untilMs);

    const busyMs = busy.reduce((sum, { start, end }) => sum + end - start, 0);
    const gapUnits = Math.max(busyMs, 1000) * Math.min(ONE_GAP_SHARE, ALL_GAPS_SHARE / (busy.length - 1));
    const stretches: Stretch[] = [];
    let units = 0;
    const add = (startMs: number, endMs: number, length: number): void => {
      stretches.push({
        startMs,
        endMs,
        startUnits: units,
        endUnits: units + length,
        collapsed: length < endMs - startMs,
      });
      units += length;
    };
    for (const { start, end } of busy) {
      const before = stretches.at(-1)?.endMs;
      if (before !== undefined) add(before, start, Math.min(gapUnits, start - before));
      add(start, end, end - start);
    }
    this.stretches = stretches;
    this.totalUnits = units;
  }

  toUnits(timeMs: number): number {
    const { startMs, endMs, startUnits, endUnits } = this.#find((stretch) => timeMs <= stretch.endMs);
    return interpolate(timeMs, startMs, endMs, startUnits, endUnits);
  }

  toTime(units: number): number {
    const { startMs, endMs, startUnits, endUnits } = this.#find((stretch) => units <= stretch.endUnits);
    return interpolate(units, startUnits, endUnits, startMs, endMs);
  }

  /** The first stretch that reaches far enough, or else the last. */
  #find(reaches: (stretch: Stretch) => boolean): Stretch {
    let [low, high] = [0, this.stretches.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (reaches(this.stretches[middle]!)) high = middle;
      else low = middle + 1;
    }
    return this.stretches[low]!;
  }
}

/** Beyond the ends, one unit is one millisecond. */
function interpolate(value: number, from: number, to: number, mappedFrom: number, mappedTo: number): number {
  if (value <= from) return mappedFrom + value - from;
  if (value >= to) return mappedTo + value - to;
  return mappedFrom + ((value - from) / (to - from)) * (mappedTo - mappedFrom);
}

/** The part of a scale that is on screen, laid over a width in CSS pixels. */
export class Projection {
  readonly scale: TimeScale;
  readonly fromUnits: number;
  readonly toUnits: number;
  readonly widthPx: number;
  readonly unitsPerPx: number;

  constructor(scale: TimeScale, [fromUnits, toUnits]: readonly [number, number], widthPx: number) {
    this.scale = scale;
    this.fromUnits = fromUnits;
    this.toUnits = toUnits;
    this.widthPx = widthPx;
    this.unitsPerPx = (toUnits - fromUnits) / widthPx;
  }

  toPx(timeMs: number): number {
    return (this.scale.toUnits(timeMs) - this.fromUnits) / this.unitsPerPx;
  }

  toTime(px: number): number {
    return this.scale.toTime(this.fromUnits + px * this.unitsPerPx);
  }

  get visibleStretches(): Stretch[] {
    return this.scale.stretches.filter((part) => part.endUnits >= this.fromUnits && part.startUnits <= this.toUnits);
  }
}
