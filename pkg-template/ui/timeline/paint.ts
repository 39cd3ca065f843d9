// Draws the axis and the lanes. All coordinates are CSS pixels.
import type { LaneCall } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { formatDuration } from "../../text/figures.js";
import { lookOf } from "../shared/status.js";
import type { Bar, LaneLayout, SpanBar } from "./layout.js";
import type { Mark } from "./marks.js";
import type { Palette } from "./palette.js";
import type { Projection } from "./scale.js";
import type { Tick } from "./ticks.js";

export const LANE_PX = 20;
export const AXIS_PX = 22;
/** Resizing a canvas is slow, and the number of lanes on screen wavers during a scroll. */
const LANES_PER_RESIZE = 16;
const BAR_PX = 14;
const ICON_PX = 12;
/** Bars are cut this far beyond the edges, as a deep zoom would make them millions of pixels long. */
const BLEED_PX = 20;
/** The canvases are this much wider than the plot, for the mark after the last bar. */
export const OVERHANG_PX = 8;

export interface Backdrop {
  projection: Projection;
  palette: Palette;
  ticks: readonly Tick[];
  /** Null when nothing is running. */
  nowMs: number | null;
}

export interface PaintedLane extends LaneLayout {
  /** The lane of what started it: -1 when that is above the canvas, null when nothing did. */
  parentLane: number | null;
  linkInferred: boolean;
  isWorkflow: boolean;
  /** Selected or under the pointer. */
  emphasised: boolean;
  /** Only shown as the ancestor of a match. */
  faded: boolean;
}

type Pen = CanvasRenderingContext2D;

/** The font that each canvas was given, and what it made of it. A new size takes that away. */
const fonts = new WeakMap<HTMLCanvasElement, string>();

/** Sizes and clears a canvas. */
function begin(canvas: HTMLCanvasElement, { projection, palette }: Backdrop, heightPx: number): Pen {
  const widthPx = projection.widthPx + OVERHANG_PX;
  const [width, height] = [Math.round(widthPx * devicePixelRatio), Math.round(heightPx * devicePixelRatio)];
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${widthPx}px`, height: `${heightPx}px` });
  }
  const pen = canvas.getContext("2d")!;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, widthPx, heightPx);
  // Setting a font makes the browser work out the page's styles there and then.
  if (fonts.get(canvas) !== palette.font + pen.font) {
    pen.font = palette.font;
    fonts.set(canvas, palette.font + pen.font);
  }
  pen.textBaseline = "middle";
  return pen;
}

function fill(pen: Pen, colour: string, alpha: number, x: number, y: number, width: number, height: number): void {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fillRect(x, y, width, height);
}

function stroke(pen: Pen, colour: string, alpha: number, dashed: boolean, trace: () => void): void {
  pen.strokeStyle = colour;
  pen.globalAlpha = alpha;
  pen.setLineDash(dashed ? [3, 2] : []);
  pen.beginPath();
  trace();
  pen.stroke();
}

function write(pen: Pen, colour: string, text: string, x: number, y: number): void {
  pen.fillStyle = colour;
  pen.globalAlpha = 1;
  pen.fillText(text, x, y);
}

const clampTo = ({ widthPx }: Projection, px: number): number => Math.max(-BLEED_PX, Math.min(widthPx + BLEED_PX, px));

/** The visible part of each collapsed gap that is wide enough to draw. */
function gapsOf(projection: Projection): { left: number; right: number; lengthMs: number }[] {
  return projection.visibleStretches
    .filter((stretch) => stretch.collapsed && stretch.endUnits - stretch.startUnits >= 2 * projection.unitsPerPx)
    .map(({ startMs, endMs }) => ({
      left: clampTo(projection, projection.toPx(startMs)),
      right: clampTo(projection, projection.toPx(endMs)),
      lengthMs: endMs - startMs,
    }));
}

export function paintAxis(canvas: HTMLCanvasElement, backdrop: Backdrop): void {
  const { projection, palette, ticks } = backdrop;
  const pen = begin(canvas, backdrop, AXIS_PX);
  const middle = AXIS_PX / 2;
  const labelledGaps = gapsOf(projection).filter(({ left, right, lengthMs }) => {
    fill(pen, palette.muted, 0.14, left, 0, right - left, AXIS_PX);
    const duration = formatDuration(lengthMs);
    const labels = [`${duration} idle`, duration, duration.split(" ")[0]!];
    const label = labels.find((text) => pen.measureText(text).width <= right - left - 2);
    if (label) write(pen, palette.text, label, (left + right - pen.measureText(label).width) / 2, middle);
    return label !== undefined;
  });
  for (const { px, label } of ticks) {
    const width = pen.measureText(label).width + 4;
    // A label goes after its tick, or else before it.
    const start = [px + 4, px - width].find(
      (x) =>
        x >= 0 && x + width <= projection.widthPx && !labelledGaps.some((gap) => gap.left < x + width && gap.right > x),
    );
    if (start === undefined || (start < px && ticks.some((other) => other.px < px && other.px + width + 8 > start)))
      continue;
    fill(pen, palette.border, 1, Math.round(px), 4, 1, AXIS_PX);
    write(pen, palette.muted, label, start, middle);
  }
}

export function paintLanes(canvas: HTMLCanvasElement, backdrop: Backdrop, lanes: readonly PaintedLane[]): void {
  const { projection, palette, ticks, nowMs } = backdrop;
  const heightPx = lanes.length * LANE_PX;
  const pen = begin(canvas, backdrop, Math.ceil(lanes.length / LANES_PER_RESIZE) * LANES_PER_RESIZE * LANE_PX);
  for (const { px } of ticks) fill(pen, palette.border, 0.6, Math.round(px), 0, 1, heightPx);
  for (const { left, right } of gapsOf(projection)) fill(pen, palette.muted, 0.1, left, 0, right - left, heightPx);
  if (nowMs !== null) fill(pen, palette.running, 0.45, Math.round(projection.toPx(nowMs)), 0, 1, heightPx);

  for (const [index, lane] of lanes.entries()) paintLink(pen, backdrop, lane, index);
  for (const [index, lane] of lanes.entries()) {
    const y = (index + 0.5) * LANE_PX;
    for (const [at, span] of lane.spans.entries()) paintSpan(pen, backdrop, lane, span, lane.spans[at - 1], y);
    for (const call of lane.calls) paintCall(pen, backdrop, lane, call, y);
    for (const mark of lane.marks) paintMark(pen, backdrop, mark, y);
    for (const [at, span] of lane.spans.entries()) paintEnd(pen, backdrop, span, lane.spans[at + 1], y);
    if (lane.faded) fill(pen, palette.bg, 0.6, 0, index * LANE_PX, projection.widthPx + OVERHANG_PX, LANE_PX);
  }
}

/** An elbow from the parent's lane, at the moment of the spawn. */
function paintLink(pen: Pen, { palette, projection }: Backdrop, lane: PaintedLane, index: number): void {
  const start = lane.spans[0]?.leftPx;
  if (lane.parentLane === null || start === undefined || start !== clampTo(projection, start)) return;
  const [x, y, top] = [Math.round(start) - 4.5, (index + 0.5) * LANE_PX + 0.5, (lane.parentLane + 0.5) * LANE_PX];
  stroke(pen, lane.emphasised ? palette.accent : palette.muted, lane.emphasised ? 1 : 0.4, lane.linkInferred, () => {
    pen.moveTo(x, top);
    pen.arcTo(x, y, start, y, 3);
    pen.lineTo(start, y);
  });
}

function paintSpan(
  pen: Pen,
  backdrop: Backdrop,
  lane: PaintedLane,
  bar: SpanBar,
  before: SpanBar | undefined,
  y: number,
): void {
  const { palette, projection } = backdrop;
  const { status, end, inferred, cause } = bar.source;
  const colour = palette[lookOf(status).tone];
  const [left, heard, right] = [
    clampTo(projection, bar.leftPx),
    clampTo(projection, bar.heardPx),
    clampTo(projection, bar.rightPx),
  ];

  if (before) {
    const from = clampTo(projection, before.rightPx);
    stroke(pen, palette.muted, 0.8, true, () => {
      pen.moveTo(from, y + 0.5);
      pen.lineTo(left, y + 0.5);
    });
    const label = cause === "retry" ? "retry" : "continued";
    const width = pen.measureText(label).width + 6;
    if (left - from > width + 2 * ICON_PX + 6) {
      fill(pen, palette.bg, 1, left - width - 6, y - 6, width, 12);
      write(pen, palette.muted, label, left - width - 3, y + 0.5);
    }
  }

  const height = lane.isWorkflow ? 6 : BAR_PX;
  const top = y - height / 2;
  fill(pen, palette.bg, 1, left, top, heard - left, height);
  fill(pen, colour, lane.isWorkflow ? 0.45 : 0.18, left, top, heard - left, height);
  // A solid outline is closed by a reported end and left open by none. A dashed one marks what is only inferred.
  stroke(pen, colour, 0.7, inferred, () => {
    pen.moveTo(heard, top + 0.5);
    pen.lineTo(left + 0.5, top + 0.5);
    pen.lineTo(left + 0.5, top + height - 0.5);
    pen.lineTo(heard, top + height - 0.5);
    if (end !== null) pen.closePath();
  });
  if (right > heard) stroke(pen, colour, 0.7, true, () => pen.rect(heard, top + 0.5, right - heard, height - 1));
}

function paintCall(
  pen: Pen,
  { palette, projection }: Backdrop,
  lane: PaintedLane,
  bar: Bar<LaneCall>,
  y: number,
): void {
  if (bar.rightPx < 0 || bar.leftPx > projection.widthPx) return;
  const { status, name, count, start } = bar.source;
  const owner = lane.spans.findLast((span) => span.source.start <= start) ?? lane.spans[0];
  const tone = lookOf(owner?.source.status ?? "unknown").tone;
  // Red is kept for the calls that failed.
  const colour =
    palette[status === "error" ? "failed" : status === "interrupted" || tone === "failed" ? "muted" : tone];
  const left = Math.max(0, bar.leftPx);
  const width = clampTo(projection, bar.rightPx) - left;
  // A failed call also stands taller than the bar, so that it does not depend on colour.
  const height = status === "error" ? LANE_PX - 2 : BAR_PX - 2;
  if (width > 6) fill(pen, palette.bg, 1, left - 0.5, y - height / 2, width + 0.5, height);
  fill(pen, colour, 0.88, left, y - height / 2, width, height);
  if (width < 24) return;
  const label = count > 1 ? `${count} calls` : name;
  if (pen.measureText(label).width + 6 <= width) write(pen, palette.bg, label, left + 3, y + 0.5);
}

const HATCH_PX = 5;

/** The critical path is outlined and a wait is hatched, so that neither depends on colour. */
function paintMark(
  pen: Pen,
  { palette, projection }: Backdrop,
  { source, leftPx, rightPx }: Bar<Mark>,
  y: number,
): void {
  if (rightPx < 0 || leftPx > projection.widthPx) return;
  const [left, right, top] = [clampTo(projection, leftPx), clampTo(projection, rightPx), y - BAR_PX / 2];
  pen.save();
  if (source.kind === "path") {
    pen.lineWidth = 2;
    stroke(pen, palette.accent, 1, false, () => pen.rect(left, top - 1, right - left, BAR_PX + 2));
  } else {
    fill(pen, palette.bg, 1, left, top, right - left, BAR_PX);
    fill(pen, palette.waiting, 0.2, left, top, right - left, BAR_PX);
    pen.beginPath();
    pen.rect(left, top, right - left, BAR_PX);
    pen.clip();
    stroke(pen, palette.waiting, 0.9, false, () => {
      for (let x = left - BAR_PX; x < right; x += HATCH_PX) {
        pen.moveTo(x, top + BAR_PX);
        pen.lineTo(x + BAR_PX, top);
      }
    });
  }
  pen.restore();
}

const iconPaths = new Map<string, Path2D>();
/** Work that goes on ends in an arrow, where a spinner would not turn. */
const ONGOING = "M3 3l5 5-5 5M8 3l5 5-5 5";

/** The shape of a span's status, after its bar. */
function paintEnd(
  pen: Pen,
  { palette, projection }: Backdrop,
  bar: SpanBar,
  next: SpanBar | undefined,
  y: number,
): void {
  const { status } = bar.source;
  const x = bar.rightPx + (isActive(status) ? 2 : 3);
  if (x !== clampTo(projection, x) || (next && next.leftPx < x + ICON_PX)) return;
  const path = status === "running" ? ONGOING : lookOf(status).path;
  if (!iconPaths.has(path)) iconPaths.set(path, new Path2D(path));
  if (next) fill(pen, palette.bg, 1, x, y - 2, ICON_PX, 4);
  pen.save();
  pen.translate(x, y - ICON_PX / 2);
  pen.scale(ICON_PX / 16, ICON_PX / 16);
  pen.setLineDash([]);
  Object.assign(pen, {
    strokeStyle: palette[lookOf(status).tone],
    globalAlpha: 1,
    lineWidth: 1.6,
    lineCap: "round",
    lineJoin: "round",
  });
  pen.stroke(iconPaths.get(path)!);
  pen.restore();
}
