// Which files in a folder can be event sources, and what to call a source that has no name.
import type { Intake } from "./intake.js";

/** `tool-results` holds the output of tools, which is only text even when it looks like events. */
const PASSED_FOLDERS = new Set([".git", "node_modules", "tool-results"]);

export const isPassedFolder = (name: string): boolean => PASSED_FOLDERS.has(name);

export const isEventFile = (name: string): boolean => /\.(?:jsonl|ndjson|json|jsonl\.zst)$/i.test(name);

export const isCompressed = (name: string): boolean => /\.jsonl\.zst$/i.test(name);

const unnamedCounts = new WeakMap<Intake, number>();

/** A name that no other unnamed source of this model has. */
export function freshName(intake: Intake, prefix: string): string {
  const count = (unnamedCounts.get(intake) ?? 0) + 1;
  unnamedCounts.set(intake, count);
  return `${prefix}-${count}`;
}
