// Sends a worker's snapshots and notifications to its page.
import type { NotificationType } from "../model/api.js";
import type { Notification } from "../model/rows.js";
import type { Runtime } from "../model/runtime.js";
import type { Channel } from "../threads/channel.js";
import type { PageSide } from "./protocol.js";

/** A page has no use for more than one snapshot a frame. */
const LEAST_PAUSE_MS = 16;
/** After a snapshot the worker reads for this many times as long as it took. */
const PAUSE_PER_COST = 8;
/** A long pause makes the next snapshot costlier, and so would make the pause after it longer still. */
const MOST_PAUSE_MS = 1000;

export class Publisher {
  readonly #runtime: Runtime;
  readonly #page: Channel<PageSide>;
  readonly #unlisten = new Map<NotificationType, () => void>();
  #notifications: Notification[] = [];
  #pausedUntil = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(runtime: Runtime, page: Channel<PageSide>) {
    this.#runtime = runtime;
    this.#page = page;
    runtime.onChange = () => this.#publishSoon();
    runtime.onPatches = (patches) => {
      for (const bytes of patches) page.tell("patch", bytes);
      page.tell("commit");
    };
  }

  listen(type: NotificationType, isListening: boolean): void {
    this.#unlisten.get(type)?.();
    if (!isListening) return;
    this.#unlisten.set(type, this.#runtime.listen({ type, call: (each) => void this.#notifications.push(each) }));
  }

  /** Notifications follow their snapshot, so that a listener finds what it is told of. */
  async publish(): Promise<void> {
    await this.#runtime.priced();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const start = performance.now();
    this.#runtime.snapshot();
    if (this.#notifications.length > 0) this.#page.tell("notify", this.#notifications);
    this.#notifications = [];
    const end = performance.now();
    this.#pausedUntil = end + Math.min(Math.max(LEAST_PAUSE_MS, PAUSE_PER_COST * (end - start)), MOST_PAUSE_MS);
  }

  /** The time is checked at each change, since a stream of messages can keep a timer waiting. */
  #publishSoon(): void {
    const wait = this.#pausedUntil - performance.now();
    if (wait <= 0) void this.publish();
    else this.#timer ??= setTimeout(() => void this.publish(), wait);
  }
}
