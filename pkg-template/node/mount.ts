// One watch's view of a shared root: its names for the files, and how far it has read them.
import path from "node:path";
import type { SourcePosition } from "../model/chunk.js";
import { isCompressed } from "../model/load-names.js";
import { isTranscript } from "./classify.js";
import { Cursor } from "./cursor.js";
import { nameBelow, withoutCompression } from "./names.js";
import { CLOCK_STEP_MS, Root, type WatchedFile } from "./root.js";

export class Mount {
  readonly root: Root;
  readonly name: string;
  /** Resolves once the line between history and live bytes is drawn. */
  readonly ready: Promise<void>;
  /** The paths to look at, in the order in which they changed. This is all that a slow reader makes the watch keep. */
  readonly changed = new Set<string>();
  /** The paths whose files were renamed and may still be written to, which no event would show. */
  readonly renamed = new Set<string>();

  readonly #listener: (file: string) => void;
  readonly #startedAt = Date.now();
  /** The size up to which each file is history. */
  readonly #history = new Map<string, number>();
  /** A file and its compressed twin share one. */
  readonly #cursors = new Map<string, Cursor>();
  readonly #reported = new Set<string>();

  constructor(rootPath: string, name: string, onChange: () => void) {
    this.name = name;
    this.#listener = (file) => {
      this.changed.add(file);
      onChange();
    };
    this.root = Root.acquire(rootPath, this.#listener);
    this.ready = this.root.settled().then(() => {
      this.changed.clear();
      for (const file of this.root.problems.keys()) this.changed.add(file);
      for (const file of this.root.files.values()) this.markAsHistory(file);
    });
  }

  close(): void {
    this.root.release(this.#listener);
  }

  /** Leaves out a compressed file whose original is still there. */
  files(): WatchedFile[] {
    const { files } = this.root;
    return [...files.values()].filter((file) => !isCompressed(file.path) || !files.has(withoutCompression(file.path)));
  }

  sourceOf(file: string): string {
    return nameBelow(this.name, this.root.path, file);
  }

  /** Only a listed file can be found, whatever the name holds. */
  fileOf(source: string): WatchedFile | undefined {
    if (source !== this.name && !source.startsWith(`${this.name}/`)) return undefined;
    const file = this.root.path + source.slice(this.name.length).replaceAll("/", path.sep);
    return this.root.files.get(file) ?? this.root.files.get(`${file}.zst`);
  }

  /** Each is given once. */
  takeProblem(file: string): string | undefined {
    const problem = this.#reported.has(file) ? undefined : this.root.problems.get(file);
    if (problem !== undefined) this.#reported.add(file);
    return problem;
  }

  cursorOf(file: string): Cursor | undefined {
    return this.#cursors.get(withoutCompression(file));
  }

  /** `resume` is how far the reader has got with it in an earlier watch. */
  follow(file: string, resume?: SourcePosition): Cursor {
    const cursor = this.cursorOf(file) ?? new Cursor(this.sourceOf(file), resume);
    this.#cursors.set(withoutCompression(file), cursor);
    return cursor;
  }

  isOmitted(file: WatchedFile): boolean {
    return isTranscript(file) && this.wasThere(file) && !this.cursorOf(file.path);
  }

  markAsHistory(file: WatchedFile): void {
    this.#history.set(file.path, file.size);
  }

  /** Where its history ends. A file that was taken out of its compressed twin is history as a whole. */
  historyEnd(file: WatchedFile): number {
    return this.#history.get(file.path) ?? (this.wasThere(file) ? file.size : 0);
  }

  /** Whether it is known to hold history, compressed or not. */
  wasThere({ path: file }: WatchedFile): boolean {
    const plain = withoutCompression(file);
    return this.#history.has(plain) || this.#history.has(`${plain}.zst`);
  }

  /** Whether it is an old file that was moved or copied here while the watch ran. */
  isLateHistory(file: WatchedFile): boolean {
    if (this.wasThere(file) || this.cursorOf(file.path)) return false;
    return isCompressed(file.path) || file.modifiedAt < this.#startedAt - CLOCK_STEP_MS;
  }
}
