// The page's copy of a worker's snapshot, and those who listen to it.
import { Audience } from "../model/audience.js";
import type { SwarmError } from "../model/errors.js";
import { withFailure } from "../model/last-snapshot.js";
import type { Notification, Snapshot } from "../model/rows.js";
import { type Patch, Store, deepFreeze, readPatch } from "../model/store.js";

export class Mirror {
  readonly audience: Audience;
  readonly #store = new Store();
  snapshot: Snapshot = this.#store.snapshot;
  #patches: Patch[] = [];
  /** The owners whose `prune` has not been answered yet. */
  readonly #pruning: string[] = [];

  constructor(guard: (callback: () => unknown) => void) {
    this.audience = new Audience(guard);
  }

  addPatch(bytes: Uint8Array): void {
    this.#patches.push(readPatch(bytes));
  }

  commit(): void {
    this.#store.apply(this.#patches);
    this.#patches = [];
    this.#show(this.#store.snapshot);
  }

  fail(error: SwarmError): void {
    this.audience.dropListeners();
    this.#show(withFailure(this.snapshot, error));
  }

  notify(notifications: Notification[]): void {
    for (const each of deepFreeze(notifications)) this.audience.notify(each, (owner) => this.#pruning.includes(owner));
  }

  async whilePruning<T>(owner: string, pruned: Promise<T>): Promise<T> {
    this.#pruning.push(owner);
    try {
      return await pruned;
    } finally {
      this.#pruning.splice(this.#pruning.indexOf(owner), 1);
    }
  }

  #show(snapshot: Snapshot): void {
    this.snapshot = snapshot;
    this.audience.tellSubscribers();
  }
}
