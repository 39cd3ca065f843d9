// How far one watch has read one file.
import { closeSync } from "node:fs";
import { type Chunk, TAG } from "../model/chunk.js";
import { isCompressed } from "../model/load-names.js";
import { isMissing, reasonOf } from "./errors.js";
import { blocksBetween, openWatched, readAt } from "./reading.js";
import type { WatchedFile } from "./root.js";
import { decompress } from "./zstd.js";

/** How much of the start and of the end of what was sent is kept, to tell a file that grew from one that was rewritten. */
const MARK_BYTES = 1024;
const NOTHING = new Uint8Array(0);

const joined = (first: Uint8Array, second: Uint8Array): Uint8Array => {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
};

export class Cursor {
  readonly #source: string;
  #offset = 0;
  #head: Uint8Array = NOTHING;
  #tail: Uint8Array = NOTHING;
  #lastFailure: string | null = null;

  constructor(source: string) {
    this.#source = source;
  }

  /** The last read went wrong. */
  get failed(): boolean {
    return this.#lastFailure !== null;
  }

  /** Sends what has not been sent: as history up to `historyEnd`, or without it as live bytes up to the end. */
  async *advance(file: WatchedFile, historyEnd?: number): AsyncGenerator<Chunk> {
    try {
      const { descriptor, size } = openWatched(file);
      try {
        const compressed = isCompressed(file.path);
        if (compressed || !(await this.#stillHolds(descriptor))) this.#restart();
        const blocks = compressed
          ? decompress(blocksBetween(descriptor, 0, size))
          : blocksBetween(descriptor, this.#offset, Math.min(size, historyEnd ?? size));
        for await (const bytes of blocks) yield this.#send(file, bytes, !compressed && historyEnd === undefined);
        if (compressed) yield* this.end();
      } finally {
        closeSync(descriptor);
      }
      this.#lastFailure = null;
    } catch (error) {
      const message = `Cannot read ${file.path}: ${reasonOf(error)}`;
      if (isMissing(error) || message === this.#lastFailure) return;
      this.#lastFailure = message;
      yield { ...TAG, kind: "unreadable", source: this.#source, message };
    }
  }

  /** The file is gone or whole. If it comes back, it is read from its start. */
  *end(): Generator<Chunk> {
    if (this.#offset === 0) return;
    this.#restart();
    yield { ...TAG, kind: "end", source: this.#source };
  }

  /** Whether the file still begins with what was sent. The inode would not tell: files are rewritten in place. */
  async #stillHolds(descriptor: number): Promise<boolean> {
    if (this.#offset === 0) return true;
    const holds = async (mark: Uint8Array, offset: number): Promise<boolean> =>
      Buffer.compare(mark, await readAt(descriptor, offset, mark.length)) === 0;
    return (await holds(this.#tail, this.#offset - this.#tail.length)) && holds(this.#head, 0);
  }

  #restart(): void {
    this.#offset = 0;
    this.#head = this.#tail = NOTHING;
  }

  #send(file: WatchedFile, block: Uint8Array, live: boolean): Chunk {
    const offset = this.#offset;
    this.#offset += block.length;
    if (offset < MARK_BYTES) this.#head = joined(this.#head, block.subarray(0, MARK_BYTES - offset));
    this.#tail = joined(this.#tail, block.subarray(-MARK_BYTES)).slice(-MARK_BYTES);
    const bytes = block.length === block.buffer.byteLength ? block : block.slice();
    return { ...TAG, kind: "data", source: this.#source, offset, live, bytes, optional: file.path !== file.root.path };
  }
}
