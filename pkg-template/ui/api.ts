// The types that the elements take and emit.
import type { Swarm } from "../model/api.js";
import type { Entry, Status } from "../model/rows.js";

/** These functions of a model, each of which may answer with a promise. */
export type Answering<Name extends keyof Swarm> = {
  readonly [Key in Name]: Swarm[Key] extends (...given: infer Given) => infer Result
    ? (...given: Given) => Result | Promise<Result>
    : never;
};

/** What the elements can show: a model, a worker's model, or a model's past. Without `retire`, nothing is dismissed. */
export interface SwarmModel
  extends
    Pick<Swarm, "getSnapshot" | "subscribe" | "readText">,
    Answering<"result" | "history" | "segments" | "segmentItems" | "lane" | "periods" | "search" | "findText">,
    Partial<Answering<"retire">> {}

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
  /** The entry to show, when a search hit was chosen. */
  readonly entry?: Entry;
}

/** A session on disk that the model lacks, wholly or in part. The watcher's `sessions()` gives these fields. */
export interface UnreadSession {
  readonly id: string;
  readonly title?: string | null;
  readonly cwd?: string | null;
  /** Stands in for `cwd`. */
  readonly project?: string | null;
  readonly producer?: string | null;
  /** When one of its files last changed, in epoch milliseconds. */
  readonly modifiedAt: number;
}

/** The events that the elements fire. They bubble out of shadow roots. */
export interface SwarmEvents {
  "swarm-select": CustomEvent<SwarmSelection>;
  /** The user asks for these unread sessions to be read into the model. */
  "swarm-read": CustomEvent<{ readonly sessionIds: readonly string[] }>;
}

declare global {
  interface GlobalEventHandlersEventMap extends SwarmEvents {}
}
