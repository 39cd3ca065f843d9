// Keeps dismissed failures dismissed over a reload, which reads them afresh.
import type { Agent } from "swarmlens";
import type { WorkerSwarm } from "swarmlens/worker";
import { recall, remember } from "./storage.js";

const MOST_KEPT = 5000;

/** A later failure of the same agent is another. */
const keyOf = ({ id, endedAt }: Agent): string => `${endedAt} ${id}`;

function kept(): Set<string> {
  const keys = recall("dismissed");
  return new Set(Array.isArray(keys) ? (keys as string[]) : []);
}

export function keepDismissals(swarm: WorkerSwarm): void {
  const before = kept();
  /** Whether each failure was dismissed when it was last seen. */
  const seen = new Map<string, boolean>();
  swarm.subscribe(() => {
    let changed: Set<string> | undefined;
    for (const agent of swarm.getSnapshot().agents.filter(({ status }) => status === "failed")) {
      const key = keyOf(agent);
      // A model that fails says so itself.
      if (!seen.has(key) && before.has(key)) swarm.retire(agent.id).catch(() => undefined);
      if (agent.retired !== (seen.get(key) ?? false)) (changed ??= kept())[agent.retired ? "add" : "delete"](key);
      seen.set(key, agent.retired);
    }
    if (changed) remember("dismissed", [...changed].slice(-MOST_KEPT));
  });
}
