// The loads and connections of one model, which stop when their owner is pruned or the model is over.
import type { SwarmError } from "./errors.js";

type Close = (failure?: SwarmError) => void;

export class Jobs {
  readonly #running = new Set<{ owner: string | undefined; close: Close }>();
  readonly #guard: (callback: () => void) => void;
  #unnamedSources = 0;

  constructor(guard: (callback: () => void) => void) {
    this.#guard = guard;
  }

  /** Returns the function that takes the job off the list. */
  add(owner: string | undefined, close: Close): () => void {
    const job = { owner, close };
    this.#running.add(job);
    return () => void this.#running.delete(job);
  }

  /** Closes the jobs of one owner, or of all. With a `failure`, they fail. */
  close(owner?: string, failure?: SwarmError): void {
    for (const job of this.#running) {
      const isConcerned = owner === undefined || job.owner === owner;
      if (isConcerned && this.#running.delete(job)) this.#guard(() => job.close(failure));
    }
  }

  freshName(prefix: string): string {
    return `${prefix}-${++this.#unnamedSources}`;
  }
}
