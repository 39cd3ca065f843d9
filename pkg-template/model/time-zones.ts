// Tells the core, which knows no time zone, how far one is from UTC.
import { SwarmError } from "./errors.js";

const DAY_MS = 86_400_000;

/** Gives the milliseconds by which a zone's clock is ahead of UTC at some instant. The default is the host's zone. */
export function offsetIn(timeZone: string | undefined): (time: number) => number {
  if (timeZone === undefined) return (time) => Math.round(new Date(time).getTimezoneOffset() * -60_000);
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch (cause) {
    const message = `The option timeZone must be a zone such as "Europe/Paris", not ${JSON.stringify(timeZone)}.`;
    throw new SwarmError("invalid-option", message, { cause });
  }
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(format.format(time)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}

/** Each offset that holds on these days since 1970, with the instant from which it does. */
export function offsetsOn(days: readonly number[], offsetAt: (time: number) => number): [number, number][] {
  return days.flatMap((day): [number, number][] => {
    const start = day * DAY_MS;
    const first = offsetAt(start);
    let [before, after] = [start, start + DAY_MS];
    if (offsetAt(after) === first) return [[start, first]];
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (offsetAt(middle) === first) before = middle;
      else after = middle;
    }
    return [
      [start, first],
      [after, offsetAt(after)],
    ];
  });
}
