// Hands the messages of one connection to the model.
import type { SourceOptions } from "./api.js";
import { type BackfillChunk, type Chunk, bytesOf, decodeChunk } from "./chunk.js";
import { messageOf } from "./errors.js";
import type { Intake, Replay } from "./intake.js";
import { hasMethod } from "./load-pull.js";

export class Receiver {
  readonly #intake: Intake;
  readonly #options: SourceOptions & { source: string };
  /** The backfills under way, by id. History belongs to the last. */
  readonly #replays = new Map<number, Replay>();

  /** Throws for a wrong option or a disposed model. */
  constructor(intake: Intake, options: SourceOptions & { source: string }) {
    this.#intake = intake;
    this.#options = options;
    intake.ingest("", options);
  }

  /** Throws only when the model refuses input. */
  receive(message: unknown, whole: boolean): void {
    let chunk;
    try {
      chunk = decodeChunk(message);
    } catch (error) {
      return this.#skip(`a watcher's chunk is damaged: ${messageOf(error)}`);
    }
    if (chunk === null) this.#takeRecords(message, whole);
    else if (chunk !== "unknown") this.#takeChunk(chunk);
  }

  endReplays(): void {
    for (const replay of this.#replays.values()) replay.done();
    this.#replays.clear();
  }

  #skip(why: string): void {
    this.#intake.report("gap", this.#options.source, `A message was skipped, as ${why}`);
  }

  #takeRecords(message: unknown, whole: boolean): void {
    const text = typeof message === "string" ? message : bytesOf(message);
    if (text !== null) {
      this.#intake.ingest(text, this.#options);
      // Keeps a damaged message from running into the next.
      if (whole && text.at(-1) !== (typeof text === "string" ? "\n" : 0x0a)) this.#intake.ingest("\n", this.#options);
    } else if (typeof message === "object" && message !== null && !hasMethod(message, "arrayBuffer")) {
      this.#intake.ingest(message, this.#options);
    } else {
      this.#skip("it is not text, bytes or a record");
    }
  }

  #takeChunk(chunk: Chunk): void {
    switch (chunk.kind) {
      case "data": {
        const { bytes, source, offset, live, at, optional, mark } = chunk;
        const replay = live ? undefined : [...this.#replays.values()].at(-1);
        const { format, owner } = this.#options;
        const replaces = chunk.replaces === true;
        return this.#intake.ingest(bytes, {
          format,
          owner,
          source,
          offset,
          live,
          at,
          optional,
          replay,
          mark,
          replaces,
        });
      }
      case "end":
        return this.#intake.end(chunk.source);
      case "unreadable":
        return this.#intake.report("unreadable-source", chunk.source, String(chunk.message));
      case "backfill":
        return this.#markBackfill(chunk);
    }
  }

  #markBackfill({ id, status }: BackfillChunk): void {
    const earlier = this.#replays.get(id);
    this.#replays.delete(id);
    if (status === "started") this.#replays.set(id, this.#intake.beginReplay(this.#options.owner, true));
    // A feed that reconnects can start an id again. The old replay ends second, so that it announces nothing.
    earlier?.done();
  }
}
