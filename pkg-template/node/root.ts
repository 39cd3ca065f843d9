// One watched path, and what is known of the files below it. Every watch of that path shares it.
// Events and polls only say where to look. The file system says what changed.
import { type Stats, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { isEventFile, isPassedFolder } from "../model/load-names.js";
import { type Layout, layoutOf } from "./classify.js";
import { isMissing, reasonOf } from "./errors.js";
import { Events } from "./events.js";
import { isWithin } from "./names.js";
import { POLL_MS, Polling } from "./polling.js";

/** The coarsest step in which file systems keep times. */
export const CLOCK_STEP_MS = 2000;
/** The calls block, since each takes less time than a trip through the thread pool. Other work gets a turn this often. */
const SLICE_MS = 10;

export interface WatchedFile extends Layout {
  readonly path: string;
  readonly root: Root;
  size: number;
  modifiedAt: number;
  stamp: string;
}

/** Differs whenever the content or the permissions may. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => [ino, size, mtimeMs, ctimeMs].join();

/** Gets each path whose entry in `files` or `problems` came, changed or went. */
export type RootListener = (file: string) => void;

interface Folder {
  inode: number;
  /** Null while the listing may lack a change that the folder's times would not show. */
  stamp: string | null;
  /** The paths in it that were listed, or have been found since. */
  entries: Set<string>;
}

const shared = new Map<string, Root>();
/** One for all roots, so that an idle process wakes seldom. */
let pollTimer: NodeJS.Timeout | undefined;

export class Root {
  readonly path: string;
  readonly files = new Map<string, WatchedFile>();
  /** Why a folder or a link is not followed. */
  readonly problems = new Map<string, string>();

  readonly #listeners = new Set<RootListener>();
  readonly #folders = new Map<string, Folder>();
  /** The paths to look at. */
  readonly #pending = new Set<string>();
  readonly #events: Events;
  readonly #polling: Polling;
  #looking: Promise<void> | null = null;
  /** Where the path leads. Null while there is nothing there. */
  #target: { real: string; inode: number } | null = null;

  private constructor(rootPath: string) {
    this.path = rootPath;
    this.#polling = new Polling(rootPath, this.#folders, this.files);
    this.#events = new Events(rootPath, (changed) => {
      // Two writes within one step of the clock can leave the same stamp.
      const known = this.files.get(changed);
      if (known) known.stamp = "";
      this.#queue(changed);
    });
  }

  static acquire(rootPath: string, listener: RootListener): Root {
    const root = shared.get(rootPath) ?? new Root(rootPath);
    shared.set(rootPath, root);
    pollTimer ??= setInterval(() => shared.forEach((each) => each.#poll()), POLL_MS);
    root.#listeners.add(listener);
    root.#poll();
    return root;
  }

  /** The last release gives back every handle. */
  release(listener: RootListener): void {
    if (!this.#listeners.delete(listener) || this.#listeners.size > 0) return;
    shared.delete(this.path);
    this.#pending.clear();
    this.#events.close();
    if (shared.size > 0) return;
    clearInterval(pollTimer);
    pollTimer = undefined;
  }

  /** Where a file below this root must really be. If it is anywhere else, a link leads there. */
  realPathOf(file: string): string | null {
    return this.#target && path.join(this.#target.real, file.slice(this.path.length));
  }

  /** Resolves once `files` has every change that is known of, with all that lies in new folders. */
  async settled(): Promise<void> {
    await this.#looking;
  }

  #poll(): void {
    for (const due of this.#polling.due(this.#events.failure === null)) this.#queue(due);
  }

  #queue(changed: string): void {
    this.#pending.add(changed);
    this.#looking ??= this.#lookAtPending();
  }

  async #lookAtPending(): Promise<void> {
    while (this.#pending.size > 0) {
      await setImmediate();
      const end = performance.now() + SLICE_MS;
      for (const each of this.#pending) {
        this.#pending.delete(each);
        this.#look(each);
        if (performance.now() > end) break;
      }
    }
    this.#looking = null;
  }

  /** Brings one path's entry up to date. */
  #look(at: string): void {
    if (at !== this.path) {
      if (isPassedFolder(path.basename(at))) return;
      const parent = path.dirname(at);
      if (!this.#folders.has(parent)) return this.#queue(parent);
    }
    let problem: string | undefined;
    try {
      problem = at === this.path ? this.#lookAtRoot() : this.#lookBelow(at);
    } catch (error) {
      if (!isMissing(error)) problem = `Cannot read ${at}: ${reasonOf(error)}`;
      else this.#drop(at);
    }
    if (problem === this.problems.get(at)) return;
    if (problem === undefined) this.problems.delete(at);
    else this.problems.set(at, problem);
    this.#tell(at);
  }

  /** Gives the problem with it, if there is one. */
  #lookAtRoot(): string | undefined {
    const before = this.#target;
    this.#target = null;
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (!stats?.isDirectory() && !stats?.isFile()) {
      this.#drop(this.path);
      return stats && `Cannot follow ${this.path}: it is neither a file nor a folder`;
    }
    const real = realpathSync.native(this.path);
    this.#target = { real, inode: stats.ino };
    if (stats.isDirectory()) {
      this.#updateFolder(this.path, stats);
    } else {
      this.#updateFile(this.path, stats);
      if (real !== before?.real || stats.ino !== before.inode) this.#events.watchRootFile(real);
    }
    const { failure } = this.#events;
    return failure === null ? undefined : `${this.path} is polled, so changes may show a few seconds late: ${failure}`;
  }

  /** Gives the problem with it, if there is one. */
  #lookBelow(at: string): string | undefined {
    const stats = lstatSync(at, { throwIfNoEntry: false });
    const { entries } = this.#folders.get(path.dirname(at)) as Folder;
    if (stats && (!stats.isFile() || isEventFile(at))) entries.add(at);
    else entries.delete(at);
    if (stats?.isDirectory()) this.#updateFolder(at, stats);
    else if (stats?.isFile() && isEventFile(at)) this.#updateFile(at, stats);
    else this.#drop(at);
    if (!stats?.isSymbolicLink() || !this.#leadsOut(at)) return undefined;
    return `${at} is a link out of the watched folder. Watch its target too, to have it read.`;
  }

  #updateFile(file: string, stats: Stats): void {
    const known = this.files.get(file);
    const stamp = stampOf(stats);
    if (known?.stamp === stamp) return;
    const { size, mtimeMs: modifiedAt } = stats;
    if (known) {
      Object.assign(known, { size, modifiedAt, stamp });
    } else {
      this.#drop(file);
      const { role, producer, id, session, project, partner } = layoutOf(file);
      this.files.set(file, {
        path: file,
        root: this,
        size,
        modifiedAt,
        stamp,
        role,
        producer,
        id,
        session,
        project,
        partner,
      });
    }
    this.#polling.noteChange(file, modifiedAt);
    this.#tell(file);
  }

  #updateFolder(folder: string, stats: Stats): void {
    const known = this.#folders.get(folder);
    const stamp = stampOf(stats);
    if (known?.stamp === stamp) return;
    if (!known) this.#drop(folder);
    // A folder above it has become a link.
    if (realpathSync.native(folder) !== this.realPathOf(folder)) return this.#queue(path.dirname(folder));

    this.#events.watchFolder(folder);
    const entries = new Set(
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => !entry.isFile() || isEventFile(entry.name))
        .map(({ name }) => path.join(folder, name)),
    );
    const isFresh = Math.abs(Date.now() - stats.mtimeMs) < CLOCK_STEP_MS;
    this.#folders.set(folder, { inode: stats.ino, stamp: isFresh ? null : stamp, entries });
    for (const entry of known?.entries ?? []) if (!entries.has(entry)) this.#queue(entry);
    for (const entry of entries) if (known?.inode !== stats.ino || !known.entries.has(entry)) this.#queue(entry);
  }

  #drop(at: string): void {
    if (this.files.delete(at)) this.#tell(at);
    const folder = this.#folders.get(at);
    if (!folder) return;
    this.#folders.delete(at);
    this.#events.forget(at);
    for (const entry of folder.entries) {
      this.problems.delete(entry);
      this.#drop(entry);
    }
  }

  /** No link is followed: what lies inside the root is found by its own path, and nothing outside may be read. */
  #leadsOut(link: string): boolean {
    try {
      const real = realpathSync.native(link);
      if (!this.#target || isWithin(this.#target.real, real) || isWithin(real, this.#target.real)) return false;
      return isEventFile(link) || statSync(real).isDirectory();
    } catch {
      // It leads nowhere, or in a circle.
      return false;
    }
  }

  #tell(file: string): void {
    for (const listener of this.#listeners) listener(file);
  }
}
