import type { Swarm } from "../../model/api.js";
import { Sweep } from "./sweep.js";

/** Elements with different filters can share a model, so a few searches are kept. */
const KEPT_SEARCHES = 4;

const searches = new WeakMap<Swarm, Map<string, Sweep<string>>>();

/** The search for these words, shared by all the elements that ask for it. */
export function searchFor(swarm: Swarm, words: string, sessionId: string | null): Sweep<string> {
  let recent = searches.get(swarm);
  if (!recent) searches.set(swarm, (recent = new Map()));
  const key = JSON.stringify([words, sessionId]);
  const search =
    recent.get(key) ?? new Sweep((cursor) => swarm.search(words, { sessionId: sessionId ?? undefined, cursor }));
  recent.delete(key);
  recent.set(key, search);
  if (recent.size > KEPT_SEARCHES) recent.delete(recent.keys().next().value!);
  return search;
}
