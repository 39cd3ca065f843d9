// The system's notices of changes below one path. Files are never watched one by one, so the cost follows the folders.
import fs from "node:fs";
import path from "node:path";
import { codeOf, reasonOf } from "./errors.js";

/** These systems watch a whole tree with one handle. Elsewhere Node would imitate that with one for every file. */
const WATCHES_TREES = process.platform === "darwin" || process.platform === "win32";

/** Errors that concern one folder, which its listing reports. */
const OWN_ERRORS = new Set(["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP"]);

const explain = (error: unknown): string =>
  codeOf(error) === "ENOSPC"
    ? "the system's limit of watches is reached (on Linux, raise fs.inotify.max_user_watches)"
    : reasonOf(error);

export class Events {
  /** Why the system gives no events. All watches are given back then, since other programs need them too. */
  failure: string | null = null;

  readonly #root: string;
  readonly #onChange: (changed: string) => void;
  readonly #watchers = new Map<string, fs.FSWatcher>();

  constructor(root: string, onChange: (changed: string) => void) {
    this.#root = root;
    this.#onChange = onChange;
  }

  /** Watches a folder afresh, since a watch dies in silence when its folder is deleted and made again. */
  watchFolder(folder: string): void {
    if (WATCHES_TREES && folder !== this.#root) return;
    this.#watch(folder, folder, WATCHES_TREES, (name) => {
      if (name !== null) this.#onChange(path.join(folder, name));
      // A change to the folder itself comes under its own name.
      if (name === null || name === path.basename(folder)) this.#onChange(folder);
    });
  }

  /** The root is a file. Its folder is watched, so that the file can be replaced. */
  watchRootFile(real: string): void {
    this.#watch(this.#root, path.dirname(real), false, (name) => {
      if (name === null || name === path.basename(real)) this.#onChange(this.#root);
    });
  }

  forget(watched: string): void {
    this.#watchers.get(watched)?.close();
    this.#watchers.delete(watched);
  }

  close(): void {
    for (const watched of this.#watchers.keys()) this.forget(watched);
  }

  #watch(key: string, folder: string, recursive: boolean, listener: (name: string | null) => void): void {
    if (this.failure !== null) return;
    try {
      const watcher = fs.watch(folder, { recursive }, (_, name) => listener(name));
      watcher.on("error", (error) => this.#fail(error));
      this.forget(key);
      this.#watchers.set(key, watcher);
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    if (OWN_ERRORS.has(codeOf(error) ?? "")) return;
    this.failure = explain(error);
    this.close();
    this.#onChange(this.#root);
  }
}
