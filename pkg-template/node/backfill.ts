// Which files are replayed as history, and in which order.
import { isCompressed } from "../model/load-names.js";
import { isTranscript } from "./classify.js";
import { judge } from "./liveness.js";
import type { WatchedFile } from "./root.js";
import { type Catalog, ownerOf, partnerOf } from "./sessions.js";

/** What a compressed file counts for in the budget, as a multiple of its size. Its real size is not known unread. */
const EXPANSION = 10;

export interface Limits {
  files: number;
  bytes: number;
}

export interface ReplayRequest {
  /** These are replayed whatever the limits. */
  required: readonly WatchedFile[];
  /** The newest of these are replayed. */
  offered: readonly WatchedFile[];
}

const newestFirst = (a: WatchedFile, b: WatchedFile): number =>
  b.modifiedAt - a.modifiedAt || (a.path < b.path ? -1 : 1);

const isAgentFile = ({ role }: WatchedFile): boolean => role === "agent" || role === "sidecar";

/**
 * The newest `limit` agents, and all journals and indexes. Sessions without subagents come too, up to `limit` of them, as
 * far back as the agents reach; so do `limit` plain files.
 */
function newest(files: readonly WatchedFile[], limit: number): WatchedFile[] {
  // A sidecar stands for its agent only while it is alone: it can be written before the transcript.
  const sorted = files.filter((file) => file.role !== "sidecar" || !partnerOf(file)).toSorted(newestFirst);
  const agents = sorted.filter(isAgentFile);
  const firstLeftOut = agents[limit]?.modifiedAt ?? -Infinity;
  return [
    ...agents.slice(0, limit),
    ...sorted.filter(({ role, modifiedAt }) => role === "main" && modifiedAt > firstLeftOut).slice(0, limit),
    ...sorted.filter(({ role }) => role === "plain").slice(0, limit),
    ...sorted.filter(({ role }) => role === "journal" || role === "index"),
  ].toSorted(newestFirst);
}

/** The order in which a session's files are sent, ahead of its agents. */
const SESSION_ROLES = ["main", "plain", "agent", "journal", "state"];

/** Gives the function that adds to a file its main transcript, its session's journals and state files, and its sidecar. */
async function companionsAmong(
  pool: readonly WatchedFile[],
  catalog: Catalog,
): Promise<(file: WatchedFile) => Promise<WatchedFile[]>> {
  const bySession = new Map<string | null, WatchedFile[]>();
  for (const file of pool) {
    if (isAgentFile(file) && file.id === null) continue;
    const session = file.id ?? file.session ?? (await catalog.sessionOf(file));
    if (session !== null) bySession.set(session, [...(bySession.get(session) ?? []), file]);
  }
  return async (file) => {
    if (file.role === "journal" || file.role === "index") return [file];
    const ofSession = (bySession.get(await catalog.sessionOf(file)) ?? []).toSorted(
      (a, b) => SESSION_ROLES.indexOf(a.role) - SESSION_ROLES.indexOf(b.role),
    );
    const pair = file.role === "sidecar" ? [file, partnerOf(file)] : [partnerOf(file), file];
    return [...new Set([...ofSession, ...pair.filter((each) => each !== undefined)])];
  };
}

/** The state files of the clients that run, and the newest agents of their sessions. */
async function atWork(files: readonly WatchedFile[], limit: number): Promise<WatchedFile[]> {
  const states: WatchedFile[] = [];
  const sessions = new Set<string | null>();
  for (const file of files.filter(({ role }) => role === "state").toSorted(newestFirst)) {
    const owner = await ownerOf(file);
    if (!owner?.process || !judge(owner.process, file.modifiedAt)) continue;
    states.push(file);
    sessions.add(owner.session);
  }
  const agents = files.filter((file) => isAgentFile(file) && sessions.has(file.session));
  return [...states, ...newest(agents, limit)];
}

/**
 * The files to replay, out of `pool`: those of sessions at work, then the required ones, then the newest that fit.
 * `isUnread` says which of them would be sent, and so count for the budget.
 */
export async function planReplay(
  { required, offered }: ReplayRequest,
  pool: readonly WatchedFile[],
  limits: Limits,
  catalog: Catalog,
  isUnread: (file: WatchedFile) => boolean,
): Promise<WatchedFile[]> {
  const withCompanions = await companionsAmong(pool, catalog);
  const planned = new Set<WatchedFile>();
  let room = limits.bytes;
  const add = async (file: WatchedFile, mustFit: boolean): Promise<void> => {
    const group = (await withCompanions(file)).filter((each) => isUnread(each) && !planned.has(each));
    const bytes = group.reduce((sum, { path, size }) => sum + size * (isCompressed(path) ? EXPANSION : 1), 0);
    if (mustFit && bytes > room) return;
    room -= bytes;
    for (const each of group) planned.add(each);
  };

  const first = [...(await atWork(offered, limits.files)), ...required.toSorted(newestFirst)];
  for (const file of first) await add(file, false);

  // Under a budget a journal comes with its session, and not on its own, which would show a session with nothing in it.
  const withTranscript = new Set(limits.bytes === Infinity ? [] : pool.filter(isTranscript).map((it) => it.session));
  for (const file of newest(offered, limits.files)) {
    if (file.role !== "journal" || !withTranscript.has(file.session)) await add(file, true);
  }
  return [...planned];
}
