// Drives one core: gives it the time, keeps its one timer, and carries what it says to the host.
import type { Price, SwarmOptions } from "./api.js";
import { KINDS, check, isPrice } from "./checks.js";
import { type Core, CoreHandle } from "./core-handle.js";
import { SwarmError, messageOf } from "./errors.js";
import { withFailure } from "./last-snapshot.js";
import type { Notification, Outbox, Snapshot } from "./rows.js";
import { type Patch, Store, deepFreeze } from "./store.js";

const decoder = new TextDecoder();
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const LIMITS = ["historyLimit", "maxResultBytes", "maxRecordBytes", "maxMemoryBytes"] as const;
const DURATIONS = ["settleMs", "errorHoldMs", "quietMs", "stallMs", "abandonMs", "flushMs", "nameGraceMs"] as const;

/** The core takes whole numbers, and `Infinity` becomes the largest. */
function coreOptions(options: SwarmOptions): Record<string, number | boolean> {
  const given = (names: readonly (typeof LIMITS | typeof DURATIONS)[number][], most: number): [string, number][] =>
    names.flatMap((name) => (options[name] === undefined ? [] : [[name, Math.min(Math.ceil(options[name]), most)]]));
  return {
    ...Object.fromEntries([...given(LIMITS, 2 ** 31 - 1), ...given(DURATIONS, Number.MAX_SAFE_INTEGER)]),
    askForNames: options.namer !== undefined,
    askForVerdicts: options.validate !== undefined,
  };
}

/** Answers from the core are JSON text. */
export const parse = <T>(json: string | undefined): T | undefined =>
  json === undefined ? undefined : (JSON.parse(json) as T);

interface Listener {
  type: string;
  call: (notification: Notification) => void;
}

export class Runtime {
  readonly store = new Store();
  /** Takes the core's requests for names and verdicts. */
  onRequests: (outbox: Outbox) => void = () => {};
  /** Called once if the wasm traps, by which time the model is over. */
  onFailure: (failure: SwarmError) => void = () => {};
  readonly #options: SwarmOptions;
  /** Gone once the model is over, so that its memory can be collected. */
  #handle: CoreHandle | undefined;
  #failed: { error: SwarmError; snapshot: Snapshot } | undefined;
  readonly #subscribers = new Set<{ call: () => void }>();
  readonly #listeners = new Set<Listener>();
  /** While notifications are being delivered: those in line, and the owners that a listener has pruned. */
  #undelivered: Notification[] | undefined;
  readonly #prunedMeanwhile = new Set<string>();
  /** The snapshot that subscribers know of, and whether the core may have a newer one. */
  #published: Snapshot | undefined;
  #isStale = false;
  #isFlushQueued = false;
  #timer: { deadline: number; handle: ReturnType<typeof setTimeout> } | undefined;

  constructor(options: SwarmOptions, handle = CoreHandle.open(coreOptions(options))) {
    this.#options = options;
    this.#handle = handle;
    handle.onFailure = (failure) => this.#fail(failure);
  }

  /** Whether it was disposed, or its wasm trapped. */
  get isOver(): boolean {
    return this.#handle === undefined;
  }

  get handle(): CoreHandle {
    if (this.#handle) return this.#handle;
    throw (
      this.#failed?.error ?? new SwarmError("disposed", "This swarm was disposed. Make another with createSwarm().")
    );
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
    const now = this.#options.now ? this.#options.now() : Date.now();
    check(now, KINDS.time, "What the option now returns", "invalid-option");
    return now;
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

  snapshot(): Snapshot {
    if (this.#isStale) this.#price();
    if (this.#isStale) this.unlessOver((core) => this.#applyPatches(core));
    return this.#failed?.snapshot ?? this.store.snapshot;
  }

  #applyPatches(core: Core): void {
    this.#isStale = false;
    const patches: Patch[] = [];
    for (let bytes; (bytes = core.take_patch(true));) patches.push(JSON.parse(decoder.decode(bytes)) as Patch);
    if (patches.length > 0) this.store.apply(patches);
  }

  subscribe(call: () => void): () => void {
    // A view that appears after a trap still shows the last snapshot.
    if (!this.#failed) void this.core;
    const subscriber = { call };
    if (this.#subscribers.size === 0) this.#published = this.snapshot();
    this.#subscribers.add(subscriber);
    return () => void this.#subscribers.delete(subscriber);
  }

  listen(listener: Listener): () => void {
    this.core.set_listening(true);
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.unlessOver((core) => core.set_listening(false));
    };
  }

  /** Runs a function of the host's, and reports what it throws or rejects with. */
  guard(callback: () => unknown, what = "A listener"): void {
    try {
      const outcome = callback();
      if (outcome instanceof Promise) outcome.catch((error: unknown) => this.reportError(error, what));
    } catch (error) {
      this.reportError(error, what);
    }
  }

  reportError(error: unknown, what: string): void {
    if (this.#isOwnFailure(error)) return;
    // It shows with the next snapshot. Telling subscribers now would run one that always throws for ever.
    this.unlessOver((core) => core.report("callback-failed", "", `${what} threw: ${messageOf(error)}`));
    this.#isStale = true;
    this.#tellHost(error);
  }

  #tellHost(error: unknown): void {
    try {
      (this.#options.onError ?? console.error)(error);
    } catch (failure) {
      console.error(failure);
    }
  }

  dispose(): void {
    this.snapshot();
    this.#subscribers.clear();
    this.unlessOver(() => this.handle.free());
    this.#stop();
  }

  #stop(): void {
    this.#handle = undefined;
    this.#schedule(undefined);
    this.#listeners.clear();
  }

  #fail(error: SwarmError): void {
    this.#failed = { error, snapshot: withFailure(this.store.snapshot, error) };
    this.#stop();
    this.onFailure(error);
    this.changedQuietly();
    this.#tellHost(error);
  }

  #isOwnFailure(error: unknown): boolean {
    return this.#failed !== undefined && error === this.#failed.error;
  }

  #flush(): void {
    this.#isFlushQueued = false;
    this.guard(() => this.#drain(), "The clock");
    if (this.#subscribers.size === 0 || this.snapshot() === this.#published) return;
    this.#published = this.#failed?.snapshot ?? this.store.snapshot;
    for (const subscriber of Array.from(this.#subscribers)) {
      if (this.#subscribers.has(subscriber)) this.guard(subscriber.call);
    }
  }

  #drain(): void {
    if (this.#listeners.size > 0 || this.#options.validate || this.#options.namer) this.#price();
    if (this.isOver) return;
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
    for (const notification of queue) {
      for (const listener of Array.from(this.#listeners)) {
        const wantsIt = listener.type === notification.type && this.#listeners.has(listener);
        if (wantsIt && this.#stillConcerns(notification)) this.guard(() => listener.call(notification));
      }
    }
    this.#undelivered = undefined;
    this.#prunedMeanwhile.clear();
  }

  /** A listener can prune the owners of notifications that are already on their way. */
  #stillConcerns(notification: Notification): boolean {
    if (notification.type === "owner:pruned" || notification.owners.length === 0) return true;
    return !notification.owners.every((owner) => this.#prunedMeanwhile.has(owner));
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
      this.guard(() => this.tick(), "The clock");
    };
    const handle = setTimeout(wake, Math.min(Math.max(deadline - this.now(), 0), MAX_TIMEOUT_MS));
    (handle as { unref?: () => void }).unref?.();
    this.#timer = { deadline, handle };
  }

  #price(): void {
    const { pricing } = this.#options;
    if (!pricing) return;
    for (const model of this.unlessOver((core) => core.take_new_models()) ?? []) {
      this.guard(() => {
        const price: Price | null | undefined =
          typeof pricing === "function" ? pricing(model) : Object.hasOwn(pricing, model) ? pricing[model] : null;
        if (price === null || price === undefined) return;
        if (!isPrice(price)) throw new SwarmError("invalid-option", `The price of ${model} is not { input, output }.`);
        this.unlessOver((core) => core.set_price(model, price));
        this.#isStale = true;
      }, "The option pricing");
    }
  }
}
