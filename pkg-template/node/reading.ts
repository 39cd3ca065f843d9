// Reads watched files, and only those.
import { constants } from "node:fs";
import { type FileHandle, open, realpath } from "node:fs/promises";
import { isCompressed } from "../model/load-names.js";
import type { WatchedFile } from "./root.js";
import { decompress } from "./zstd.js";

/** The most that one chunk holds. */
const BLOCK_BYTES = 256 * 1024;

/** Refuses a file that has become a link or a pipe since it was listed, or whose folder has become a link. */
export async function openWatched(file: WatchedFile): Promise<{ handle: FileHandle; size: number }> {
  const real = await realpath(file.path);
  if (real !== file.root.realPathOf(file.path)) throw new Error("it lies behind a link");
  const handle = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw new Error("it is not a file");
    return { handle, size: stats.size };
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** Up to `length` bytes, in a buffer of exactly their size, since structured cloning copies the whole buffer. */
export async function readAt(handle: FileHandle, offset: number, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  const { bytesRead } = await handle.read(bytes, 0, length, offset);
  return bytesRead === length ? bytes : bytes.slice(0, bytesRead);
}

/** Stops early at the end of the file. */
export async function* blocksBetween(handle: FileHandle, from: number, to: number): AsyncGenerator<Uint8Array> {
  for (let offset = from; offset < to;) {
    const bytes = await readAt(handle, offset, Math.min(BLOCK_BYTES, to - offset));
    if (bytes.length === 0) return;
    offset += bytes.length;
    yield bytes;
  }
}

/** Up to `length` bytes of a file's content, decompressed if need be. */
export async function readContent(file: WatchedFile, offset: number, length: number): Promise<Uint8Array> {
  const { handle, size } = await openWatched(file);
  try {
    if (!isCompressed(file.path)) return await readAt(handle, offset, Math.max(0, Math.min(length, size - offset)));
    const parts: Uint8Array[] = [];
    let at = 0;
    for await (const block of decompress(blocksBetween(handle, 0, size))) {
      if (at + block.length > offset) parts.push(block.subarray(Math.max(0, offset - at), offset + length - at));
      at += block.length;
      if (at >= offset + length) break;
    }
    return new Uint8Array(Buffer.concat(parts));
  } finally {
    await handle.close();
  }
}
