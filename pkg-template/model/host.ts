// Calls the functions that a host has given.
import type { SwarmOptions } from "./api.js";
import { KINDS, check } from "./checks.js";

export function readClock({ now = Date.now }: SwarmOptions): number {
  const time = now();
  check(time, KINDS.time, "What the option now returns", "invalid-option");
  return time;
}

/** Runs a function, and reports what it throws or rejects with. */
export function guard(callback: () => unknown, report: (error: unknown) => void): void {
  try {
    const outcome = callback();
    if (outcome instanceof Promise) outcome.catch(report);
  } catch (error) {
    report(error);
  }
}

export function tellHost({ onError = console.error }: SwarmOptions, error: unknown): void {
  try {
    onError(error);
  } catch (failure) {
    console.error(failure);
  }
}
