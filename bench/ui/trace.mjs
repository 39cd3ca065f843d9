// Reads the time spent in each frame out of a Chromium trace.

/** @typedef {{ name: string, tts?: number, tdur?: number, pid: number, tid: number, args?: { data?: { message?: string } } }} TraceEvent */

export const CATEGORIES = ["devtools.timeline", "disabled-by-default-devtools.timeline", "v8.execute"];

/** Every way into JavaScript. Garbage collection and layout that script forces lie within them. */
export const SCRIPT = new Set(["FunctionCall", "FireAnimationFrame", "TimerFire", "RunMicrotasks", "EvaluateScript"]);
/** All that the page's thread does, style, layout and paint included. */
export const TASKS = new Set(["RunTask"]);

/**
 * For each frame that the page marked, the milliseconds covered by events with these names.
 * They are read off the thread's own clock, which stands still while other processes have the core.
 * @param {TraceEvent[]} events
 * @param {Set<string>} names
 */
export function timePerFrame(events, names) {
  const isMark = (/** @type {TraceEvent} */ { name, args }) => name === "TimeStamp" && args?.data?.message === "frame";
  const thread = events.find(isMark);
  const sorted = events
    .filter(({ pid, tid, tts }) => pid === thread?.pid && tid === thread.tid && tts !== undefined)
    .map((event) => ({ ...event, ts: event.tts ?? 0, dur: event.tdur ?? 0 }))
    .toSorted((a, b) => a.ts - b.ts);
  const marks = sorted.filter(isMark);
  const [first] = marks;
  if (!first) throw new Error("The trace holds no frames.");
  const times = marks.slice(1).map(() => 0);
  let [frame, coveredUntil] = [0, first.ts];
  for (const { name, ts, dur } of sorted) {
    if (!names.has(name) || ts + dur <= coveredUntil) continue;
    // An event that spans a mark is shared between the two frames.
    for (let from = Math.max(ts, coveredUntil); frame < times.length; frame++) {
      const frameEnd = marks[frame + 1]?.ts ?? 0;
      times[frame] = (times[frame] ?? 0) + Math.max(0, Math.min(ts + dur, frameEnd) - from) / 1000;
      if (ts + dur <= frameEnd) break;
      from = Math.max(from, frameEnd);
    }
    coveredUntil = ts + dur;
  }
  if (!times.some(Boolean)) throw new Error(`The trace holds none of ${[...names].join(", ")}.`);
  return times;
}

/**
 * The milliseconds of the longest event with one of these names that ends after a mark, on the mark's thread and clock.
 * @param {TraceEvent[]} events
 * @param {Set<string>} names
 * @param {string} message
 */
export function longestAfterMark(events, names, message) {
  const mark = events.find(({ name, args }) => name === "TimeStamp" && args?.data?.message === message);
  if (mark?.tts === undefined) throw new Error(`The trace has no mark "${message}".`);
  const { tts: from } = mark;
  const own = events.filter(({ name, pid, tid }) => names.has(name) && pid === mark.pid && tid === mark.tid);
  const lengths = own.flatMap(({ tts = 0, tdur = 0 }) => (tts + tdur > from ? [tdur / 1000] : []));
  return lengths.reduce((longest, each) => Math.max(longest, each));
}
