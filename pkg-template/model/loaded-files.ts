// The files that were loaded, kept so that their records can be read back.
import type { RecordPlace } from "./api.js";
import { type OpenFile, readRange } from "./load-file.js";

export class LoadedFiles {
  readonly #files = new Map<string, { file: OpenFile; owners: Set<string | undefined> }>();

  keep(source: string, file: OpenFile, owner: string | undefined): void {
    this.#files.set(source, { file, owners: new Set(this.#files.get(source)?.owners).add(owner) });
  }

  prune(owner: string): void {
    for (const [source, { owners }] of this.#files) {
      if (owners.delete(owner) && owners.size === 0) this.#files.delete(source);
    }
  }

  clear(): void {
    this.#files.clear();
  }

  async read({ source, offset, length }: RecordPlace): Promise<Uint8Array | undefined> {
    const kept = this.#files.get(source);
    return kept && readRange(kept.file, offset, length);
  }
}
