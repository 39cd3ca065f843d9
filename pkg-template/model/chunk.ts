// The watcher's chunks, and their form on a socket.
import { fromBase64, toBase64 } from "./base64.js";
import { SwarmError } from "./errors.js";

export const CHUNK_VERSION = 1;

/** The tag of every chunk. Its value is the version of the format. */
interface Tagged {
  swarmlensChunk: typeof CHUNK_VERSION;
}

/** Bytes of one source, cut anywhere. */
export interface DataChunk extends Tagged {
  kind: "data";
  source: string;
  /** Where the bytes sit in the source. 0 starts it again. */
  offset: number;
  /** False for history. */
  live: boolean;
  bytes: Uint8Array;
  /** Dates records that have no time. */
  at?: number;
  /** The source was found in a folder, and may not be an event source at all. */
  optional?: boolean;
  /** The `mark` of the position at which these bytes end. */
  mark?: string;
  /** The source is not what the reader has of it, so the reader forgets that first. */
  replaces?: boolean;
}

/** How far a source has been read. */
export interface SourcePosition {
  source: string;
  /** The number of bytes that have been read. */
  offset: number;
  /** A digest of the first and the last KiB of them. It tells a file that has grown from one that was rewritten. */
  mark: string;
  /** What follows can be read only together with what came before, so a file that has grown is sent whole. */
  whole?: boolean;
}

/** The source has no more bytes. */
export interface EndChunk extends Tagged {
  kind: "end";
  source: string;
}

/** A pair of these, with one `id`, brackets a replay of history. */
export interface BackfillChunk extends Tagged {
  kind: "backfill";
  id: number;
  status: "started" | "done";
  /** The transcripts that the watch has left out, counting this replay as read. */
  omittedFiles: number;
}

/** A file or folder could not be read. */
export interface UnreadableChunk extends Tagged {
  kind: "unreadable";
  source: string;
  message: string;
}

/** A plain object that survives structured cloning. More kinds may be added. */
export type Chunk = DataChunk | EndChunk | BackfillChunk | UnreadableChunk;

export const TAG: Tagged = { swarmlensChunk: CHUNK_VERSION };

const TEXT_PREFIX = '{"swarmlensChunk":';
/** `\0SWC`. No record starts with it, in UTF-8 or UTF-16. */
const MAGIC = 0x00535743;
/** The magic, then the length of the header. */
const PREAMBLE_BYTES = 8;

/** Turns a chunk into one socket message that `connect` reads. Text is a single line, so it suits server-sent events. */
export function encodeChunk(chunk: Chunk, form?: "binary"): Uint8Array<ArrayBuffer>;
export function encodeChunk(chunk: Chunk, form: "text"): string;
export function encodeChunk(chunk: Chunk, form: "binary" | "text" = "binary"): Uint8Array<ArrayBuffer> | string {
  const bytes = chunk.kind === "data" ? chunk.bytes : undefined;
  if (form === "text") return JSON.stringify({ ...TAG, ...chunk, bytes: bytes && toBase64(bytes) });

  const header = new TextEncoder().encode(JSON.stringify({ ...chunk, bytes: undefined }));
  const frame = new Uint8Array(PREAMBLE_BYTES + header.length + (bytes?.length ?? 0));
  const view = new DataView(frame.buffer);
  view.setUint32(0, MAGIC);
  view.setUint32(4, header.length);
  frame.set(header, PREAMBLE_BYTES);
  if (bytes) frame.set(bytes, PREAMBLE_BYTES + header.length);
  return frame;
}

/** The bytes of a buffer or a view, from this realm or another. */
export function bytesOf(value: unknown): Uint8Array | null {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return Object.prototype.toString.call(value) === "[object ArrayBuffer]" ? new Uint8Array(value as ArrayBuffer) : null;
}

type Fields = Record<string, unknown>;

function fieldsOf(message: unknown): Fields | null {
  if (typeof message === "string") return message.startsWith(TEXT_PREFIX) ? (JSON.parse(message) as Fields) : null;
  const frame = bytesOf(message);
  if (!frame) {
    return typeof message === "object" && message !== null && "swarmlensChunk" in message ? (message as Fields) : null;
  }
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  if (frame.length < PREAMBLE_BYTES || view.getUint32(0) !== MAGIC) return null;
  const headerEnd = PREAMBLE_BYTES + view.getUint32(4);
  const header = JSON.parse(new TextDecoder().decode(frame.subarray(PREAMBLE_BYTES, headerEnd))) as Fields;
  return { ...header, bytes: frame.subarray(headerEnd) };
}

function need(holds: boolean, what: string): void {
  if (!holds) throw new SwarmError("invalid-argument", `it needs ${what}`);
}

/**
 * Reads a chunk in any of its forms. Gives null for a message that is not one, and "unknown" for a kind added later.
 * Throws for a chunk that is damaged or of another version.
 */
export function decodeChunk(message: unknown): Chunk | "unknown" | null {
  const fields = fieldsOf(message);
  if (!fields) return null;
  const { swarmlensChunk: version, kind, source, offset, at } = fields;
  need(version === CHUNK_VERSION, `version ${CHUNK_VERSION}; use the same release of swarmlens on both sides`);
  if (kind === "backfill") return fields as unknown as BackfillChunk;
  if (kind !== "data" && kind !== "end" && kind !== "unreadable") return "unknown";
  need(typeof source === "string" && source !== "", "a source");
  if (kind !== "data") return fields as unknown as Chunk;

  const bytes = typeof fields.bytes === "string" ? fromBase64(fields.bytes) : bytesOf(fields.bytes);
  need(bytes !== null, "bytes, which do not survive JSON.stringify; send it through encodeChunk");
  need(Number.isSafeInteger(offset) && (offset as number) >= 0, "an offset");
  need(typeof fields.live === "boolean", "to say whether it is live");
  need(fields.mark === undefined || typeof fields.mark === "string", "`mark` to be a string");
  need(at === undefined || Number.isFinite(at), "`at` to be a time");
  return (fields.bytes instanceof Uint8Array ? fields : { ...fields, bytes }) as unknown as DataChunk;
}
