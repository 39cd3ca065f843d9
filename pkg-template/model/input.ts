// Turns whatever `ingest` is given into bytes.
import type { Input } from "./api.js";
import { SwarmError, messageOf } from "./errors.js";

/** Large input crosses into the wasm in pieces of about this size, so that it is never held there whole. */
const SLICE_BYTES = 256 * 1024;
const NEWLINE = 10;
const encoder = new TextEncoder();

function lineOf(record: unknown): string {
  if (typeof record === "string") return `${record}\n`;
  if (ArrayBuffer.isView(record)) {
    throw new SwarmError("invalid-argument", "An array must hold records. Give chunks of bytes one at a time.");
  }
  try {
    return `${JSON.stringify(record) ?? "null"}\n`;
  } catch (cause) {
    throw new SwarmError("invalid-argument", `A record must be plain JSON data: ${messageOf(cause)}`, { cause });
  }
}

export function inputBytes(input: Exclude<Input, string>): Uint8Array {
  if (input instanceof Uint8Array) return input;
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  // By its tag, since it can come from another realm, such as a frame or a test's sandbox.
  const tag = Object.prototype.toString.call(input).slice(8, -1);
  if (tag.endsWith("ArrayBuffer")) return new Uint8Array(input as ArrayBuffer);
  if (tag === "Array") return encoder.encode((input as unknown[]).map(lineOf).join(""));
  if (tag === "Object") return encoder.encode(lineOf(input));
  const remedy = "It takes a string, bytes, a record or an array of records; load() takes files and streams.";
  throw new SwarmError("invalid-argument", `ingest() cannot read a value of type ${tag}. ${remedy}`);
}

export class InputEncoder {
  /** By source: the first half of a character whose second is still to come. */
  readonly #halves = new Map<string, { half: string; owner: string | undefined }>();

  encode(input: Input, source: string, owner?: string): Uint8Array {
    return typeof input === "string" ? this.#encodeText(input, source, owner) : inputBytes(input);
  }

  #encodeText(input: string, source: string, owner: string | undefined): Uint8Array {
    const text = (this.#halves.get(source)?.half ?? "") + input;
    const last = text.charCodeAt(text.length - 1);
    const isCut = last >= 0xd800 && last < 0xdc00;
    if (isCut) this.#halves.set(source, { half: text.slice(-1), owner });
    else this.forget(source);
    return encoder.encode(isCut ? text.slice(0, -1) : text);
  }

  forget(source: string): void {
    this.#halves.delete(source);
  }

  prune(owner: string | undefined): void {
    for (const [source, held] of this.#halves) if (held.owner === owner) this.forget(source);
  }
}

/** Where the slice that begins at `start` ends: after a line if one ends near, which spares the wasm a copy. */
export function sliceEnd(bytes: Uint8Array, start: number): number {
  const limit = start + SLICE_BYTES;
  if (limit >= bytes.length) return bytes.length;
  const newline = bytes.subarray(start, limit).lastIndexOf(NEWLINE);
  return newline < 0 ? limit : start + newline + 1;
}
