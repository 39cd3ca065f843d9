// Checks what callers without types pass to the watcher.
import type { RecordPlace } from "../model/api.js";
import { SwarmError } from "../model/errors.js";
import type { WatchOptions } from "./watch-api.js";

/** The default of `maxRecordBytes`. */
const LONGEST_READ = 64 * 1024 * 1024;

const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

export function checkPaths(paths: string | readonly string[]): readonly string[] {
  const list: unknown = typeof paths === "string" ? [paths] : paths;
  if (Array.isArray(list) && list.every((each) => typeof each === "string" && each !== "")) return list as string[];
  throw new SwarmError("invalid-argument", "watch takes a path or an array of paths, none of them empty.");
}

export function checkOptions(options: WatchOptions): WatchOptions {
  const { session, backfillFiles, signal, ...others } = options;
  const refuse = (message: string): never => {
    throw new SwarmError("invalid-option", message);
  };
  for (const name of Object.keys(others))
    refuse(`watch has no option ${name}. It has session, backfillFiles and signal.`);
  if (session !== undefined && (typeof session !== "string" || session === ""))
    refuse("session must be a session's id.");
  if (backfillFiles !== undefined && backfillFiles !== Infinity && !isCount(backfillFiles)) {
    refuse("backfillFiles must be a whole number from 0, or Infinity.");
  }
  if (signal !== undefined && !(signal instanceof AbortSignal)) refuse("signal must be an AbortSignal.");
  return { session, backfillFiles, signal };
}

export const isReadable = ({ source, offset, length }: RecordPlace): boolean =>
  typeof source === "string" && isCount(offset) && isCount(length) && length <= LONGEST_READ;
