// The types that the elements take and emit.
import type { Status } from "../model/rows.js";

/** Which agents to show. The ancestors of a match are kept. */
export interface SwarmFilter {
  /** Every word must occur in the agent's name, task, result, tools or previews. */
  readonly words?: string;
  /** Any of these. Empty or missing means every status. */
  readonly statuses?: readonly Status[];
  /** Also shows warm-up and compaction helpers. */
  readonly internal?: boolean;
  /** Also shows what was dismissed. */
  readonly dismissed?: boolean;
}

/** The `detail` of a `swarm-select` event. */
export interface SwarmSelection {
  /** The `id` of an agent or a workflow. Null when the selection was cleared, or a session was chosen. */
  readonly id: string | null;
  readonly sessionId: string | null;
}
