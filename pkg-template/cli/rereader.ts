// Reads records back from the inputs of a command that has read them once.
import { statSync } from "node:fs";
import type { RecordPlace } from "../model/api.js";

type Blocks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

async function wholeOf(blocks: Blocks): Promise<Uint8Array> {
  const copies: Uint8Array[] = [];
  // A reader may fill the same buffer again.
  for await (const bytes of blocks) copies.push(new Uint8Array(bytes));
  return Buffer.concat(copies);
}

/** It holds one file at a time, so it should be asked source by source. */
export class Rereader {
  readonly #sources = new Map<string, () => Promise<Uint8Array>>();
  #held: { source: string; bytes: Promise<Uint8Array | undefined> } | undefined;

  /** Gives the function that opens the source for its first reading. A pipe can be read only once, so it is kept. */
  add(source: string, path: string | undefined, open: () => Blocks): () => Blocks {
    if (path !== undefined && statSync(path, { throwIfNoEntry: false })?.isFile()) {
      this.#sources.set(source, async () => wholeOf(open()));
      return open;
    }
    let kept: Promise<Uint8Array> | undefined;
    const read = (): Promise<Uint8Array> => (kept ??= wholeOf(open()));
    this.#sources.set(source, read);
    return async function* () {
      yield await read();
    };
  }

  readonly readSource = async ({ source, offset, length }: RecordPlace): Promise<Uint8Array | null> => {
    if (this.#held?.source !== source) {
      this.#held = { source, bytes: Promise.resolve(this.#sources.get(source)?.()).catch(() => undefined) };
    }
    return (await this.#held.bytes)?.subarray(offset, offset + length) ?? null;
  };
}
