// Waits for conditions, never for time. The deadline only turns a hang into a failure that says what was missing.
import { inspect } from "node:util";

const DEADLINE_MS = 20_000;

/**
 * Resolves with the first truthy value of `check`, which is tried now and whenever `subscribe` calls back.
 * @template Value
 * @param {(listener: () => void) => () => unknown} subscribe
 * @param {() => Value} check
 * @param {() => unknown} describe
 * @returns {Promise<NonNullable<Value>>}
 */
export function when(subscribe, check, describe) {
  return new Promise((resolve, reject) => {
    const settle = (/** @type {() => void} */ outcome) => {
      clearTimeout(timer);
      unsubscribe();
      outcome();
    };
    const attempt = () => {
      try {
        const value = check();
        if (value) settle(() => resolve(value));
      } catch (error) {
        settle(() => reject(error));
      }
    };
    const giveUp = () => reject(new Error(`Never true: ${check}\n${inspect(describe(), { depth: 4 })}`));
    const timer = setTimeout(() => settle(giveUp), DEADLINE_MS);
    const unsubscribe = subscribe(attempt);
    attempt();
  });
}

/**
 * @template Value
 * @param {import("swarmlens").Swarm} swarm
 * @param {(snapshot: import("swarmlens").Snapshot) => Value} check
 */
export const whenModel = (swarm, check) => when(swarm.subscribe, () => check(swarm.getSnapshot()), swarm.getSnapshot);

/** Something that changes, and can be waited on. */
export class Observed {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  changed() {
    for (const listener of this.#listeners) listener();
  }

  /**
   * @template Value
   * @param {() => Value} check
   */
  when(check) {
    const subscribe = (/** @type {() => void} */ listener) => {
      this.#listeners.add(listener);
      return () => this.#listeners.delete(listener);
    };
    return when(subscribe, check, () => this);
  }
}
