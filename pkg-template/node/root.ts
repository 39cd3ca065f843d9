// One watched path, and what is known of the files below it. Every watch of that path shares it.
import { type Stats, lstatSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { isEventFile } from "../model/load-names.js";
import { isMissing, reasonOf } from "./errors.js";
import { watchEvents } from "./events.js";
import { Folders } from "./folders.js";
import { type Layout, layoutOf } from "./layout.js";
import { isWithin } from "./names.js";
import { type Visitor, walk } from "./walk.js";

// Events only say where to look; the file system says what changed. Some changes raise no event: while the watches
// are set up, on network drives, past the system's limit on watches, and on macOS while the writer holds the file open.
// Polling finds those.
const POLL_MS = 100;
const POLLED_FILES = 64;
const POLLED_AGE_MS = 30 * 60_000;
const RESCAN_MS = 30_000;
/** A watch that joins this soon after a scan began does without one of its own. */
const FRESH_MS = 5000;

export interface WatchedFile extends Layout {
  readonly path: string;
  readonly root: Root;
  size: number;
  modifiedAt: number;
  /** Differs whenever the content or the permissions may. */
  stamp: string;
}

/** Gets each path whose entry in `files` or `problems` came, changed or went. */
export type RootListener = (file: string) => void;

interface Events {
  ready: boolean;
  problem: string | null;
  close: () => Promise<void>;
}

const shared = new Map<string, Root>();

export class Root {
  readonly path: string;
  readonly files = new Map<string, WatchedFile>();
  /** Why a folder or a link is not followed. */
  readonly problems = new Map<string, string>();

  readonly #listeners = new Set<RootListener>();
  /** The files that changed last, oldest first. */
  readonly #polled = new Set<string>();
  readonly #visitor: Visitor = {
    file: (file) => this.#look(file),
    link: (link) => this.#judgeLink(link),
    unreadable: (folder, error) => {
      if (!isMissing(error)) this.#complain(folder, `Cannot read ${folder}: ${reasonOf(error)}`);
    },
  };
  readonly #folders = new Folders(this.#visitor, (folder) => this.realPathOf(folder));
  readonly #timers = [setInterval(() => this.#poll(), POLL_MS), setInterval(() => void this.scan(), RESCAN_MS)];
  /** Where the path leads. Null while there is nothing there. */
  #target: { real: string; isFolder: boolean; identity: string } | null = null;
  #events: Events | null = null;
  #wantsEvents = false;
  #closingEvents: Promise<unknown> = Promise.resolve();
  #lastScan: Promise<void> = Promise.resolve();
  #lastScanAt = -Infinity;
  #nextScan: Promise<void> | null = null;

  private constructor(rootPath: string) {
    this.path = rootPath;
  }

  static acquire(rootPath: string, listener: RootListener): Root {
    const root = shared.get(rootPath) ?? new Root(rootPath);
    shared.set(rootPath, root);
    root.#listeners.add(listener);
    return root;
  }

  /** The last release ends the watch, and resolves once it holds no handle. */
  async release(listener: RootListener): Promise<void> {
    if (!this.#listeners.delete(listener) || this.#listeners.size > 0) return;
    shared.delete(this.path);
    this.#timers.forEach(clearInterval);
    this.#stopEvents();
    await Promise.all([this.#closingEvents, this.#lastScan]);
  }

  /** Where a file below this root must really be. If it is anywhere else, a link leads there. */
  realPathOf(file: string): string | null {
    return this.#target && path.join(this.#target.real, file.slice(this.path.length));
  }

  /** Resolves once `files` is at least as new as this call. Scans never overlap. */
  scan(): Promise<void> {
    this.#nextScan ??= this.#lastScan = this.#lastScan.then(() => {
      this.#nextScan = null;
      return this.#scanNow();
    });
    return this.#nextScan;
  }

  /** Resolves once `files` is recent. What it lacks is found later, as any change is. */
  recentScan(): Promise<void> {
    return performance.now() - this.#lastScanAt < FRESH_MS ? this.#lastScan : this.scan();
  }

  /** Setting up events takes far longer than a scan, so it waits until a reader has had its history. */
  wantEvents(): void {
    this.#wantsEvents = true;
    this.#startEvents();
  }

  async #scanNow(): Promise<void> {
    if (this.#listeners.size === 0) return;
    this.#lastScanAt = performance.now();
    // Those that remain are found again.
    this.problems.clear();
    this.#locate();
    if (this.#events?.problem) this.#complain(this.path, this.#events.problem);
    const unseen = new Set(this.files.keys());
    const unseenFolders = new Set(this.#folders.all());
    const look = (file: string): void => {
      unseen.delete(file);
      this.#look(file);
    };
    if (this.#target?.isFolder) {
      const note = (folder: string): void => {
        unseenFolders.delete(folder);
        this.#folders.note(folder);
      };
      await walk(this.path, { ...this.#visitor, file: look, folder: note });
    } else if (this.#target) {
      look(this.path);
    }
    for (const file of unseen) this.#look(file);
    for (const folder of unseenFolders) this.#folders.forget(folder);
    this.#startEvents();
  }

  /** Says whether the path leads somewhere else than it did. */
  #locate(): boolean {
    const before = this.#target?.identity;
    this.#target = null;
    try {
      const stats = statSync(this.path);
      if (stats.isDirectory() || stats.isFile()) {
        const real = realpathSync.native(this.path);
        this.#target = { real, isFolder: stats.isDirectory(), identity: `${real}:${stats.ino}` };
      } else {
        this.#complain(this.path, `Cannot follow ${this.path}: it is neither a file nor a folder`);
      }
    } catch (error) {
      if (!isMissing(error)) this.#complain(this.path, `Cannot read ${this.path}: ${reasonOf(error)}`);
    }
    if (this.#target?.identity === before) return false;
    this.#stopEvents();
    return true;
  }

  #startEvents(): void {
    if (!this.#wantsEvents || this.#events || !this.#target || this.#listeners.size === 0) return;
    const events: Events = {
      ready: false,
      problem: null,
      close: watchEvents(this.#target.real, {
        change: (below) => this.#look(path.join(this.path, below)),
        ready: () => {
          events.ready = true;
          void this.scan();
        },
        error: (error) => {
          events.problem = `Changes in ${this.path} may show up to ${RESCAN_MS / 1000} s late: ${reasonOf(error)}`;
          this.#complain(this.path, events.problem);
        },
      }),
    };
    this.#events = events;
  }

  #stopEvents(): void {
    this.#closingEvents = Promise.allSettled([this.#closingEvents, this.#events?.close()]);
    this.#events = null;
  }

  #poll(): void {
    if (this.#locate()) void this.scan();
    else if (this.#events && this.#target?.isFolder) {
      for (const folder of this.#events.ready ? this.#busyFolders() : this.#folders.all()) this.#folders.poll(folder);
    }
    for (const file of Array.from(this.#polled)) {
      if (Date.now() - (this.files.get(file)?.modifiedAt ?? 0) > POLLED_AGE_MS) this.#polled.delete(file);
      else this.#look(file);
    }
  }

  /** The root, and the folders on the way to the files that changed last. */
  #busyFolders(): Set<string> {
    const folders = new Set([this.path]);
    for (const file of this.#polled) {
      for (let at = path.dirname(file); at.length > this.path.length; at = path.dirname(at)) folders.add(at);
    }
    return folders;
  }

  /** Brings one path's entry up to date. */
  #look(file: string): void {
    const isRoot = file === this.path;
    let stats: Stats | undefined;
    try {
      stats = (isRoot ? statSync : lstatSync)(file, { throwIfNoEntry: false });
    } catch (error) {
      if (!isMissing(error)) return this.#complain(file, `Cannot read ${file}: ${reasonOf(error)}`);
    }
    if (stats?.isSymbolicLink()) this.#judgeLink(file);
    if (!stats?.isFile() || !(isRoot || isEventFile(file))) {
      if (this.files.delete(file)) this.#tell(file);
      return;
    }

    const { size, mtimeMs: modifiedAt } = stats;
    const stamp = `${stats.ino}:${size}:${modifiedAt}:${stats.ctimeMs}`;
    const known = this.files.get(file);
    if (known?.stamp === stamp) return;
    if (known) Object.assign(known, { size, modifiedAt, stamp });
    else this.files.set(file, { ...layoutOf(file), path: file, root: this, size, modifiedAt, stamp });

    if (Date.now() - modifiedAt <= POLLED_AGE_MS) {
      this.#polled.delete(file);
      this.#polled.add(file);
      if (this.#polled.size > POLLED_FILES) this.#polled.delete(this.#polled.values().next().value as string);
    }
    this.#tell(file);
  }

  /** No link is followed: what lies inside the root is found by its own path, and nothing outside may be read. */
  #judgeLink(link: string): void {
    try {
      const real = realpathSync.native(link);
      if (!this.#target || isWithin(this.#target.real, real) || isWithin(real, this.#target.real)) return;
      if (!isEventFile(link) && !statSync(real).isDirectory()) return;
      this.#complain(link, `${link} is a link out of the watched folder. Watch its target too, to have it read.`);
    } catch {
      // It leads nowhere, or in a circle.
    }
  }

  #complain(file: string, message: string): void {
    if (this.problems.has(file)) return;
    this.problems.set(file, message);
    this.#tell(file);
  }

  #tell(file: string): void {
    for (const listener of this.#listeners) listener(file);
  }
}
