// Keeps a stream that has no file of its own, so that a page that opens late gets it too.
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { RecordPlace } from "../../model/api.js";
import { type Chunk, TAG } from "../../model/chunk.js";
import { isReadable } from "../watch-options.js";
import { randomToken } from "./tokens.js";

const BLOCK_BYTES = 256 * 1024;
/** Before each block in the file: its length, and when it arrived. */
const HEADER_BYTES = 4 + 8;

/** A block's place in the stream and in the file. */
interface Mark {
  offset: number;
  position: number;
}

/** The bytes are on disk, in a file that has no name and so goes with the process, however that ends. */
export class Spool {
  /** Differs from run to run, since a page that outlives the server must not take new bytes for old ones. */
  readonly source: string;
  readonly #descriptor: number;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** One for about every `BLOCK_BYTES`, to seek by. */
  readonly #marks: Mark[] = [{ offset: 0, position: 0 }];
  #end: Mark = { offset: 0, position: 0 };
  #finished = false;

  constructor(name: string) {
    const id = randomToken();
    this.source = `${name}-${id.slice(0, 6)}`;
    const file = path.join(tmpdir(), `swarmlens-${id}`);
    this.#descriptor = fs.openSync(file, "wx+", 0o600);
    fs.unlinkSync(file);
  }

  get size(): number {
    return this.#end.offset;
  }

  append(bytes: Uint8Array, at: number): void {
    for (let from = 0; from < bytes.length; from += BLOCK_BYTES) {
      const block = bytes.subarray(from, from + BLOCK_BYTES);
      const header = Buffer.alloc(HEADER_BYTES);
      header.writeUInt32LE(block.length);
      header.writeDoubleLE(at, 4);
      const { offset, position } = this.#end;
      const length = HEADER_BYTES + block.length;
      if (fs.writevSync(this.#descriptor, [header, block], position) < length) throw new Error("the disk is full");
      if (offset - (this.#marks.at(-1) as Mark).offset >= BLOCK_BYTES) this.#marks.push(this.#end);
      this.#end = { offset: offset + block.length, position: position + length };
    }
    this.#changes.emit("change");
  }

  /** No more bytes will come. */
  finish(): void {
    this.#finished = true;
    this.#changes.emit("change");
  }

  close(): void {
    fs.closeSync(this.#descriptor);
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

  *#blocks(from: number, to: number): Generator<{ offset: number; at: number; bytes: Uint8Array }> {
    let { offset, position } = this.#marks.findLast((mark) => mark.offset <= from) as Mark;
    const header = Buffer.alloc(HEADER_BYTES);
    while (offset < to) {
      fs.readSync(this.#descriptor, header, 0, HEADER_BYTES, position);
      const end = offset + header.readUInt32LE();
      const start = Math.max(offset, from);
      if (start < Math.min(end, to)) {
        const bytes = new Uint8Array(Math.min(end, to) - start);
        fs.readSync(this.#descriptor, bytes, 0, bytes.length, position + HEADER_BYTES + start - offset);
        yield { offset: start, at: header.readDoubleLE(4), bytes };
      }
      position += HEADER_BYTES + end - offset;
      offset = end;
    }
  }
}
