// Checks what callers without types pass to the watcher.
import type { RecordPlace } from "../model/api.js";
import type { SourcePosition } from "../model/chunk.js";
import { SwarmError } from "../model/errors.js";
import type { WatchOptions } from "./watch-api.js";

/** The default of `maxRecordBytes`. */
const LONGEST_READ = 64 * 1024 * 1024;

const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

const isPosition = (value: Partial<SourcePosition> | null): boolean =>
  typeof value?.source === "string" && isCount(value.offset ?? NaN) && typeof value.mark === "string";

export const arePositions = (value: unknown): value is SourcePosition[] =>
  Array.isArray(value) && value.every(isPosition);

export function checkPaths(paths: string | readonly string[]): readonly string[] {
  const list: unknown = typeof paths === "string" ? [paths] : paths;
  if (Array.isArray(list) && list.every((each) => typeof each === "string" && each !== "")) return list as string[];
  throw new SwarmError("invalid-argument", "watch takes a path or an array of paths, none of them empty.");
}

export function checkOptions(options: WatchOptions): WatchOptions {
  const { session, backfillFiles, backfillBytes, resume, signal, ...others } = options;
  const refuse = (message: string): never => {
    throw new SwarmError("invalid-option", message);
  };
  for (const name of Object.keys(others))
    refuse(`watch has no option ${name}. It has session, backfillFiles, backfillBytes, resume and signal.`);
  if (session !== undefined && (typeof session !== "string" || session === ""))
    refuse("session must be a session's id.");
  for (const [name, limit = Infinity] of Object.entries({ backfillFiles, backfillBytes })) {
    if (limit !== Infinity && !isCount(limit)) refuse(`${name} must be a whole number from 0, or Infinity.`);
  }
  if (resume !== undefined && !arePositions(resume)) refuse("resume must be the list that swarm.positions() gives.");
  if (signal !== undefined && !(signal instanceof AbortSignal)) refuse("signal must be an AbortSignal.");
  return { session, backfillFiles, backfillBytes, resume, signal };
}

export const isReadable = ({ source, offset, length }: RecordPlace): boolean =>
  typeof source === "string" && isCount(offset) && isCount(length) && length <= LONGEST_READ;
