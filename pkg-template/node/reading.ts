// Reads watched files, and only those.
import { closeSync, constants, fstatSync, openSync, read, readSync, realpathSync } from "node:fs";
import { promisify } from "node:util";
import { isCompressed } from "../model/load-names.js";
import { createPacer } from "../model/load-pace.js";
import { type WatchedFile, stampOf } from "./root.js";
import { decompress } from "./zstd.js";

/** The most that one chunk holds. */
const BLOCK_BYTES = 256 * 1024;
/** A read of a few new lines blocks, since the thread pool may have a long queue. */
const SMALL_BYTES = 16 * 1024;

const readInto = promisify(read);
const pace = createPacer();

export interface OpenFile {
  descriptor: number;
  /** Its path, with no link in it. */
  real: string;
  inode: number;
  size: number;
  stamp: string;
}

/** Refuses a link or a pipe. These calls block, since each takes less time than a trip through the thread pool. */
export function openReal(real: string): OpenFile {
  const descriptor = openSync(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error("it is not a file");
    return { descriptor, real, inode: stats.ino, size: stats.size, stamp: stampOf(stats) };
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

/** Also refuses a file whose folder has become a link since it was listed. */
export function openWatched(file: WatchedFile): OpenFile {
  const real = realpathSync.native(file.path);
  if (real !== file.root.realPathOf(file.path)) throw new Error("it lies behind a link");
  return openReal(real);
}

/** Other work gets its turns between the calls, of which a search can make thousands. */
export async function withOpen<Result>(file: WatchedFile, use: (open: OpenFile) => Promise<Result>): Promise<Result> {
  await pace();
  const open = openWatched(file);
  try {
    return await use(open);
  } finally {
    closeSync(open.descriptor);
  }
}

/** Up to `length` bytes, in a buffer of exactly their size, since structured cloning copies the whole buffer. */
async function readAt(descriptor: number, offset: number, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  const bytesRead =
    length <= SMALL_BYTES
      ? readSync(descriptor, bytes, 0, length, offset)
      : (await readInto(descriptor, bytes, 0, length, offset)).bytesRead;
  return bytesRead === length ? bytes : bytes.slice(0, bytesRead);
}

/** Stops early at the end of the file. */
export async function* blocksBetween(descriptor: number, from: number, to: number): AsyncGenerator<Uint8Array> {
  for (let offset = from; offset < to;) {
    const bytes = await readAt(descriptor, offset, Math.min(BLOCK_BYTES, to - offset));
    if (bytes.length === 0) return;
    offset += bytes.length;
    yield bytes;
  }
}

/** Up to `length` bytes of a file's content, decompressed if need be. */
export async function readContent(open: OpenFile, offset: number, length: number): Promise<Uint8Array> {
  const { descriptor, size } = open;
  if (!isCompressed(open.real)) return readAt(descriptor, offset, Math.max(0, Math.min(length, size - offset)));
  const parts: Uint8Array[] = [];
  let at = 0;
  for await (const block of decompress(blocksBetween(descriptor, 0, size))) {
    if (at + block.length > offset) parts.push(block.subarray(Math.max(0, offset - at), offset + length - at));
    at += block.length;
    if (at >= offset + length) break;
  }
  return new Uint8Array(Buffer.concat(parts));
}

/** Shows `ask` more and more of a file's start, up to `most` bytes, until it gives an answer. */
export async function searchHead<Answer>(
  open: OpenFile,
  most: number,
  ask: (head: Uint8Array, whole: boolean) => Answer | undefined,
): Promise<Answer | undefined> {
  for (let length = SMALL_BYTES; ; length *= 4) {
    const head = await readContent(open, 0, length);
    const answer = ask(head, head.length < length);
    if (answer !== undefined || head.length < length || length >= most) return answer;
  }
}
