// Feeds one core, and knows what has to stop when an owner is pruned or the model is over.
import type { ParserSetup } from "../threads/parse-protocol.js";
import type { Input } from "./api.js";
import { checkIngestOptions } from "./checks.js";
import { coreOptions } from "./core-options.js";
import { requireEngine } from "./engine.js";
import { SwarmError } from "./errors.js";
import { InputEncoder, sliceEnd } from "./input.js";
import type { Intake, IntakeOptions, Replay } from "./intake.js";
import { Jobs } from "./jobs.js";
import type { OpenFile } from "./load-file.js";
import type { Records } from "./records.js";
import type { Runtime } from "./runtime.js";

export const DEFAULT_SOURCE = "input";

const FULL =
  "The swarm has reached its memory limit and refuses further input. It can still be read. " +
  "Prune an owner, load less, lower historyLimit or raise maxMemoryBytes.";
const NO_ROOM =
  "This device gives the wasm no more memory, so the swarm refuses further input. It can still be read. " +
  "Prune an owner, load less or lower historyLimit.";

export class Feeder implements Intake {
  readonly #runtime: Runtime;
  readonly #records: Records;
  readonly #encoder = new InputEncoder();
  readonly #jobs = new Jobs((callback) => this.guard(callback));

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
    let [start, hasRoom, taken] = [0, true, true];
    do {
      const end = options.parsed ? bytes.length : sliceEnd(bytes, start);
      const slice = end - start === bytes.length ? bytes : bytes.subarray(start, end);
      const offset = options.offset === undefined ? undefined : options.offset + start;
      const [mark, replaces] = [end === bytes.length ? options.mark : undefined, start === 0 && options.replaces];
      const feed = { source, live, format, owner, at, offset, replay: replay?.id, optional, mark, replaces };
      hasRoom = this.#hasRoomFor(slice.length);
      taken = hasRoom && core[options.parsed ? "ingest_parsed" : "ingest"](slice, feed, now);
      start = end;
    } while (taken && start < bytes.length);
    if (!hasRoom) core.report("memory-limit", source, NO_ROOM);
    if (live) runtime.changed();
    else runtime.changedQuietly();
    if (!taken) throw new SwarmError("memory-limit", hasRoom ? FULL : NO_ROOM);
  }

  #hasRoomFor(bytes: number): boolean {
    const { instance } = this.#runtime.handle;
    if (instance.hasRoomFor(bytes)) return true;
    // The core holds what was pruned until it has told of it.
    this.#runtime.snapshot();
    return instance.hasRoomFor(bytes);
  }

  end(source: string): void {
    const runtime = this.#runtime;
    this.#encoder.forget(source);
    runtime.unlessOver((core) => {
      core.end(source, runtime.now());
      runtime.changedQuietly();
    });
  }

  beginReplay(owner: string | undefined, announce: boolean): Replay {
    const runtime = this.#runtime;
    const id = runtime.core.begin_replay(owner, announce, runtime.now());
    runtime.openReplays.add(id);
    runtime.changed();
    const done = (): void =>
      runtime.unlessOver((core) => {
        runtime.openReplays.delete(id);
        core.end_replay(id, runtime.now());
        runtime.changed();
      });
    return { id, done };
  }

  report(code: string, source: string, message: string): void {
    this.#runtime.unlessOver((core) => {
      core.report(code, source, message);
      this.#runtime.changedQuietly();
    });
  }

  keepFile(source: string, file: OpenFile, owner: string | undefined): void {
    this.#records.files.keep(source, file, owner);
  }

  whileOwned(owner: string | undefined, close: (failure?: SwarmError) => void): () => void {
    return this.#jobs.add(owner, close);
  }

  parserSetup(): ParserSetup {
    return { wasm: requireEngine("load"), options: coreOptions(this.#runtime.options) };
  }

  freshName(prefix: string): string {
    return this.#jobs.freshName(prefix);
  }

  ready(): undefined {
    // It has read its input by the time that `ingest` returns.
  }

  guard(callback: () => void): void {
    this.#runtime.guard(callback);
  }

  /** Closes the connections and loads of one owner, or of all. With a `failure`, they fail. */
  close(owner?: string, failure?: SwarmError): void {
    this.#encoder.prune(owner);
    this.#jobs.close(owner, failure);
  }
}
