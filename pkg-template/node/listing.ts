// The list of the sessions on disk, with the titles that their files give.
import { isCompressed } from "../model/load-names.js";
import { type Summary, isTranscript, sessionsIn } from "./classify.js";
import { type OpenFile, readContent, searchHead, withOpen } from "./reading.js";
import type { WatchedFile } from "./root.js";
import type { Catalog } from "./sessions.js";
import type { WatchedSession } from "./watch-api.js";

/** How far a transcript is searched for its first prompt. */
const HEAD_BYTES = 1024 * 1024;
/** Clients write a session's title again near the end of its transcript. */
const TAIL_BYTES = 64 * 1024;
const INDEX_BYTES = 16 * 1024 * 1024;

const cache = new WeakMap<WatchedFile, { stamp: string; summaries: Summary[] }>();

/** A fork's transcript can begin with records of the session that it came from. */
const ownAmong = (summaries: Summary[], { session }: WatchedFile): Summary | undefined =>
  summaries.find(({ id }) => id === session) ?? summaries[0];

async function summarize(file: WatchedFile, open: OpenFile): Promise<Summary[]> {
  const endOf = async (length: number): Promise<Summary[]> =>
    sessionsIn(file.path, await readContent(open, Math.max(0, open.size - length), length));
  if (file.role === "index") return endOf(INDEX_BYTES);

  let own: Summary | undefined;
  let needsTail = false;
  await searchHead(open, HEAD_BYTES, (head, whole) => {
    needsTail = !whole && !isCompressed(file.path);
    own = ownAmong(sessionsIn(file.path, head), file);
    return own?.opening ?? own?.title ?? undefined;
  });
  if (!own) return [];
  const latest = needsTail ? (await endOf(TAIL_BYTES)).find(({ id }) => id === own?.id) : undefined;
  return [{ ...own, title: latest?.title ?? own.title, cwd: own.cwd ?? latest?.cwd ?? null }];
}

/** Of an index, every session that it names. Of any other file, its own. */
async function summariesOf(file: WatchedFile): Promise<Summary[]> {
  const { stamp } = file;
  const known = cache.get(file);
  if (known?.stamp === stamp) return known.summaries;
  const summaries = await withOpen(file, (open) => summarize(file, open)).catch(() => []);
  cache.set(file, { stamp, summaries });
  return summaries;
}

/** The session under which a file is listed. For a log that no client's layout explains, the first that it names. */
export async function listedSessionOf(file: WatchedFile, catalog: Catalog): Promise<string | null> {
  const first = file.role === "plain" ? (await summariesOf(file))[0]?.id : undefined;
  return first ?? catalog.sessionOf(file);
}

/** Newest first. A session that has no transcript is not listed. */
export async function listSessions(
  files: readonly WatchedFile[],
  catalog: Catalog,
  isOmitted: (file: WatchedFile) => boolean,
): Promise<WatchedSession[]> {
  const sessions = new Map<string, WatchedSession>();
  for (const file of files) {
    const id = file.role === "state" ? null : await listedSessionOf(file, catalog);
    if (id === null) continue;
    const unknown = { project: null, title: null, cwd: null, producer: null };
    const session = sessions.get(id) ?? { id, ...unknown, modifiedAt: 0, bytes: 0, files: 0, omittedFiles: 0 };
    sessions.set(id, session);

    const isMain = file.role === "main" || file.id === id;
    const [own] = isMain || file.role === "plain" ? await summariesOf(file) : [];
    const told = {
      project: file.project,
      title: own?.title ?? own?.opening ?? null,
      cwd: own?.cwd ?? null,
      producer: own?.producer ?? file.producer,
    };
    for (const key of ["project", "title", "cwd", "producer"] as const) {
      session[key] = isMain ? (told[key] ?? session[key]) : (session[key] ?? told[key]);
    }
    session.modifiedAt = Math.max(session.modifiedAt, Math.round(file.modifiedAt));
    session.bytes += file.size;
    if (isTranscript(file)) session.files += 1;
    if (isOmitted(file)) session.omittedFiles += 1;
  }

  // Where the main transcript is missing or empty, a subagent still knows the working folder.
  for (const file of files) {
    const session = file.role === "agent" ? sessions.get(file.session ?? "") : undefined;
    if (session?.cwd === null) session.cwd = (await summariesOf(file))[0]?.cwd ?? null;
  }
  for (const index of files.filter(({ role }) => role === "index")) {
    for (const { id, title } of await summariesOf(index)) {
      const session = sessions.get(id);
      if (session) session.title = title ?? session.title;
    }
  }
  return [...sessions.values()].filter((each) => each.files > 0).toSorted((a, b) => b.modifiedAt - a.modifiedAt);
}
