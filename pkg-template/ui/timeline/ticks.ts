import { formatClock, formatDay } from "../shared/times.js";
import type { Projection } from "./scale.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const STEPS_MS = [
  ...[1, 10, 100].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];
const MIN_SPACING_PX = 88;

export interface Tick {
  px: number;
  label: string;
}

/** Round local times in the busy stretches, far enough apart for their labels. */
export function ticksOf(projection: Projection): Tick[] {
  const wantedMs = projection.unitsPerPx * MIN_SPACING_PX;
  const stepMs = STEPS_MS.find((step) => step >= wantedMs) ?? Math.ceil(wantedMs / DAY) * DAY;
  const precision = stepMs < SECOND ? "millis" : stepMs < MINUTE ? "seconds" : "minutes";
  const [fromMs, toMs] = [projection.toTime(0), projection.toTime(projection.widthPx)];

  const ticks: Tick[] = [];
  let day = formatDay(fromMs);
  for (const { startMs, endMs, collapsed } of projection.visibleStretches) {
    if (collapsed) continue;
    const zoneMs = new Date(startMs).getTimezoneOffset() * MINUTE;
    const round = Math.ceil((Math.max(startMs, fromMs) - zoneMs) / stepMs) * stepMs + zoneMs;
    // A stretch too short to hold a round time is labelled at its start.
    for (let at = round > endMs ? startMs : round; at <= Math.min(endMs, toMs); at += stepMs) {
      const px = projection.toPx(at);
      if (px < 0 || px - (ticks.at(-1)?.px ?? -Infinity) < MIN_SPACING_PX - 1) continue;
      const tickDay = formatDay(at);
      ticks.push({
        px,
        label: tickDay === day ? formatClock(at, precision) : `${tickDay} ${formatClock(at, "minutes")}`,
      });
      day = tickDay;
    }
  }
  return ticks;
}
