// Where to look for changes that raise no event: on network drives, past the system's limit of watches, and on macOS
// while the writer holds the file open. The work of one poll is bounded, however many files there are.
import path from "node:path";

export const POLL_MS = 500;
const RECENT_FILES = 64;
const RECENT_MS = 30 * 60_000;
/** A recent file that has been quiet for longer than this is checked by one poll in `QUIET_POLLS`. */
const BUSY_MS = 60_000;
const QUIET_POLLS = 4;
/** How many of the other files and folders each poll checks, in turn. */
const SWEPT_PATHS = 50;
/** With no events at all, every path has its turn within this many polls. */
const POLLS_WITHOUT_EVENTS = 8;

type Paths = ReadonlyMap<string, unknown>;

export class Polling {
  readonly #root: string;
  readonly #folders: Paths;
  readonly #files: Paths;
  /** The files that changed last, oldest first, and when. */
  readonly #recent = new Map<string, number>();
  #polls = 0;
  #sweep: Iterator<string> | undefined;

  constructor(root: string, folders: Paths, files: Paths) {
    this.#root = root;
    this.#folders = folders;
    this.#files = files;
  }

  noteChange(file: string, modifiedAt: number): void {
    if (Date.now() - modifiedAt > RECENT_MS) return;
    this.#recent.delete(file);
    this.#recent.set(file, modifiedAt);
    if (this.#recent.size > RECENT_FILES) this.#recent.delete(this.#recent.keys().next().value as string);
  }

  /** The root, the files that changed last with the folders on the way to them, and those whose turn it is. */
  due(hasEvents: boolean): Set<string> {
    const due = new Set([this.#root]);
    const now = Date.now();
    const oldest = now - ((this.#polls += 1) % QUIET_POLLS === 0 ? RECENT_MS : BUSY_MS);
    for (const [file, modifiedAt] of this.#recent) {
      if (now - modifiedAt > RECENT_MS || !this.#files.has(file)) this.#recent.delete(file);
      else if (modifiedAt >= oldest) for (let at = file; !due.has(at); at = path.dirname(at)) due.add(at);
    }

    const share = hasEvents ? 0 : (this.#folders.size + this.#files.size) / POLLS_WITHOUT_EVENTS;
    this.#sweep ??= this.#everyPath();
    for (let left = Math.max(SWEPT_PATHS, share); left > 0 && this.#sweep; left -= 1) {
      const next = this.#sweep.next();
      if (next.done) this.#sweep = undefined;
      else due.add(next.value);
    }
    return due;
  }

  *#everyPath(): Generator<string> {
    yield* this.#folders.keys();
    yield* this.#files.keys();
  }
}
