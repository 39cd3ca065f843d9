// The types that the elements take and emit.
import type { Answering } from "../model/answering.js";
import type { Swarm } from "../model/api.js";
import type { Agent, Dispatch, Entry, Status } from "../model/rows.js";

export type { Answering };

/** What the elements can show: a model, a worker's model, or a model's past. Without `retire`, nothing is dismissed. */
export interface SwarmModel
  extends
    Pick<Swarm, "getSnapshot" | "subscribe" | "readText" | "readCall">,
    Answering<
      | "result"
      | "history"
      | "thoughts"
      | "runs"
      | "segments"
      | "segmentItems"
      | "lane"
      | "periods"
      | "timing"
      | "files"
      | "search"
      | "findText"
      | "usage"
    >,
    Partial<Answering<"retire" | "unretire">> {
  /** Without it there is no going back in time. */
  readonly at?: (time: number, options: { sessionId?: string }) => PastModel | Promise<PastModel>;
}

export interface PastModel extends SwarmModel {
  readonly dispose: () => unknown;
}

/** Which agents to show. The ancestors of a match are kept. */
export interface SwarmFilter {
  /** Every word must occur in the agent's name, type, task, result, tools and previews, or all in one of its whole texts. */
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

/** The `detail` of a `swarm-time` event. */
export interface SwarmTime {
  /** In epoch milliseconds. Null for the present. */
  readonly time: number | null;
}

/** A host's own column in the tree. */
export interface SwarmColumn {
  /** Names it in `sort`, and its cells as the part `column-ID`. Letters, digits and hyphens. */
  readonly id: string;
  readonly label: string;
  /** In CSS pixels. Default: 90. */
  readonly width?: number;
  /** What it is sorted by, and shown as unless there is a `render`. Null leaves the cell empty. */
  readonly value: (row: Agent | Dispatch) => string | number | null | undefined;
  /** The cell's content. A string is shown as text. */
  readonly render?: (row: Agent | Dispatch) => string | Node | null | undefined;
}

/** A host's own button on the rows of the tree and in the detail. */
export interface SwarmAction {
  /** Names its buttons as the part `action-ID`. Letters, digits and hyphens. */
  readonly id: string;
  readonly label: string;
  /** Whether a row has it. Default: every row. */
  readonly when?: (row: Agent | Dispatch) => boolean;
  readonly run: (row: Agent | Dispatch) => unknown;
}

/** The order of the siblings in the tree. */
export interface SwarmSort {
  /** `name`, `status`, `time`, `context`, `tools`, `tokens`, `cost`, `total-tools`, `total-tokens`, `total-cost` or a host's. */
  readonly column: string;
  readonly descending?: boolean;
}

/** The events that the elements fire. They bubble out of shadow roots. */
export interface SwarmEvents {
  "swarm-select": CustomEvent<SwarmSelection>;
  /** The user asks for these unread sessions to be read into the model. */
  "swarm-read": CustomEvent<{ readonly sessionIds: readonly string[] }>;
  "swarm-time": CustomEvent<SwarmTime>;
}

declare global {
  interface GlobalEventHandlersEventMap extends SwarmEvents {}
}
