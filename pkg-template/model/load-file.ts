// Reads a file that an agent may still be writing to. A browser refuses a `File` that has changed since it gave it out.
import { pull, unlessAborted } from "./load-pull.js";

export interface OpenFile {
  blob: Blob;
  /** Gets the file as it is now. */
  reopen?: (() => Promise<Blob>) | undefined;
}

/** Opening a file in a browser takes longer than ingesting a small one, so small ones are fetched before their turn. */
const SMALL_FILE_BYTES = 1024 * 1024;
/** A busy writer can change the file again between its opening and its reading. */
const MOST_REOPENINGS = 50;

const CHANGED =
  "it has changed since it was picked, or is locked; pick it again, or follow it with the swarmlens command";

const stampOf = (blob: Blob): string => `${blob.size} ${(blob as Partial<File>).lastModified}`;

/** The file as it is now, if that is not as `blob` shows it. */
async function changedFrom(blob: Blob, { reopen }: OpenFile): Promise<Blob | undefined> {
  const now = await reopen?.();
  return now && stampOf(now) !== stampOf(blob) ? now : undefined;
}

function begin(blob: Blob): (signal: AbortSignal) => AsyncIterable<Uint8Array> {
  if (blob.size > SMALL_FILE_BYTES) return (signal) => pull(blob.stream(), signal) as AsyncIterable<Uint8Array>;
  const whole = blob.arrayBuffer();
  // A failure is reported when the file's turn comes.
  whole.catch(() => undefined);
  return async function* (signal) {
    yield new Uint8Array(await unlessAborted(whole, signal));
  };
}

/** Chromium's words for a changed file blame permissions, or the network if it was read as a stream. */
function explained(error: unknown): unknown {
  const isChanged = error instanceof TypeError || (error as Error | null)?.name === "NotReadableError";
  return isChanged ? new Error(CHANGED, { cause: error }) : error;
}

/** Begins to read, and gives the function that yields the bytes. It goes on in a file that has grown meanwhile. */
export function readFile(file: OpenFile): (signal: AbortSignal) => AsyncIterable<Uint8Array> {
  let [blob, rest] = [file.blob, begin(file.blob)];
  return async function* (signal) {
    for (let done = 0, reopenings = 0; ; reopenings++) {
      try {
        for await (const bytes of rest(signal)) {
          done += bytes.length;
          yield bytes;
        }
        return;
      } catch (error) {
        signal.throwIfAborted();
        const now = reopenings < MOST_REOPENINGS ? await changedFrom(blob, file) : undefined;
        if (!now || now.size < done) throw explained(error);
        [blob, rest] = [now, begin(now.slice(done))];
      }
    }
  };
}

/** Undefined for a file that is gone, or that has changed and cannot be opened again. */
export async function readRange(file: OpenFile, offset: number, length: number): Promise<Uint8Array | undefined> {
  let blob: Blob | undefined = file.blob;
  for (let reopenings = 0; blob && reopenings <= MOST_REOPENINGS; reopenings++) {
    const range = blob.slice(offset, offset + length);
    const buffer = await range.arrayBuffer().catch(() => undefined);
    if (buffer?.byteLength === length) return new Uint8Array(buffer);
    blob = await changedFrom(blob, file).catch(() => undefined);
  }
  return undefined;
}
