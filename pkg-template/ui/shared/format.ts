// Numbers and times as short text. A dash is an unknown value, and "≥" marks a lower bound.
import type { Cost, Status, Tokens } from "../../model/rows.js";
import { isActive } from "./status.js";

export const UNKNOWN = "–";

const pad = (value: number, digits = 2): string => String(value).padStart(digits, "0");

export function formatDuration(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${pad(seconds % 60)}s`;
  return hours < 24 ? `${hours}h ${pad(minutes % 60)}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

interface Timed {
  status: Status;
  startedAt: number | null;
  endedAt: number | null;
  lastEventAt: number | null;
}

/** How long it took, or has taken so far in whole seconds. The clock is read only in the second case. */
export function formatElapsed({ status, startedAt, endedAt, lastEventAt }: Timed, now: () => number): string {
  if (startedAt === null) return UNKNOWN;
  if (!isActive(status)) return formatDuration((endedAt ?? lastEventAt ?? startedAt) - startedAt);
  const seconds = Math.max(0, Math.floor((now() - startedAt) / 1000));
  return seconds < 10 ? `${seconds}s` : formatDuration(seconds * 1000);
}

const WHOLE = new Intl.NumberFormat("en-US");
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export const formatCount = (count: number): string => WHOLE.format(count);
export const formatCompact = (count: number): string => COMPACT.format(count);
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatTokens(tokens: Tokens | null): string {
  if (!tokens) return UNKNOWN;
  return (tokens.exact ? "" : "≥") + formatCompact(tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite);
}

export function formatCost(cost: Cost | null): string {
  if (!cost) return UNKNOWN;
  if (cost.partial) return `≥${DOLLARS.format(Math.floor(cost.usd * 100) / 100)}`;
  if (cost.usd > 0 && cost.usd < 0.005) return "<$0.01";
  return cost.usd < 1000 ? DOLLARS.format(cost.usd) : `$${formatCompact(cost.usd)}`;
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

/** The time, after the day unless that is today, and the year unless it is this one. */
export function formatMoment(at: number | null, now: number): string {
  if (at === null) return "No time";
  const [then, today] = [new Date(at), new Date(now)];
  if (then.toDateString() === today.toDateString()) return formatClock(at, "minutes");
  return `${formatDay(at)}, ${then.getFullYear() === today.getFullYear() ? formatClock(at, "minutes") : then.getFullYear()}`;
}
