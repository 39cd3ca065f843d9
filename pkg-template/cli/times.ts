// Times as flags give them.
import { UsageError } from "./usage.js";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** RFC 3339, or epoch seconds or milliseconds. `zone` stands for a missing one, and empty means the user's. */
function timeOf(text: string, zone: "Z" | ""): number | undefined {
  if (/^\d{1,15}(\.\d+)?$/.test(text)) return Number(text) < 1e11 ? Number(text) * 1000 : Number(text);
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i.exec(text);
  const [, day = "", time = "00:00", given = zone] = match ?? [];
  const at = Date.parse(`${day}T${time}${given.toUpperCase()}`);
  // Date.parse rolls 30 February over into March.
  return !Number.isNaN(at) && new Date(day).toISOString().startsWith(day) ? at : undefined;
}

/** An instant, which is in UTC unless it names a zone. */
export function parseTime(flag: string, text: string): number {
  const at = timeOf(text, "Z");
  if (at !== undefined) return at;
  throw new UsageError(`${flag} takes a time such as 2026-03-01T14:05:00Z, or epoch milliseconds, not "${text}".`);
}

/** A bound of a range: a time ago, or a time or a date in the user's zone. A range includes the date of its end. */
export function parseBound(flag: "--since" | "--until", text: string, now: number): number {
  const [, amount, unit = ""] = /^(\d{1,4}(?:\.\d+)?)([mhdw])$/.exec(text) ?? [];
  if (amount !== undefined) return now - Number(amount) * (UNIT_MS[unit] as number);
  // So few digits are a count of days or a date, and not a time in 1970.
  const at = /^\d{1,8}$/.test(text) ? undefined : timeOf(text, "");
  if (at === undefined) {
    throw new UsageError(
      `${flag} takes an age such as 7d or 12h, a date such as 2026-03-01, or a time, not "${text}".`,
    );
  }
  if (flag === "--since" || !/^\d{4}-\d\d-\d\d$/.test(text)) return at;
  const day = new Date(at);
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() + 1).getTime();
}
