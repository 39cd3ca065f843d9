import type { SwarmOptions } from "./api.js";

const LIMITS = ["historyLimit", "maxResultBytes", "maxRecordBytes", "maxMemoryBytes"] as const;
const DURATIONS = ["settleMs", "errorHoldMs", "quietMs", "stallMs", "abandonMs", "flushMs", "nameGraceMs"] as const;

/** The core takes whole numbers, and `Infinity` becomes the largest. */
export function coreOptions(options: SwarmOptions): Record<string, number | boolean> {
  const given = (names: readonly (typeof LIMITS | typeof DURATIONS)[number][], most: number): [string, number][] =>
    names.flatMap((name) => (options[name] === undefined ? [] : [[name, Math.min(Math.ceil(options[name]), most)]]));
  return {
    ...Object.fromEntries([...given(LIMITS, 2 ** 31 - 1), ...given(DURATIONS, Number.MAX_SAFE_INTEGER)]),
    askForNames: options.namer !== undefined,
    askForVerdicts: options.validate !== undefined,
  };
}
