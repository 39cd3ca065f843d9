// Durations, counts and costs as short text. They avoid Intl, whose first use is slow and whose output varies.
import type { Cost, Tokens } from "../model/rows.js";

/** Stands for a figure that no source tells. */
export const UNKNOWN = "–";

const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** Such as `850ms`, `4.2s`, `42s`, `3m 07s`, `2h 05m` or `3d 04h`. */
export function formatDuration(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  if (ms < 1000) return `${Math.max(0, Math.floor(ms))}ms`;
  if (ms < 10_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)}s`;
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${twoDigits(seconds % 60)}s`;
  if (hours < 24) return `${hours}h ${twoDigits(minutes % 60)}m`;
  return `${Math.floor(hours / 24)}d ${twoDigits(hours % 24)}h`;
}

/** Three significant digits, such as `999`, `1.23k` or `45.6M`. */
export function formatCount(count: number): string {
  let scaled = Number(count.toPrecision(3));
  for (const unit of ["", "k", "M", "B"]) {
    if (scaled < 1000) return `${Number(scaled.toPrecision(3))}${unit}`;
    scaled /= 1000;
  }
  return `${Number(scaled.toPrecision(3))}T`;
}

/** Every digit, such as `1,234,567`. */
export const formatExact = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/** Such as `1 session` or `1,200 sessions`. */
export const formatPlural = (count: number, noun: string): string =>
  `${formatExact(count)} ${noun}${count === 1 ? "" : "s"}`;

export const totalTokens = (tokens: Tokens): number =>
  tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite;

/** The total, or the count that `pick` takes. A trailing `+` marks a lower bound. */
export const formatTokens = (tokens: Tokens | null, pick: (tokens: Tokens) => number = totalTokens): string =>
  tokens ? formatCount(pick(tokens)) + (tokens.exact ? "" : "+") : UNKNOWN;

function dollars(usd: number): string {
  if (usd > 0 && usd < 0.001) return "<$0.001";
  if (usd >= 999.995) return `$${formatExact(Math.round(usd))}`;
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 3 : 2)}`;
}

/** Such as `$1,235`, `$12.35` or `$0.004`. A trailing `+` marks a partial total, and a leading `~` an estimated share. */
export const formatCost = (cost: Cost | null): string =>
  cost ? (cost.basis === "share" ? "~" : "") + dollars(cost.usd) + (cost.partial ? "+" : "") : UNKNOWN;

/** Such as `2026-03-01 14:05 UTC`. */
export const formatUtc = (at: number): string => new Date(at).toISOString().replace(/T(\d\d:\d\d).*/, " $1 UTC");
