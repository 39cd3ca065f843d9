// One reader's watch: history first, then live chunks.
import path from "node:path";
import type { RecordPlace } from "../model/api.js";
import { type Chunk, type SourcePosition, TAG } from "../model/chunk.js";
import { SwarmError } from "../model/errors.js";
import { isCompressed } from "../model/load-names.js";
import { admits, likelySources } from "./admission.js";
import { type Limits, type ReplayRequest, planReplay } from "./backfill.js";
import { defaultPaths } from "./default-paths.js";
import { listSessions, listedSessionOf } from "./listing.js";
import { Mount } from "./mount.js";
import { nameRoots, outermost, withoutCompression } from "./names.js";
import { POLL_MS } from "./polling.js";
import { Processes } from "./processes.js";
import { readContent, withOpen } from "./reading.js";
import type { WatchedFile } from "./root.js";
import { Catalog, ownerOf } from "./sessions.js";
import { checkOptions, checkPaths, isReadable } from "./watch-options.js";
import type { Watch, WatchOptions, WatchedSession } from "./watch-api.js";

const DEFAULT_BACKFILL_FILES = 200;

type Chunks = AsyncGenerator<Chunk, void>;

export class FolderWatch implements Watch {
  readonly #options: WatchOptions;
  readonly #limits: Limits;
  /** The positions that no cursor has taken up yet, by source. */
  readonly #resume: Map<string, SourcePosition>;
  readonly #processes = new Processes();
  #mounts: Mount[] = [];
  /** Replays that wait for the reader. They go before live changes. */
  readonly #replays: (() => Chunks)[] = [];
  readonly #chunks = this.#run();
  #backfills = 0;
  #wake: (() => void) | undefined;
  #taken = false;
  #closed = false;
  #polledAt = 0;

  constructor(paths: string | readonly string[], options: WatchOptions) {
    this.#options = checkOptions(options);
    this.#limits = { files: options.backfillFiles ?? DEFAULT_BACKFILL_FILES, bytes: options.backfillBytes ?? Infinity };
    this.#resume = new Map(options.resume?.map((position) => [position.source, position]));
    for (const position of this.#resume.values()) this.#processes.noteResumed(position);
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
    for (const mount of before) if (!this.#mounts.includes(mount)) mount.close();
    const added = this.#mounts.filter((mount) => !before.includes(mount));
    if (added.length > 0 || before.length === 0) this.#queue(() => this.#replayMounts(added));
  };

  sessions = async (): Promise<WatchedSession[]> => {
    await this.#ready();
    const isOmitted = (file: WatchedFile): boolean => this.#mountOf(file)?.isOmitted(file) ?? false;
    return listSessions(await this.#inScope(this.#files()), this.#catalog(), isOmitted);
  };

  open = (sessionId: string): Promise<boolean> => this.openAll([sessionId]);

  /** As `open`, with one pass over the files and one replay. False if none of them is known. */
  openAll = async (sessionIds: readonly string[]): Promise<boolean> => {
    await this.#ready();
    const wanted = new Set<string | null>(sessionIds);
    const catalog = this.#catalog();
    const required: WatchedFile[] = [];
    for (const file of await this.#inScope(this.#files())) {
      if (wanted.has(await listedSessionOf(file, catalog))) required.push(file);
    }
    if (required.length > 0) this.#queue(() => this.#replay({ required, offered: [] }));
    return required.length > 0;
  };

  read = async (place: RecordPlace): Promise<Uint8Array | null> => {
    if (!isReadable(place)) return null;
    await this.#ready();
    const [file] = await this.#inScope(this.#mounts.flatMap((mount) => mount.fileOf(place.source) ?? []));
    if (!file) return null;
    const bytes = await withOpen(file, async (open) =>
      (await admits(file, open)) ? readContent(open, place.offset, place.length) : null,
    ).catch(() => null);
    return bytes?.length === place.length ? bytes : null;
  };

  close = async (): Promise<void> => {
    this.#closed = true;
    this.#options.signal?.removeEventListener("abort", this.close);
    for (const mount of this.#mounts.splice(0)) mount.close();
    this.#wake?.();
    // This closes the file that a paused reader has open.
    await this.#chunks.return();
  };

  /** Whether any file is in its scope. */
  async hasFiles(): Promise<boolean> {
    await this.#ready();
    return (await this.#inScope(this.#files())).length > 0;
  }

  /** What is wrong with the watched paths themselves. */
  async problems(): Promise<string[]> {
    await this.#ready();
    return this.#mounts.flatMap(({ root }) => root.problems.get(root.path) ?? []);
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

  async #inScope(files: WatchedFile[]): Promise<WatchedFile[]> {
    const { session } = this.#options;
    return likelySources(
      session === undefined ? files : await this.#catalog().filesOf(session, files),
      this.#isResumed,
    );
  }

  async *#run(): Chunks {
    while (!this.#closed) {
      const replay = this.#replays.shift();
      if (replay) {
        yield* replay();
        continue;
      }
      const busy = this.#mounts.filter(({ changed }) => changed.size > 0);
      if (busy.length === 0) await this.#sleep();
      for (const mount of busy) yield* this.#takeChange(mount, mount.changed.values().next().value);
      if (!this.#closed && performance.now() - this.#polledAt >= POLL_MS / 2) yield* this.#poll();
    }
  }

  async #sleep(): Promise<void> {
    const needsPoll = !this.#processes.isEmpty || this.#mounts.some(({ renamed }) => renamed.size > 0);
    const timer = needsPoll ? setTimeout(() => this.#wake?.(), POLL_MS) : undefined;
    await new Promise<void>((resolve) => (this.#wake = resolve));
    clearTimeout(timer);
  }

  /** Checks what raises no event: the end of a process, and a write to a file that was renamed. */
  *#poll(): Generator<Chunk> {
    this.#polledAt = performance.now();
    for (const { renamed, changed } of this.#mounts) for (const file of renamed) changed.add(file);
    yield* this.#processes.changes(true);
  }

  async *#replayMounts(mounts: Mount[]): Chunks {
    await this.#ready();
    const offered = await this.#inScope(mounts.flatMap((mount) => mount.files()));
    const isRequired = (file: WatchedFile): boolean => file.path === file.root.path || this.#isResumed(file);
    yield* this.#replay({ required: offered.filter(isRequired), offered });
  }

  #positionOf(file: WatchedFile): SourcePosition | undefined {
    return this.#resume.get(this.#mountOf(file)?.sourceOf(file.path) ?? "");
  }

  #isResumed = (file: WatchedFile): boolean => this.#resume.size > 0 && this.#positionOf(file) !== undefined;

  /** Whether it has history that has not been sent. */
  #isUnread = (file: WatchedFile): boolean => {
    const mount = this.#mountOf(file);
    return mount !== undefined && mount.wasThere(file) && !mount.cursorOf(file.path);
  };

  /** Sends the history of some files and their companions, but for those that are followed already. */
  async *#replay(request: ReplayRequest): Chunks {
    const pool = await this.#inScope(this.#files());
    const planned = await planReplay(request, pool, this.#limits, this.#catalog(), this.#isUnread);
    const steps = planned.flatMap((file) => {
      const mount = this.#mountOf(file);
      const cursor = mount?.follow(file.path, this.#positionOf(file));
      if (mount) this.#resume.delete(mount.sourceOf(file.path));
      return mount && cursor ? { file, mount, cursor } : [];
    });
    const omittedFiles = pool.filter((file) => this.#mountOf(file)?.isOmitted(file)).length;
    const marker = { ...TAG, kind: "backfill", id: (this.#backfills += 1), omittedFiles } as const;
    for (const file of planned) await this.#noteProcess(file);

    if (this.#closed) return;
    yield { ...marker, status: "started" };
    yield* this.#processes.changes(false);
    const waiting = new Set(planned);
    for (const { file, mount, cursor } of steps) {
      waiting.delete(file);
      if (!this.#mounts.includes(mount)) continue;
      const historyEnd = mount.historyEnd(file);
      yield* cursor.advance(file, historyEnd);
      if (file.size !== historyEnd) mount.changed.add(file.path);
      yield* this.#takeChangesMeanwhile(waiting);
    }
    if (!this.#closed) yield { ...marker, status: "done" };
  }

  /** Keeps a long replay from holding up live work. Changes that need history of their own wait for its end. */
  async *#takeChangesMeanwhile(waiting: ReadonlySet<WatchedFile>): Chunks {
    for (const mount of this.#mounts) {
      for (const changed of Array.from(mount.changed)) {
        const file = mount.root.files.get(changed);
        if (!file || file.role === "state" || waiting.has(file)) continue;
        if (!this.#isUnread(file) && !mount.isLateHistory(file)) yield* this.#takeChange(mount, changed);
      }
    }
  }

  async *#takeChange(mount: Mount, changed: string | undefined): Chunks {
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
      if (cursor && !mount.root.files.has(withoutCompression(changed))) yield* cursor.leave();
    } else if (file.role === "state") {
      if ((await this.#inScope([file])).length > 0) yield* this.#takeState(mount, file);
    } else if (cursor) {
      if (!isCompressed(changed) || cursor.failed) yield* cursor.advance(file);
    } else if ((await this.#inScope([file])).length > 0) {
      yield* this.#takeUp(mount, file);
    }
    if (cursor?.isRenamed) mount.renamed.add(changed);
    else mount.renamed.delete(changed);
  }

  /** A client has said what it does. It may have opened an old session, to which it has written nothing yet. */
  async *#takeState(mount: Mount, file: WatchedFile): Chunks {
    const cursor = mount.follow(file.path);
    const session = await this.#noteProcess(file);
    const siblings = session === null ? [] : this.#files().filter((each) => each.session === session);
    const unread = siblings.filter((each) => each.id === session && this.#isUnread(each));
    if (unread.length > 0) yield* this.#replay({ required: unread, offered: siblings });
    yield* cursor.advance(file);
    yield* this.#processes.changes(true);
  }

  /** Gives the session of a state file, and null for any other. */
  async #noteProcess(file: WatchedFile): Promise<string | null> {
    const { session = null, process: client } = (file.role === "state" && (await ownerOf(file))) || {};
    if (session !== null && client) this.#processes.note(session, client, file.modifiedAt);
    return session;
  }

  /** Starts on a file that has not been followed so far. */
  async *#takeUp(mount: Mount, file: WatchedFile): Chunks {
    if (mount.isLateHistory(file)) {
      // A whole folder may have been moved in, and the limits hold for it too.
      await mount.root.settled();
      const late = mount.files().filter((each) => mount.isLateHistory(each));
      for (const each of late) {
        mount.markAsHistory(each);
        mount.changed.delete(each.path);
      }
      const required = late.filter((each) => each.path === mount.root.path);
      if (late.length > 0) yield* this.#replay({ required, offered: await this.#inScope(late) });
    } else if (!mount.wasThere(file)) {
      yield* mount.follow(file.path).advance(file);
    } else if (!isCompressed(file.path)) {
      // A session that was left out has come back to life.
      const session = await this.#catalog().sessionOf(file);
      const siblings = session === null ? [] : this.#files().filter((each) => each.session === session);
      const unplaced = this.#files().filter((each) => each.session === null && each.producer === file.producer);
      yield* this.#replay({ required: [file], offered: await this.#inScope(siblings) });
      mount.changed.add(file.path);
      if (session !== null) void this.#findRestOf(session, unplaced.filter(this.#isUnread));
    }
  }

  /** Replays the files that only their records tie to a session. Live changes do not wait for this search. */
  async #findRestOf(session: string, unplaced: WatchedFile[]): Promise<void> {
    const catalog = this.#catalog();
    const offered: WatchedFile[] = [];
    for (const file of unplaced) {
      if (this.#closed) return;
      if ((await catalog.sessionOf(file)) === session) offered.push(file);
    }
    if (offered.length > 0) this.#queue(() => this.#replay({ required: [], offered }));
  }
}

/**
 * Follows files and folders, which need not exist yet. With no paths, it follows the folders of the user's
 * clients. It keeps the process alive until it is closed.
 */
export function watch(paths: string | readonly string[] = defaultPaths(), options: WatchOptions = {}): Watch {
  return new FolderWatch(paths, options);
}
