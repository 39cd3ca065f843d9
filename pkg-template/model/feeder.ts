// Feeds one core, and knows what has to stop when an owner is pruned or the model disposed.
import type { Input } from "./api.js";
import { checkIngestOptions } from "./checks.js";
import { SwarmError } from "./errors.js";
import { InputEncoder, sliceEnd } from "./input.js";
import type { Intake, IntakeOptions, Replay } from "./intake.js";
import type { Records } from "./records.js";
import type { Runtime } from "./runtime.js";

export const DEFAULT_SOURCE = "input";

export class Feeder implements Intake {
  readonly #runtime: Runtime;
  readonly #records: Records;
  readonly #encoder = new InputEncoder();
  readonly #owned = new Set<{ owner: string | undefined; close: () => void }>();

  constructor(runtime: Runtime, records: Records) {
    this.#runtime = runtime;
    this.#records = records;
  }

  ingest(input: Input, options: IntakeOptions): void {
    const runtime = this.#runtime;
    const { core } = runtime;
    checkIngestOptions(options);
    const { source = DEFAULT_SOURCE, live = true, format, owner, at, replay, optional = false } = options;
    if (options.offset === 0) this.#encoder.forget(source);
    const bytes = this.#encoder.encode(input, source, owner);
    const now = runtime.now();
    let [start, taken] = [0, true];
    do {
      const end = sliceEnd(bytes, start);
      const slice = end - start === bytes.length ? bytes : bytes.subarray(start, end);
      const offset = options.offset === undefined ? undefined : options.offset + start;
      taken = core.ingest(slice, source, live, format, owner, at, offset, replay?.id, optional, now);
      start = end;
    } while (taken && start < bytes.length);
    if (live) runtime.changed();
    else runtime.changedQuietly();
    if (!taken) {
      const remedy = "It can still be read. Prune an owner, load less, lower historyLimit or raise maxMemoryBytes.";
      throw new SwarmError(
        "memory-limit",
        `The swarm has reached its memory limit and refuses further input. ${remedy}`,
      );
    }
  }

  end(source: string): void {
    if (this.#runtime.isDisposed) return;
    this.#encoder.forget(source);
    this.#runtime.core.end(source, this.#runtime.now());
    this.#runtime.changedQuietly();
  }

  beginReplay(owner: string | undefined, announce: boolean): Replay {
    const runtime = this.#runtime;
    const id = runtime.core.begin_replay(owner, announce, runtime.now());
    runtime.changed();
    const done = (): void => {
      if (runtime.isDisposed) return;
      runtime.core.end_replay(id, runtime.now());
      runtime.changed();
    };
    return { id, done };
  }

  report(code: string, source: string, message: string): void {
    if (this.#runtime.isDisposed) return;
    this.#runtime.core.report(code, source, message);
    this.#runtime.changedQuietly();
  }

  keepFile(source: string, blob: Blob, owner: string | undefined): void {
    this.#records.keep(source, blob, owner);
  }

  whileOwned(owner: string | undefined, close: () => void): () => void {
    const holding = { owner, close };
    this.#owned.add(holding);
    return () => void this.#owned.delete(holding);
  }

  guard(callback: () => void): void {
    this.#runtime.guard(callback);
  }

  /** Closes the connections and loads of one owner, or of all. */
  close(owner?: string): void {
    this.#encoder.prune(owner);
    for (const holding of this.#owned) {
      if ((owner === undefined || holding.owner === owner) && this.#owned.delete(holding)) this.guard(holding.close);
    }
  }
}
