// One reader's watch: history first, then live chunks.
import path from "node:path";
import type { RecordPlace } from "../model/api.js";
import { type Chunk, TAG } from "../model/chunk.js";
import { SwarmError } from "../model/errors.js";
import { isCompressed } from "../model/load-names.js";
import { newest, withCompanions } from "./backfill.js";
import { defaultPaths } from "./default-paths.js";
import { Mount } from "./mount.js";
import { nameRoots, outermost, withoutCompression } from "./names.js";
import { readContent } from "./reading.js";
import type { WatchedFile } from "./root.js";
import { Catalog } from "./sessions.js";
import { checkOptions, checkPaths, isReadable } from "./watch-options.js";
import type { Watch, WatchOptions, WatchedSession } from "./watch-api.js";

const DEFAULT_BACKFILL_FILES = 200;

type Chunks = AsyncGenerator<Chunk, void>;

class FolderWatch implements Watch {
  readonly #options: WatchOptions;
  readonly #limit: number;
  #mounts: Mount[] = [];
  /** Replays that wait for the reader. They go before live changes. */
  readonly #replays: (() => Chunks)[] = [];
  readonly #chunks = this.#run();
  #backfills = 0;
  #wake: (() => void) | undefined;
  #taken = false;
  #closed = false;
  #released: Promise<unknown> = Promise.resolve();

  constructor(paths: string | readonly string[], options: WatchOptions) {
    this.#options = checkOptions(options);
    this.#limit = options.backfillFiles ?? DEFAULT_BACKFILL_FILES;
    this.setPaths(paths);
    if (options.signal?.aborted) void this.close();
    else options.signal?.addEventListener("abort", this.close);
  }

  [Symbol.asyncIterator](): AsyncIterator<Chunk, void> {
    if (this.#taken) throw new SwarmError("invalid-argument", "A watch has one reader. Call watch again for another.");
    this.#taken = true;
    return {
      next: () => this.#chunks.next(),
      return: async () => ({ done: true, value: await this.close() }),
    };
  }

  setPaths = (paths: string | readonly string[]): void => {
    const roots = outermost(checkPaths(paths).map((each) => path.resolve(each)));
    if (this.#closed) return;
    const names = nameRoots(roots);
    const before = this.#mounts;
    this.#mounts = roots.map(
      (root, index) =>
        before.find((mount) => mount.root.path === root && mount.name === names[index]) ??
        new Mount(root, names[index] as string, () => this.#wake?.()),
    );
    // Only now, so that a root that stays under another name is never without a holder.
    this.#release(before.filter((mount) => !this.#mounts.includes(mount)));
    const added = this.#mounts.filter((mount) => !before.includes(mount));
    if (added.length > 0 || before.length === 0) this.#queue(() => this.#replayMounts(added));
  };

  sessions = async (): Promise<WatchedSession[]> => {
    await this.#ready();
    const { session } = this.#options;
    const all = await this.#catalog().sessions((file) => this.#mountOf(file)?.isOmitted(file) ?? false);
    return all.filter(({ id }) => session === undefined || id === session);
  };

  open = async (sessionId: string): Promise<boolean> => {
    await this.#ready();
    const files = await this.#inScope(await this.#catalog().filesOf(sessionId));
    if (files.length > 0) this.#queue(() => this.#replay(files));
    return files.length > 0;
  };

  read = async (place: RecordPlace): Promise<Uint8Array | null> => {
    if (!isReadable(place)) return null;
    await this.#ready();
    const [file] = await this.#inScope(this.#mounts.flatMap((mount) => mount.fileOf(place.source) ?? []));
    const bytes = file && (await readContent(file, place.offset, place.length).catch(() => null));
    return bytes?.length === place.length ? bytes : null;
  };

  close = async (): Promise<void> => {
    this.#closed = true;
    this.#options.signal?.removeEventListener("abort", this.close);
    this.#release(this.#mounts.splice(0));
    this.#wake?.();
    // This closes the file that a paused reader has open.
    await Promise.all([this.#chunks.return(), this.#released]);
  };

  #release(mounts: Mount[]): void {
    this.#released = Promise.all([this.#released, ...mounts.map((mount) => mount.close())]);
  }

  #queue(replay: () => Chunks): void {
    this.#replays.push(replay);
    this.#wake?.();
  }

  #ready(): Promise<unknown> {
    return Promise.all(this.#mounts.map(({ ready }) => ready));
  }

  #files(): WatchedFile[] {
    return this.#mounts.flatMap((mount) => mount.files());
  }

  #catalog(): Catalog {
    return new Catalog(() => this.#files());
  }

  /** Undefined once the watch has been pointed elsewhere. */
  #mountOf(file: WatchedFile): Mount | undefined {
    return this.#mounts.find(({ root }) => root === file.root);
  }

  #inScope(files: WatchedFile[]): Promise<WatchedFile[]> | WatchedFile[] {
    const { session } = this.#options;
    return session === undefined ? files : this.#catalog().filesOf(session, files);
  }

  async *#run(): Chunks {
    while (!this.#closed) {
      const replay = this.#replays.shift();
      if (replay) {
        yield* replay();
        continue;
      }
      for (const { root } of this.#mounts) root.wantEvents();
      const busy = this.#mounts.filter(({ changed }) => changed.size > 0);
      if (busy.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
      else for (const mount of busy) yield* this.#takeChange(mount);
    }
  }

  async *#replayMounts(mounts: Mount[]): Chunks {
    await this.#ready();
    const files = await this.#inScope(mounts.flatMap((mount) => mount.files()));
    yield* this.#replay(newest(files, this.#limit));
  }

  /** Sends the history of these files and their companions, but for those that are followed already. */
  async *#replay(chosen: WatchedFile[]): Chunks {
    const pool = await this.#inScope(this.#files());
    const steps = (await withCompanions(chosen, pool, this.#catalog())).flatMap((file) => {
      const mount = this.#mountOf(file);
      if (!mount || !mount.wasThere(file) || mount.cursorOf(file.path)) return [];
      return { file, mount, cursor: mount.follow(file.path) };
    });
    const omittedFiles = pool.filter((file) => this.#mountOf(file)?.isOmitted(file)).length;
    const marker = { ...TAG, kind: "backfill", id: (this.#backfills += 1), omittedFiles } as const;

    if (this.#closed) return;
    yield { ...marker, status: "started" };
    for (const { file, mount, cursor } of steps) {
      if (!this.#mounts.includes(mount)) continue;
      const historyEnd = mount.historyEnd(file);
      yield* cursor.advance(file, historyEnd);
      if (file.size !== historyEnd) mount.changed.add(file.path);
    }
    if (!this.#closed) yield { ...marker, status: "done" };
  }

  async *#takeChange(mount: Mount): Chunks {
    const [changed] = mount.changed;
    if (changed === undefined || !this.#mounts.includes(mount)) return;
    mount.changed.delete(changed);

    const { session } = this.#options;
    const message = mount.takeProblem(changed);
    if (message !== undefined && (session === undefined || changed === mount.root.path || changed.includes(session))) {
      yield { ...TAG, kind: "unreadable", source: mount.sourceOf(changed), message };
    }

    const file = mount.root.files.get(changed);
    const cursor = mount.cursorOf(changed);
    if (!file) {
      if (cursor && !mount.root.files.has(withoutCompression(changed))) yield* cursor.end();
    } else if (cursor) {
      if (!isCompressed(changed) || cursor.failed) yield* cursor.advance(file);
    } else if ((await this.#inScope([file])).length > 0) {
      yield* this.#takeUp(mount, file);
    }
  }

  /** Starts on a file that has not been followed so far. */
  async *#takeUp(mount: Mount, file: WatchedFile): Chunks {
    if (mount.isLateHistory(file)) {
      // A whole folder may have been moved in, and the limit holds for it too.
      await mount.root.scan();
      const late = mount.files().filter((each) => mount.isLateHistory(each));
      for (const each of late) {
        mount.markAsHistory(each);
        mount.changed.delete(each.path);
      }
      if (late.length > 0) yield* this.#replay(newest(await this.#inScope(late), this.#limit));
    } else if (!mount.wasThere(file)) {
      yield* mount.follow(file.path).advance(file);
    } else if (!isCompressed(file.path)) {
      // A session that was left out has come back to life.
      const catalog = this.#catalog();
      const session = await catalog.sessionOf(file);
      const siblings = session === null ? [] : await catalog.filesOf(session);
      yield* this.#replay([file, ...newest(siblings, this.#limit)]);
      mount.changed.add(file.path);
    }
  }
}

/**
 * Follows files and folders, which need not exist yet. With no paths, it follows the user's Claude Code and Codex
 * folders. It keeps the process alive until it is closed.
 */
export function watch(paths: string | readonly string[] = defaultPaths(), options: WatchOptions = {}): Watch {
  return new FolderWatch(paths, options);
}
