// Keeps a stream that has no file of its own, so that a page that opens late gets it too.
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { RecordPlace } from "../../model/api.js";
import { type Chunk, TAG } from "../../model/chunk.js";
import { isReadable } from "../watch-options.js";
import { randomToken } from "./tokens.js";

const SEEK_BYTES = 256 * 1024;
/** Before each block in the file: its length, and when it arrived. */
const HEADER_BYTES = 4 + 8;

/** A block's place in the stream and in the file. */
interface Place {
  offset: number;
  position: number;
}

/** Differs from run to run, since a page that outlives the server must not take new bytes for old ones. */
export const freshSource = (name: string): string => `${name}-${randomToken().slice(0, 6)}`;

/** A file that has no name, and so goes with the process, however that ends. */
function openNameless(): number {
  const file = path.join(tmpdir(), `swarmlens-${randomToken()}`);
  const descriptor = fs.openSync(file, "wx+", 0o600);
  fs.unlinkSync(file);
  return descriptor;
}

/** The bytes are on disk, in the blocks in which they came. */
export class Spool {
  readonly source: string;
  readonly #open: () => number;
  #descriptor: number | undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** One for about every `SEEK_BYTES`. */
  readonly #places: Place[] = [{ offset: 0, position: 0 }];
  #end: Place = { offset: 0, position: 0 };
  #finished = false;

  /** `open` makes its file, once there is something to keep. */
  constructor(source: string, open: () => number = openNameless) {
    this.source = source;
    this.#open = open;
  }

  /** What an earlier run left in a file, but for a last block that was cut short. */
  static finishedIn(file: string, source: string): Spool {
    const spool = new Spool(source, () => fs.openSync(file, "r"));
    const { size } = fs.fstatSync(spool.#file);
    const header = Buffer.alloc(HEADER_BYTES);
    while (fs.readSync(spool.#file, header, 0, HEADER_BYTES, spool.#end.position) === HEADER_BYTES) {
      const length = header.readUInt32LE();
      if (length === 0 || spool.#end.position + HEADER_BYTES + length > size) break;
      spool.#extend(length);
    }
    spool.finish();
    return spool;
  }

  get size(): number {
    return this.#end.offset;
  }

  get #file(): number {
    return (this.#descriptor ??= this.#open());
  }

  /** Throws if the block cannot be kept whole, and then has none of it. */
  append(block: Uint8Array, at: number): void {
    if (block.length === 0) return;
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32LE(block.length);
    header.writeDoubleLE(at, 4);
    if (fs.writevSync(this.#file, [header, block], this.#end.position) < HEADER_BYTES + block.length) {
      fs.ftruncateSync(this.#file, this.#end.position);
      throw new Error("the disk is full");
    }
    this.#extend(block.length);
    this.#changes.emit("change");
  }

  /** No more bytes will come. */
  finish(): void {
    this.#finished = true;
    this.#changes.emit("change");
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
  }

  /** The start of a block from which about `bytes` are left. */
  startOfLast(bytes: number): number {
    return (this.#places.findLast(({ offset }) => offset <= Math.max(0, this.size - bytes)) as Place).offset;
  }

  read(place: RecordPlace): Uint8Array | null {
    const { source, offset, length } = place;
    if (source !== this.source || !isReadable(place) || offset + length > this.size) return null;
    return Buffer.concat([...this.#blocks(offset, offset + length)].map(({ bytes }) => bytes));
  }

  *history(from: number, to: number): Generator<Chunk> {
    for (const block of this.#blocks(from, to))
      yield { ...TAG, kind: "data", source: this.source, live: false, ...block };
  }

  /** Throws once `signal` aborts. */
  async *live(from: number, signal: AbortSignal): AsyncGenerator<Chunk> {
    for (let offset = from; offset < this.size || !this.#finished;) {
      if (offset === this.size) await once(this.#changes, "change", { signal });
      const to = this.size;
      for (const block of this.#blocks(offset, to))
        yield { ...TAG, kind: "data", source: this.source, live: true, ...block };
      offset = to;
    }
    yield { ...TAG, kind: "end", source: this.source };
  }

  #extend(length: number): void {
    const { offset, position } = this.#end;
    if (offset - (this.#places.at(-1) as Place).offset >= SEEK_BYTES) this.#places.push(this.#end);
    this.#end = { offset: offset + length, position: position + HEADER_BYTES + length };
  }

  *#blocks(from: number, to: number): Generator<{ offset: number; at: number; bytes: Uint8Array }> {
    let { offset, position } = this.#places.findLast((place) => place.offset <= from) as Place;
    const header = Buffer.alloc(HEADER_BYTES);
    while (offset < to) {
      if (fs.readSync(this.#file, header, 0, HEADER_BYTES, position) < HEADER_BYTES) return;
      const end = offset + header.readUInt32LE();
      const start = Math.max(offset, from);
      if (start < Math.min(end, to)) {
        const bytes = new Uint8Array(Math.min(end, to) - start);
        fs.readSync(this.#file, bytes, 0, bytes.length, position + HEADER_BYTES + start - offset);
        yield { offset: start, at: header.readDoubleLE(4), bytes };
      }
      position += HEADER_BYTES + end - offset;
      offset = end;
    }
  }
}
