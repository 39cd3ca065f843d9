// The files that were loaded, kept so that their records can be read back.
import type { RecordPlace } from "./api.js";

export class LoadedFiles {
  readonly #files = new Map<string, { blob: Blob; owners: Set<string | undefined> }>();

  keep(source: string, blob: Blob, owner: string | undefined): void {
    this.#files.set(source, { blob, owners: new Set(this.#files.get(source)?.owners).add(owner) });
  }

  prune(owner: string): void {
    for (const [source, { owners }] of this.#files) {
      if (owners.delete(owner) && owners.size === 0) this.#files.delete(source);
    }
  }

  clear(): void {
    this.#files.clear();
  }

  /** A file that was changed or deleted since it was picked can no longer be read. */
  async read({ source, offset, length }: RecordPlace): Promise<Uint8Array | undefined> {
    const slice = this.#files.get(source)?.blob.slice(offset, offset + length);
    return slice?.arrayBuffer().then(
      (buffer) => new Uint8Array(buffer),
      () => undefined,
    );
  }
}
