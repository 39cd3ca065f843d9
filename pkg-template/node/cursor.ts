// How far one watch has read one file.
import { closeSync } from "node:fs";
import path from "node:path";
import { type Chunk, type SourcePosition, TAG } from "../model/chunk.js";
import { isCompressed } from "../model/load-names.js";
import { admits } from "./admission.js";
import { markOf } from "./classify.js";
import { isMissing, reasonOf } from "./errors.js";
import { type OpenFile, blocksBetween, openReal, openWatched, readContent } from "./reading.js";
import { findRenamed } from "./renamed.js";
import type { WatchedFile } from "./root.js";
import { decompress } from "./zstd.js";

/** How much of the start and of the end of what was sent is kept, to tell a file that grew from one that was rewritten. */
const MARK_BYTES = 1024;
const NOTHING = new Uint8Array(0);
/** A renamed file whose name stays vacant ends once it has not grown for this long. */
const RENAMED_QUIET_MS = 10_000;

const joined = (first: Uint8Array, second: Uint8Array): Uint8Array => {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
};

/** The first and the last bytes before `offset`. Null if the file is shorter than that. */
async function endsOf(open: OpenFile, offset: number): Promise<[head: Uint8Array, tail: Uint8Array] | null> {
  const length = Math.min(offset, MARK_BYTES);
  const tail = await readContent(open, offset - length, length);
  return tail.length < length ? null : [await readContent(open, 0, length), tail];
}

export class Cursor {
  readonly #source: string;
  #resume: SourcePosition | undefined;
  /** The reader has an earlier reading of the file, which the next chunk replaces. */
  #replaces = false;
  /** The reader has the file up to the offset from an earlier watch, and can read more only together with all that. */
  #needsWhole = false;
  #offset = 0;
  #head: Uint8Array = NOTHING;
  #tail: Uint8Array = NOTHING;
  /** The file that the offset is in, and where it was last seen. */
  #last: { file: WatchedFile; real: string; inode: number } | null = null;
  /** When that file was found under another name, or last grew there. */
  #renamedAt: number | null = null;
  #lastFailure: string | null = null;

  constructor(source: string, resume?: SourcePosition) {
    this.#source = source;
    this.#resume = resume;
  }

  /** The last read went wrong. */
  get failed(): boolean {
    return this.#lastFailure !== null;
  }

  /** It reads a file that was renamed, until the one that takes its place has something to send. */
  get isRenamed(): boolean {
    return this.#renamedAt !== null;
  }

  /** Sends what has not been sent: as history up to `historyEnd`, or without it as live bytes up to the end. */
  async *advance(file: WatchedFile, historyEnd?: number): AsyncGenerator<Chunk> {
    try {
      const open = openWatched(file);
      try {
        yield* isCompressed(file.path) ? this.#sendCompressed(file, open) : this.#sendPlain(file, open, historyEnd);
      } finally {
        closeSync(open.descriptor);
      }
      this.#lastFailure = null;
    } catch (error) {
      const message = `Cannot read ${file.path}: ${reasonOf(error)}`;
      if (isMissing(error) || message === this.#lastFailure) return;
      this.#lastFailure = message;
      yield { ...TAG, kind: "unreadable", source: this.#source, message };
    }
  }

  /** No file has the name any more. If one comes back, it is read from its start. */
  async *leave(): AsyncGenerator<Chunk> {
    yield* this.#sendRenamed();
    if (this.#renamedAt === null || performance.now() - this.#renamedAt > RENAMED_QUIET_MS) yield* this.#end();
  }

  async *#sendPlain(file: WatchedFile, open: OpenFile, historyEnd: number | undefined): AsyncGenerator<Chunk> {
    const isSource = await admits(file, open);
    await this.#takeUpResumed(isSource ? open : null);
    if (this.#offset === 0 || !(await this.#stillHolds(open))) {
      if (open.inode !== this.#last?.inode) yield* this.#sendRenamed();
      // The writer of a rotated log keeps to the old file until it has opened the new one.
      if (this.isRenamed && (open.size === 0 || !isSource)) return;
      this.#restart();
    }
    this.#last = { file, real: open.real, inode: open.inode };
    this.#renamedAt = null;
    const to = isSource ? Math.min(open.size, historyEnd ?? open.size) : 0;
    if (this.#needsWhole && to > this.#offset) {
      const known = this.#offset;
      [this.#offset, this.#head, this.#tail] = [0, NOTHING, NOTHING];
      [this.#needsWhole, this.#replaces] = [false, true];
      for await (const bytes of blocksBetween(open.descriptor, 0, known)) yield this.#send(file, bytes, false);
    }
    for await (const bytes of blocksBetween(open.descriptor, this.#offset, to)) {
      yield this.#send(file, bytes, historyEnd === undefined);
    }
    // Nothing is left of what the reader has.
    if (this.#replaces) yield this.#send(file, new Uint8Array(0), false);
  }

  /** A compressed file is history, and is whole. */
  async *#sendCompressed(file: WatchedFile, open: OpenFile): AsyncGenerator<Chunk> {
    if (!(await admits(file, open))) return;
    const isResumed = await this.#takeUpResumed(open);
    const isKnown = isResumed && (await readContent(open, this.#offset, 1)).length === 0;
    this.#restart();
    if (isKnown) return;
    this.#replaces ||= isResumed;
    for await (const bytes of decompress(blocksBetween(open.descriptor, 0, open.size))) {
      yield this.#send(file, bytes, false);
    }
    yield* this.#end();
  }

  /** Sends what was added to the file that was read last, if that is still in its folder under another name. */
  async *#sendRenamed(): AsyncGenerator<Chunk> {
    const [last, since] = [this.#last, this.#renamedAt];
    this.#renamedAt = null;
    if (!last || last.file.role === "sidecar" || last.file.role === "state") return;
    const { file } = last;
    // With no byte to know it by, and among the thousands of files in a client's folder, the name has to fit.
    const prefix = this.#offset > 0 && file.role === "plain" ? "" : path.basename(file.path);
    let open: OpenFile | undefined;
    try {
      const renamed = findRenamed(last.real, last.inode, prefix);
      if (renamed === undefined) return;
      open = openReal(renamed);
      if (open.inode !== last.inode || !(await this.#stillHolds(open)) || !(await admits(file, open))) return;
      last.real = renamed;
      this.#renamedAt = since === null || open.size > this.#offset ? performance.now() : since;
      for await (const bytes of blocksBetween(open.descriptor, this.#offset, open.size)) {
        yield this.#send(file, bytes, true);
      }
    } catch {
      // It is out of reach, as a deleted file is.
    } finally {
      if (open) closeSync(open.descriptor);
    }
  }

  /**
   * Moves to where the reader had got in an earlier watch. Returns whether the file still has those bytes, which one
   * that may not be sent has not.
   */
  async #takeUpResumed(open: OpenFile | null): Promise<boolean> {
    const position = this.#resume;
    this.#resume = undefined;
    const ends = position && open && (await endsOf(open, position.offset));
    if (!ends || markOf(...ends) !== position.mark) {
      this.#replaces ||= position !== undefined;
      return false;
    }
    this.#offset = position.offset;
    this.#needsWhole = position.whole === true;
    [this.#head, this.#tail] = ends;
    return true;
  }

  /** Whether the file still begins with what was sent. The inode would not tell: files are rewritten in place. */
  async #stillHolds(open: OpenFile): Promise<boolean> {
    const ends = await endsOf(open, this.#offset);
    return ends !== null && Buffer.compare(ends[0], this.#head) === 0 && Buffer.compare(ends[1], this.#tail) === 0;
  }

  *#end(): Generator<Chunk> {
    const hasSent = this.#offset > 0;
    this.#restart();
    if (hasSent) yield { ...TAG, kind: "end", source: this.#source };
  }

  #restart(): void {
    this.#needsWhole = false;
    this.#offset = 0;
    this.#head = this.#tail = NOTHING;
    this.#last = this.#renamedAt = null;
  }

  #send(file: WatchedFile, block: Uint8Array, live: boolean): Chunk {
    const offset = this.#offset;
    this.#offset += block.length;
    if (offset < MARK_BYTES) this.#head = joined(this.#head, block.subarray(0, MARK_BYTES - offset));
    this.#tail = joined(this.#tail, block.subarray(-MARK_BYTES)).slice(-MARK_BYTES);
    const bytes = block.length === block.buffer.byteLength ? block : block.slice();
    const [optional, mark] = [file.path !== file.root.path, markOf(this.#head, this.#tail)];
    const replaces = this.#replaces && { replaces: true };
    this.#replaces = false;
    return { ...TAG, kind: "data", source: this.#source, offset, live, bytes, optional, mark, ...replaces };
  }
}
