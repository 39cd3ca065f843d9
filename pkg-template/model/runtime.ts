// Drives one core: gives it the time, keeps its one timer, and carries what it says to the host.
import type { SwarmOptions } from "./api.js";
import { Audience, type Listener } from "./audience.js";
import type { Core, CoreHandle } from "./core-handle.js";
import { SwarmError, disposedError, messageOf } from "./errors.js";
import { guard, readClock, tellHost } from "./host.js";
import { withFailure } from "./last-snapshot.js";
import { corePrice, isPrice } from "./price.js";
import type { Notification, Outbox, Snapshot } from "./rows.js";
import { Store, deepFreeze, readPatch } from "./store.js";

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Answers from the core are JSON text. */
export const parse = <T>(json: string | undefined): T | undefined =>
  json === undefined ? undefined : (JSON.parse(json) as T);

export class Runtime {
  readonly store = new Store();
  /** The ids of the loads and backfills under way. */
  readonly openReplays = new Set<number>();
  /** Takes the core's requests for names and verdicts. */
  onRequests: (outbox: Outbox) => void = () => {};
  /** Called once if the wasm traps, by which time the model is over. */
  onFailure: (failure: SwarmError) => void = () => {};
  /** For a worker: called after each batch of changes, without deriving the snapshot as a subscriber would. */
  onChange: () => void = () => {};
  /** For a worker: takes the patches that lead to each new snapshot. */
  onPatches: (patches: readonly Uint8Array[]) => void = () => {};
  /** Called when a deadline is due. A worker whose clock is the page's has the page tick instead. */
  onDeadline: () => void = () => this.tick();
  readonly options: SwarmOptions;
  /** Gone once the model is over, so that its memory can be collected. */
  #handle: CoreHandle | undefined;
  #failed: { error: SwarmError; snapshot: Snapshot } | undefined;
  readonly #audience = new Audience((callback) => this.guard(callback));
  /** While notifications are being delivered: those in line, and the owners that a listener has pruned. */
  #undelivered: Notification[] | undefined;
  readonly #prunedMeanwhile = new Set<string>();
  /** The snapshot that subscribers know of, and whether the core may have a newer one. */
  #published: Snapshot | undefined;
  #isStale = false;
  #isFlushQueued = false;
  /** The prices that a worker has asked of the page. Nothing is announced without them. */
  readonly #awaitedPrices = new Set<Promise<void>>();
  #timer: { deadline: number; handle: ReturnType<typeof setTimeout> } | undefined;

  constructor(options: SwarmOptions, handle: CoreHandle) {
    this.options = options;
    this.#handle = handle;
    handle.onFailure = (failure) => this.#fail(failure);
  }

  /** Whether it was disposed, or its wasm trapped. */
  get isOver(): boolean {
    return this.#handle === undefined;
  }

  get handle(): CoreHandle {
    if (this.#handle) return this.#handle;
    throw this.#failed?.error ?? disposedError();
  }

  get core(): Core {
    return this.handle.core;
  }

  /** For work that has no caller to throw to. A trap in it reaches the host through `onError` and the snapshot. */
  unlessOver<T>(run: (core: Core) => T): T | undefined {
    try {
      return this.#handle && run(this.#handle.core);
    } catch (error) {
      if (this.#isOwnFailure(error)) return undefined;
      throw error;
    }
  }

  now(): number {
    return readClock(this.options);
  }

  /** Follows a change that is announced at once. */
  changed(): void {
    this.changedQuietly();
    this.#drain();
  }

  /** Follows history, which is derived only when it is read or the batch is over. */
  changedQuietly(): void {
    this.#isStale = true;
    if (this.#isFlushQueued) return;
    this.#isFlushQueued = true;
    queueMicrotask(() => this.#flush());
  }

  tick(): void {
    this.#price();
    this.core.advance(this.now());
    this.changed();
  }

  /** A runtime for the model as it was. Its clock stands still, and it has no listeners. */
  at(time: number, sessionId: string | undefined): Runtime {
    this.#price();
    const { onError } = this.options;
    const past = new Runtime(
      { now: () => time, ...(onError && { onError }) },
      this.handle.adopt(this.core.at(time, sessionId)),
    );
    past.#isStale = true;
    return past;
  }

  /** For a read that tells costs. */
  get pricedCore(): Core {
    this.#price();
    return this.core;
  }

  snapshot(): Snapshot {
    if (this.#isStale) this.#price();
    if (this.#isStale) this.unlessOver((core) => this.#applyPatches(core));
    return this.#failed?.snapshot ?? this.store.snapshot;
  }

  #applyPatches(core: Core): void {
    this.#isStale = false;
    const patches: Uint8Array[] = [];
    for (let bytes; (bytes = core.take_patch(true));) patches.push(bytes);
    if (patches.length === 0) return;
    this.onPatches(patches);
    this.store.apply(patches.map(readPatch));
    if (this.openReplays.size > 0) this.guard(() => this.#schedule(core.next_deadline()), "The clock");
  }

  subscribe(call: () => void): () => void {
    // A view that appears after a trap still shows the last snapshot.
    if (!this.#failed) void this.core;
    if (!this.#audience.hasSubscribers) this.#published = this.snapshot();
    return this.#audience.subscribe(call);
  }

  listen(listener: Listener): () => void {
    this.core.set_listening(true);
    const unlisten = this.#audience.listen(listener);
    return () => {
      unlisten();
      if (!this.#audience.hasListeners()) this.unlessOver((core) => core.set_listening(false));
    };
  }

  /** Runs a function of the host's, and reports what it throws or rejects with. */
  guard(callback: () => unknown, what = "A listener"): void {
    guard(callback, (error) => this.reportError(error, what));
  }

  reportError(error: unknown, what: string): void {
    if (this.#isOwnFailure(error)) return;
    this.noteThrow(what, messageOf(error));
    tellHost(this.options, error);
  }

  /** It shows with the next snapshot. Telling subscribers now would run one that always throws for ever. */
  noteThrow(what: string, message: string): void {
    this.unlessOver((core) => core.report("callback-failed", "", `${what} threw: ${message}`));
    this.#isStale = true;
  }

  dispose(): void {
    this.snapshot();
    this.#audience.dropSubscribers();
    this.unlessOver(() => this.handle.free());
    this.#stop();
  }

  #stop(): void {
    this.#handle = undefined;
    this.#schedule(undefined);
    this.#audience.dropListeners();
  }

  #fail(error: SwarmError): void {
    this.#failed = { error, snapshot: withFailure(this.store.snapshot, error) };
    this.#stop();
    this.onFailure(error);
    this.changedQuietly();
    tellHost(this.options, error);
  }

  #isOwnFailure(error: unknown): boolean {
    return this.#failed !== undefined && error === this.#failed.error;
  }

  #flush(): void {
    this.#isFlushQueued = false;
    // Deriving once is cheaper than after each file, and the end of a replay is a change that is announced.
    const canWait = this.openReplays.size > 0 && !this.#audience.hasListeners() && !this.#audience.hasSubscribers;
    if (!canWait) this.guard(() => this.#drain(), "The clock");
    this.onChange();
    if (!this.#audience.hasSubscribers || this.snapshot() === this.#published) return;
    this.#published = this.#failed?.snapshot ?? this.store.snapshot;
    this.#audience.tellSubscribers();
  }

  #drain(): void {
    if (this.#audience.hasListeners() || this.options.validate || this.options.namer) this.#price();
    if (this.isOver || this.#awaitedPrices.size > 0) return;
    const outbox = deepFreeze(parse<Outbox>(this.core.take_outbox()));
    this.#schedule(this.core.next_deadline());
    if (!outbox) return;
    this.#deliver(outbox.notifications);
    this.onRequests(outbox);
  }

  /** What a listener causes by calling back into the model waits its turn, so that every listener sees one order. */
  #deliver(notifications: readonly Notification[]): void {
    if (this.#undelivered) {
      for (const notification of notifications) this.#undelivered.push(notification);
      return;
    }
    const queue = (this.#undelivered = [...notifications]);
    for (const each of queue) this.#audience.notify(each, (owner) => this.#prunedMeanwhile.has(owner));
    this.#undelivered = undefined;
    this.#prunedMeanwhile.clear();
  }

  notePruned(owner: string): void {
    if (this.#undelivered) this.#prunedMeanwhile.add(owner);
  }

  #schedule(deadline: number | undefined): void {
    if (deadline === this.#timer?.deadline) return;
    clearTimeout(this.#timer?.handle);
    this.#timer = undefined;
    if (deadline === undefined) return;
    const wake = (): void => {
      this.#timer = undefined;
      this.guard(this.onDeadline, "The clock");
    };
    const handle = setTimeout(wake, Math.min(Math.max(deadline - this.now(), 0), MAX_TIMEOUT_MS));
    (handle as { unref?: () => void }).unref?.();
    this.#timer = { deadline, handle };
  }

  #price(): void {
    const { pricing } = this.options;
    if (!pricing) return;
    for (const model of this.unlessOver((core) => core.take_new_models()) ?? []) {
      this.guard(() => {
        const price: unknown =
          typeof pricing === "function" ? pricing(model) : Object.hasOwn(pricing, model) ? pricing[model] : null;
        if (price instanceof Promise) this.#awaitPrice(price.then((given) => this.#setPrice(model, given)));
        else this.#setPrice(model, price);
      }, "The option pricing");
    }
  }

  #setPrice(model: string, price: unknown): void {
    if (price === null || price === undefined) return;
    if (!isPrice(price))
      throw new SwarmError(
        "invalid-option",
        `The price of ${model} is not { input, output }, or has a variant that is not valid.`,
      );
    this.unlessOver((core) => core.set_price(model, corePrice(price)));
    this.#isStale = true;
  }

  #awaitPrice(setting: Promise<void>): void {
    const awaited = setting
      .catch((error: unknown) => this.reportError(error, "The option pricing"))
      .then(() => {
        this.#awaitedPrices.delete(awaited);
        this.changedQuietly();
      });
    this.#awaitedPrices.add(awaited);
  }

  /** Resolves when every model that has been read has its price, or is known to have none. */
  async priced(): Promise<void> {
    for (this.#price(); this.#awaitedPrices.size > 0; this.#price()) await Promise.all(this.#awaitedPrices);
  }
}
