// Where a lane's bars lie, in CSS pixels from the left of the plot, and what is under the pointer.
import type { Lane, LaneCall, LaneSpan } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import type { Mark } from "./marks.js";
import type { Projection } from "./scale.js";

const MIN_SPAN_PX = 3;
const MIN_CALL_PX = 2;
const HIT_SLACK_PX = 2;

export interface Bar<Source> {
  readonly source: Source;
  readonly leftPx: number;
  readonly rightPx: number;
  /** For something still open: the present, or the last that was heard of it. */
  readonly endMs: number;
}

export interface SpanBar extends Bar<LaneSpan> {
  /** Where the evidence ends. Before `rightPx` for a stalled agent. */
  readonly heardPx: number;
}

export interface LaneLayout {
  readonly spans: readonly SpanBar[];
  readonly calls: readonly Bar<LaneCall>[];
  readonly marks: readonly Bar<Mark>[];
}

export function layOutLane(
  lane: Lane,
  marks: readonly Mark[],
  lastEventAt: number | null,
  projection: Projection,
  nowMs: number,
): LaneLayout {
  const place = <Source extends { start: number }>(source: Source, end: number, minPx: number): Bar<Source> => {
    const leftPx = projection.toPx(source.start);
    const endMs = Math.max(source.start, end);
    return { source, leftPx, rightPx: Math.max(leftPx + minPx, projection.toPx(endMs)), endMs };
  };
  const spans = lane.spans.map((span): SpanBar => {
    const heardMs = lastEventAt ?? span.start;
    const bar = place(span, span.end ?? (isActive(span.status) ? Math.max(nowMs, heardMs) : heardMs), MIN_SPAN_PX);
    const silent = span.status === "stalled" && span.end === null;
    return { ...bar, heardPx: silent ? Math.max(bar.leftPx + MIN_SPAN_PX, projection.toPx(heardMs)) : bar.rightPx };
  });
  const openUntil = spans.at(-1)?.endMs ?? nowMs;
  return {
    spans,
    calls: lane.calls.map((call) => place(call, call.end ?? openUntil, MIN_CALL_PX)),
    marks: marks.map((mark) => place(mark, mark.end ?? openUntil, MIN_CALL_PX)),
  };
}

/** The topmost bar at a position. */
export function hitTest({ spans, calls }: LaneLayout, px: number): Bar<LaneCall> | SpanBar | undefined {
  const within = (slackPx: number) => (bar: Bar<unknown>) => px >= bar.leftPx - slackPx && px <= bar.rightPx + slackPx;
  return calls.findLast(within(0)) ?? calls.findLast(within(HIT_SLACK_PX)) ?? spans.findLast(within(HIT_SLACK_PX));
}
