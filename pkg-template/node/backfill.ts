// Which files are replayed as history.
import { agentKey } from "./layout.js";
import type { WatchedFile } from "./root.js";
import type { Catalog } from "./sessions.js";

const newestFirst = (a: WatchedFile, b: WatchedFile): number =>
  b.modifiedAt - a.modifiedAt || (a.path < b.path ? -1 : 1);

const isAgentFile = ({ role }: WatchedFile): boolean => role === "agent" || role === "sidecar";

/**
 * The newest `limit` agents, all journals, and any file that was named itself. Sessions without subagents come too, up
 * to `limit` of them, as far back as the agents reach; so do `limit` plain files.
 */
export function newest(files: readonly WatchedFile[], limit: number): WatchedFile[] {
  const sorted = files.toSorted(newestFirst);
  const transcripts = new Set(sorted.filter(({ role }) => role === "agent").map(({ path }) => agentKey(path)));
  // A sidecar can be written before its transcript.
  const agents = sorted.filter(
    ({ role, path }) => role === "agent" || (role === "sidecar" && !transcripts.has(agentKey(path))),
  );
  const firstLeftOut = agents[limit]?.modifiedAt ?? -Infinity;
  return [
    ...agents.slice(0, limit),
    ...sorted.filter(({ role, modifiedAt }) => role === "main" && modifiedAt > firstLeftOut).slice(0, limit),
    ...sorted.filter(({ role }) => role === "plain").slice(0, limit),
    ...sorted.filter(({ role, path, root }) => role === "journal" || path === root.path),
  ];
}

/** Adds, out of `pool`, each agent's other files and main transcript. Gives the newest first, and parents before children. */
export async function withCompanions(
  chosen: readonly WatchedFile[],
  pool: readonly WatchedFile[],
  catalog: Catalog,
): Promise<WatchedFile[]> {
  const groups = new Map<string, WatchedFile[]>();
  const file = (key: string, member: WatchedFile): void => void groups.set(key, [...(groups.get(key) ?? []), member]);
  for (const member of pool) {
    if (isAgentFile(member)) file(`agent:${agentKey(member.path)}`, member);
    if (member.id !== null) file(`session:${member.id}`, member);
  }

  const ordered = new Set<WatchedFile>();
  for (const each of chosen.toSorted(newestFirst)) {
    const companions = isAgentFile(each)
      ? [`session:${await catalog.sessionOf(each)}`, `agent:${agentKey(each.path)}`].flatMap(
          (key) => groups.get(key) ?? [],
        )
      : [];
    for (const member of [...companions, each]) ordered.add(member);
  }
  return [...ordered];
}
