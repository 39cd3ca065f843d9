// Those who subscribe to a model or listen to it. Each may leave, or call back into the model, while others are told.
import type { Notification } from "./rows.js";

export interface Listener {
  type: string;
  call: (notification: Notification) => void;
}

export class Audience {
  readonly #subscribers = new Set<{ call: () => void }>();
  readonly #listeners = new Set<Listener>();
  readonly #guard: (callback: () => unknown) => void;

  constructor(guard: (callback: () => unknown) => void) {
    this.#guard = guard;
  }

  get hasSubscribers(): boolean {
    return this.#subscribers.size > 0;
  }

  /** For one type, or for any. */
  hasListeners(type?: string): boolean {
    return type === undefined ? this.#listeners.size > 0 : [...this.#listeners].some((each) => each.type === type);
  }

  subscribe(call: () => void): () => void {
    const subscriber = { call };
    this.#subscribers.add(subscriber);
    return () => void this.#subscribers.delete(subscriber);
  }

  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  tellSubscribers(): void {
    for (const subscriber of Array.from(this.#subscribers)) {
      if (this.#subscribers.has(subscriber)) this.#guard(subscriber.call);
    }
  }

  /** It is dropped once all its owners have been pruned, which can happen while it is on its way. */
  notify(notification: Notification, isPruned: (owner: string) => boolean): void {
    const { type, owners } = notification;
    for (const listener of Array.from(this.#listeners)) {
      if (listener.type !== type || !this.#listeners.has(listener)) continue;
      if (type !== "owner:pruned" && owners.length > 0 && owners.every(isPruned)) return;
      this.#guard(() => listener.call(notification));
    }
  }

  dropSubscribers(): void {
    this.#subscribers.clear();
  }

  dropListeners(): void {
    this.#listeners.clear();
  }
}
