// Which part of the time axis is shown.
import type { TimeScale } from "./scale.js";

/** A fixed viewport is kept in real time, so it stays put while the scale grows. */
export type Viewport =
  | { readonly mode: "fit" }
  | { readonly mode: "follow"; readonly spanUnits: number }
  | { readonly mode: "fixed"; readonly fromMs: number; readonly toMs: number };

export const FIT: Viewport = { mode: "fit" };

const MIN_SPAN_UNITS = 20;
/** Shares of the visible span left free at the ends: on the right, for the marks that follow a bar. */
const LEFT_MARGIN = 0.02;
const RIGHT_MARGIN = 0.05;

const fitSpan = (scale: TimeScale): number =>
  Math.max(scale.totalUnits, MIN_SPAN_UNITS) / (1 - LEFT_MARGIN - RIGHT_MARGIN);

/** The first and last visible unit. */
export function rangeOf(viewport: Viewport, scale: TimeScale): [number, number] {
  if (viewport.mode === "fixed") return [scale.toUnits(viewport.fromMs), scale.toUnits(viewport.toMs)];
  const span = viewport.mode === "fit" ? fitSpan(scale) : viewport.spanUnits;
  const from = viewport.mode === "fit" ? -span * LEFT_MARGIN : scale.totalUnits - span * (1 - RIGHT_MARGIN);
  return [from, from + span];
}

function fixedAt(scale: TimeScale, fromUnits: number, span: number): Viewport {
  if (span >= fitSpan(scale) * 0.999) return FIT;
  const from = Math.max(-span * LEFT_MARGIN, Math.min(fromUnits, scale.totalUnits - span * (1 - RIGHT_MARGIN)));
  return { mode: "fixed", fromMs: scale.toTime(from), toMs: scale.toTime(from + span) };
}

/** Magnifies by `factor` about a point, given as a share of the width. Without one, a follower goes on following. */
export function zoom(viewport: Viewport, scale: TimeScale, factor: number, about?: number): Viewport {
  const [from, to] = rangeOf(viewport, scale);
  const span = Math.max(MIN_SPAN_UNITS, (to - from) / factor);
  if (viewport.mode === "follow" && about === undefined) {
    return { mode: "follow", spanUnits: Math.min(span, fitSpan(scale)) };
  }
  return fixedAt(scale, from + (to - from - span) * (about ?? 0.5), span);
}

/** Moves later by a share of the width. */
export function pan(viewport: Viewport, scale: TimeScale, share: number): Viewport {
  const [from, to] = rangeOf(viewport, scale);
  return fixedAt(scale, from + (to - from) * share, to - from);
}

/** Shows a stretch of time with some room on either side. */
export function frame(scale: TimeScale, startMs: number, endMs: number): Viewport {
  const from = scale.toUnits(startMs);
  const length = Math.max(MIN_SPAN_UNITS, scale.toUnits(endMs) - from);
  return fixedAt(scale, from - length * 0.1, length * 1.2);
}

/** Keeps the present in view, at the current zoom or at the last minute. */
export function follow(viewport: Viewport, scale: TimeScale): Viewport {
  const [from, to] = rangeOf(viewport, scale);
  return { mode: "follow", spanUnits: viewport.mode === "fit" ? Math.min(to - from, 60_000) : to - from };
}
