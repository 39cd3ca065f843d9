// Finds new files without events, by the times of their folders.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { type Visitor, visitEntries } from "./walk.js";

/** Undefined when it is out of reach, which a scan reports. */
function modifiedAt(folder: string): number | undefined {
  try {
    return statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
  } catch {
    return undefined;
  }
}

export class Folders {
  /** When each had last changed as it was listed. */
  readonly #times = new Map<string, number | undefined>();
  readonly #visitor: Visitor;
  readonly #realPathOf: (folder: string) => string | null;

  /** A folder that is not where `realPathOf` says lies behind a link, and is not listed. */
  constructor(visitor: Visitor, realPathOf: (folder: string) => string | null) {
    this.#visitor = visitor;
    this.#realPathOf = realPathOf;
  }

  all(): string[] {
    return [...this.#times.keys()];
  }

  /** For a folder that something else is about to list. */
  note(folder: string): void {
    this.#times.set(folder, modifiedAt(folder));
  }

  forget(folder: string): void {
    this.#times.delete(folder);
  }

  /** Lists a folder that has changed, and the new ones in it. It blocks, as the thread pool may have a long queue. */
  poll(folder: string): void {
    const time = modifiedAt(folder);
    if (time === undefined) return this.forget(folder);
    if (time === this.#times.get(folder)) return;
    this.#times.set(folder, time);
    try {
      if (realpathSync.native(folder) !== this.#realPathOf(folder)) return;
      for (const below of visitEntries(folder, readdirSync(folder, { withFileTypes: true }), this.#visitor)) {
        if (!this.#times.has(below)) this.poll(below);
      }
    } catch (error) {
      this.#visitor.unreadable(folder, error);
    }
  }
}
