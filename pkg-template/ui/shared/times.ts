// Times as short text, in the local zone.
import type { Status } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { formatDuration } from "../../text/figures.js";

const pad = (value: number, digits = 2): string => String(value).padStart(digits, "0");

export interface Timed {
  status: Status;
  startedAt: number | null;
  endedAt: number | null;
  lastEventAt: number | null;
}

/** How long it took, or has taken so far. The clock is read only in the second case. */
export function elapsedMs({ status, startedAt, endedAt, lastEventAt }: Timed, now: () => number): number | null {
  if (startedAt === null) return null;
  return Math.max(0, (isActive(status) ? now() : (endedAt ?? lastEventAt ?? startedAt)) - startedAt);
}

/** The same as text, in whole seconds while it grows. */
export function formatElapsed(timed: Timed, now: () => number): string {
  const ms = elapsedMs(timed, now);
  if (ms === null || !isActive(timed.status)) return formatDuration(ms);
  const seconds = Math.floor(ms / 1000);
  return seconds < 10 ? `${seconds}s` : formatDuration(seconds * 1000);
}

/** The local time of day. */
export function formatClock(at: number | null, precision: "minutes" | "seconds" | "millis" = "seconds"): string {
  if (at === null) return "";
  const date = new Date(at);
  const minutes = `${pad(date.getHours())}:${pad(date.getMinutes())}`;
  if (precision === "minutes") return minutes;
  const seconds = `${minutes}:${pad(date.getSeconds())}`;
  return precision === "seconds" ? seconds : `${seconds}.${pad(date.getMilliseconds(), 3)}`;
}

const DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric" });

export const formatDay = (at: number): string => DAY.format(at);

export const formatDateTime = (at: number): string =>
  `${formatDay(at)}, ${new Date(at).getFullYear()}, ${formatClock(at)}`;

/** Two times, told as finely as it takes to tell them apart. */
export function formatRange(from: number, to: number): string {
  const day = (at: number): string => (formatDay(from) === formatDay(to) ? "" : `${formatDay(at)} `);
  return [from, to].map((at) => day(at) + formatClock(at, to - from < 5000 ? "millis" : "seconds")).join(" – ");
}

/** The time, after the day unless that is today, and the year unless it is this one. */
export function formatMoment(at: number | null, now: number): string {
  if (at === null) return "No time";
  const [then, today] = [new Date(at), new Date(now)];
  if (then.toDateString() === today.toDateString()) return formatClock(at, "minutes");
  return `${formatDay(at)}, ${then.getFullYear() === today.getFullYear() ? formatClock(at, "minutes") : then.getFullYear()}`;
}
