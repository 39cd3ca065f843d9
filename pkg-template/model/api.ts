// The public interface of a model. Its rows are generated, in rows.ts.
import type { SourcePosition } from "./chunk.js";
import type {
  Agent,
  Entry,
  FileActivity,
  FileEdit,
  Item,
  Lane,
  NameRequest,
  Notification,
  Page,
  Period,
  Segment,
  Snapshot,
  SubagentSegment,
  Timing,
  UsageRow,
} from "./rows.js";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** The input formats. More may be added. */
export type Format =
  | "claude-hooks"
  | "claude-transcript"
  | "claude-stream-json"
  | "claude-live-state"
  | "codex-rollout"
  | "codex-hooks"
  | "codex-app-server"
  | "codex-exec"
  | "ag-ui"
  | "opencode-events"
  | "opencode-run"
  | "opencode-export"
  | "gemini-chat"
  | "gemini-stream-json"
  | "gemini-hooks"
  | "copilot-events"
  | "openclaw"
  | "arawn"
  | "ouroboros"
  | "agentmux"
  | "swarmlens";

/** US dollars for a million tokens. A missing cache price falls back to the one above it. */
export interface Price {
  input: number;
  output: number;
  /** Defaults to `input`. */
  cacheRead?: number;
  /** Defaults to `input`. */
  cacheWrite?: number;
  /** Writes to the one-hour cache. Defaults to `cacheWrite`. */
  cacheWrite1h?: number;
  /** The last one that holds for a reply takes the place of these rates. */
  variants?: readonly PriceVariant[];
  /** The most tokens that the model's context can hold. */
  contextLimit?: number;
}

export type Rates = Omit<Price, "variants" | "contextLimit">;

/** Rates for all the tokens of the replies that meet every condition given. */
export interface PriceVariant extends Rates {
  /** From this date on, in UTC, such as `2026-07-30`. */
  from?: string;
  /** Each day between these times, in UTC, such as `["00:30", "16:30"]`. */
  daily?: readonly [string, string];
  /** For requests of more input tokens than this, cached ones included. */
  above?: number;
  /** For fast mode, and for nothing else. Without such a variant, a fast reply's cost is partial. */
  fast?: boolean;
}

/** Prices by exact model name, or a function that is asked once for each model. */
export type Pricing = Readonly<Record<string, Price>> | ((model: string) => Price | null | undefined);

export type Verdict = { ok: true } | { ok: false; error: string };

/** Where a record lies. */
export type RecordPlace = Pick<Entry, "source" | "offset" | "length">;

export interface SwarmOptions {
  /** The clock, in epoch milliseconds. Default: `Date.now`. */
  now?: () => number;
  /** Begins with what `save` gave, as history. */
  restore?: Uint8Array | ArrayBuffer;
  /** A live end waits this long for a retry. Default: 3,000. */
  settleMs?: number;
  /** The same for an error. Default: 0. */
  errorHoldMs?: number;
  /** A workflow with complete counts must be quiet for longer than this. Default: 60,000. */
  quietMs?: number;
  /** Silence before `stalled`. Default: 300,000. */
  stallMs?: number;
  /** Silence before `abandoned`. Default: 1,800,000. */
  abandonMs?: number;
  /** Activity notifications are coalesced over this. Default: 500. */
  flushMs?: number;
  /** The wait for a late description before `namer` is asked. Default: 3,000. */
  nameGraceMs?: number;
  /** Entries kept for each agent. Default: 100,000. */
  historyLimit?: number;
  /** Kept of an agent's result. Default: 64 KiB. */
  maxResultBytes?: number;
  /** A longer record is skipped. Default: 64 MiB. */
  maxRecordBytes?: number;
  /** The model refuses input once it holds this much. Default: 1 GiB. */
  maxMemoryBytes?: number;
  /** Turns tokens into cost. Without it, a cost is null unless a client states it. */
  pricing?: Pricing;
  /** Names a dispatch that no producer has named. */
  namer?: (request: NameRequest) => string | null | undefined | Promise<string | null | undefined>;
  /** Judges each live result before it is announced. Throwing rejects the result. */
  validate?: (agent: Agent, result: Json) => Verdict | Promise<Verdict>;
  /** Fetches the bytes of a record for `read`, when they are not in a loaded file. */
  readSource?: (place: RecordPlace) => Uint8Array | string | null | Promise<Uint8Array | string | null>;
  /** Gets what a listener or one of the functions above throws, and the error that stops the model. Default: `console.error`. */
  onError?: (error: unknown) => void;
}

export interface SourceOptions {
  /** Names the stream. For a file, its relative path, which carries ids. */
  source?: string;
  /** Detected for each record unless given. */
  format?: Format;
  /** The pane that the sessions in it belong to. */
  owner?: string;
}

export interface IngestOptions extends SourceOptions {
  /** Dates records that have no time. Live ones default to `now()`. */
  at?: number;
  /** False means history. Default: true. */
  live?: boolean;
  /** Where the bytes sit in their file. 0 restarts a source that was rewritten. */
  offset?: number;
}

/** Text or bytes cut anywhere, a parsed record, or an array of records. */
export type Input = string | Uint8Array | ArrayBuffer | object;

/** A file with the relative path that it should go by. */
export interface NamedBlob {
  source: string;
  blob: Blob;
}

export type Loadable =
  | Blob
  | NamedBlob
  | FileSystemHandle
  | Response
  | ReadableStream<Uint8Array | string>
  | AsyncIterable<Uint8Array | string>;

export interface LoadProgress {
  /** The source being read. */
  source: string;
  bytesDone: number;
  /** Null when a stream does not tell its length. */
  bytesTotal: number | null;
  sourcesDone: number;
  sourcesTotal: number;
}

export interface LoadOptions extends SourceOptions {
  signal?: AbortSignal;
  onProgress?: (progress: LoadProgress) => void;
  /** How many workers parse the files beside the model. Default: none under 64 MiB, and else 2 to 4, by the cores. */
  threads?: number;
}

/** Calls `listener` with each message, until the function that it returns is called. */
export type Subscribable = (listener: (message: unknown) => void) => (() => void) | void;

/** An observable of RxJS, such as `run` of `@ag-ui/client` gives, or any other with this method. */
export interface ObservableFeed {
  subscribe(observer: {
    next: (message: unknown) => void;
    error: (error: unknown) => void;
    complete: () => void;
  }): { unsubscribe: () => void } | void;
}

/** An agent of `@ag-ui/client`, all of whose runs are followed. */
export interface AgentFeed {
  runAgent: (...parameters: never[]) => unknown;
  subscribe(subscriber: {
    onRunInitialized: (parameters: { input: unknown }) => void;
    onEvent: (parameters: { event: unknown }) => void;
    onRunFailed: (parameters: { error: unknown }) => void;
  }): { unsubscribe: () => void };
}

export type Feed =
  | WebSocket
  | EventSource
  | MessagePort
  | AsyncIterable<unknown>
  | Subscribable
  | Response
  | Promise<Response>
  | ObservableFeed
  | AgentFeed;

export type ConnectionState = "connecting" | "open" | "closed" | "failed";

export interface Connection {
  readonly state: ConnectionState;
  /** Resolves when the connection is over, however it ended. */
  readonly done: Promise<void>;
  close: () => void;
}

export interface PageOptions {
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string | null;
  /** Pages from the newest to the oldest. Each page is still in time order. */
  reverse?: boolean;
}

export interface SegmentOptions extends PageOptions {
  /** Entries given with each segment; `segmentItems` gives the rest. Default: 200. */
  itemLimit?: number;
}

export interface LaneOptions {
  from?: number;
  to?: number;
  /** Calls that start within this many milliseconds of each other are merged. Default: none are. */
  resolution?: number;
}

export type UsageGrouping = "day" | "project" | "session" | "model" | "type" | "producer";

export interface UsageOptions {
  /** The first instant that counts. With it, what has no time is left out. */
  from?: number;
  /** The first instant that does not count. */
  to?: number;
  /** Counts only this session. */
  sessionId?: string;
  /** The rows are ordered by the first of these, then by the second, and so on. Default: one row for all. */
  groupBy?: readonly UsageGrouping[];
  /** Where days begin, such as `Europe/Paris`. Default: the host's zone. */
  timeZone?: string;
}

/** A tool call in whole, in one shape for every producer. */
export interface ToolCall {
  name: string | null;
  /** Its arguments, or a string for a tool that takes plain text. Null when only its result was recorded. */
  input: Json;
  /** Null while it has no result. */
  output: string | null;
  /** The changes to files that it asked for, whether or not it succeeded. */
  edits: FileEdit[];
  /** False when a part of it is out of reach, or is in no one record. Its preview then stands in for it. */
  whole: boolean;
}

export interface FindOptions {
  /** Searches only this session. */
  sessionId?: string;
  /** Searches only the agent with this `id`. */
  agentId?: string;
  /** Ends the search, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** Gets each entry whose source is out of reach, so that only its preview was searched. */
  onUnreadable?: (entry: Entry) => void;
}

/** An entry whose text holds every word. */
export interface TextMatch {
  /** The `id` of its agent. */
  agentId: string;
  entry: Entry;
  /** About 200 characters around the words, on one line. */
  excerpt: string;
}

export type ParentState = "active" | "idle" | "unknown";

export type NotificationType = Notification["type"];
export type NotificationOf<Type extends NotificationType> = Extract<Notification, { type: Type }>;

export interface ContextRequest {
  task: string;
  keywords?: readonly string[];
}

/** What a child may see of its parent. Deeply frozen. */
export interface FilteredContext<HistoryItem = Json> {
  readonly parentSummary: string;
  readonly currentTask: string;
  readonly relevantFacts: readonly string[];
  readonly recentHistory: readonly HistoryItem[];
}

export interface SaveOptions {
  /** Only this session. */
  sessionId?: string;
  /** False leaves out prompts, replies, results, errors, tools' inputs and outputs, and paths. Default: true. */
  includeContent?: boolean;
}

/** What can be asked of a model, and of a view of its past. */
export type SwarmReads = Pick<
  Swarm,
  | "getSnapshot"
  | "subscribe"
  | "agent"
  | "result"
  | "history"
  | "thoughts"
  | "runs"
  | "segments"
  | "segmentItems"
  | "lane"
  | "periods"
  | "usage"
  | "timing"
  | "files"
  | "search"
  | "findText"
  | "read"
  | "readText"
  | "readCall"
  | "contextFor"
>;

/** A model as it was at some instant. It never changes. */
export interface PastSwarm extends SwarmReads {
  /** Frees it. Either it or its model may be disposed first. */
  dispose: () => void;
}

/** A live model of a swarm. Every function works unbound. An unknown id gives `undefined`, `false` or an empty page. */
export interface Swarm {
  /** Reads every record that is whole, and keeps the rest for the next call with this source. */
  ingest: (input: Input, options?: IngestOptions) => void;
  /** No more bytes will come. More input under this name starts again at byte 0. */
  end: (source?: string) => void;
  /** Reads history, yielding so that the page stays responsive. */
  load: (input: Loadable | Iterable<Loadable>, options?: LoadOptions) => Promise<void>;
  /** Follows a feed of raw records or watcher chunks. */
  connect: (feed: Feed, options?: SourceOptions) => Connection;

  /** Returns its unsubscribe. */
  on: <Type extends NotificationType>(type: Type, listener: (notification: NotificationOf<Type>) => void) => () => void;
  /** Applies the deadlines that have passed, for hosts that own the clock. */
  tick: () => void;
  /**
   * The model that the records dated up to `time` give, judged at `time`. An undated record may describe an agent that
   * exists by then, and ends none. With `sessionId` it holds that session alone, and costs in step with it.
   */
  at: (time: number, options?: { sessionId?: string }) => PastSwarm;

  /** Frozen, and the same object until something changes. Unchanged rows keep their identity. */
  getSnapshot: () => Snapshot;
  /** Calls `listener` once after each batch of changes. Returns its unsubscribe. */
  subscribe: (listener: () => void) => () => void;

  agent: (id: string) => Agent | undefined;
  /** An agent's whole result, as text or as a structured value. Null when it has none. */
  result: (id: string) => Json | undefined;
  /** An agent's entries. Default limit: 200. */
  history: (id: string, options?: PageOptions) => Page<Entry>;
  /** What an agent's model thought, where its producer tells. These are not in its history. Default limit: 200. */
  thoughts: (id: string, options?: PageOptions) => Page<Entry>;
  /** A subagent's segments: one for each attempt and continuation. Default limit: 200. */
  runs: (id: string, options?: SegmentOptions) => Page<SubagentSegment>;
  /** A session's feed. Default limit: 200. */
  segments: (sessionId: string, options?: SegmentOptions) => Page<Segment>;
  /** The rows of one segment. `limit` counts entries. Default: 200. */
  segmentItems: (segmentId: string, options?: PageOptions) => Page<Item>;
  /** An agent's spans and tool calls on the clock. */
  lane: (id: string, options?: LaneOptions) => Lane | undefined;
  /** The stretches of time in which a session was busy. */
  periods: (sessionId: string) => Period[];
  /** Tokens and cost by the time of each reply, with a row for each group that has any reply or agent. */
  usage: (options?: UsageOptions) => UsageRow[];
  /** Where an agent's time went, and its critical path. Undefined also for an agent that has no times. */
  timing: (id: string) => Timing | undefined;
  /** The files that a session's agents read and changed, by path. Changes made by shell commands are not seen. */
  files: (sessionId: string) => FileActivity[];
  /**
   * The ids of the agents whose name, type, task, result, tools or previews hold every word, ignoring case.
   * Each page is a few milliseconds of work and may be empty; go on until `next` is null.
   */
  search: (words: string, options?: { sessionId?: string; cursor?: string | null }) => Page<string>;
  /** The entries whose whole text holds every word, ignoring case, agent by agent. It reads their sources. */
  findText: (words: string, options?: FindOptions) => AsyncIterable<TextMatch>;
  /** An entry's raw record, as JSON text. Null when its source is out of reach or has changed. */
  read: (entry: Entry) => Promise<string | null>;
  /** The whole of the text that an entry previews. Null as for `read`. */
  readText: (entry: Entry) => Promise<string | null>;
  /** The call that an entry is the start or the result of. Null for other entries, and as for `read`. */
  readCall: (entry: Entry) => Promise<ToolCall | null>;
  /** What a new child of this agent may see. */
  contextFor: (parentId: string, request: ContextRequest) => FilteredContext<Entry> | undefined;

  /** The model as bytes, which `restore`, `load` and the commands of this and every later release read. */
  save: (options?: SaveOptions) => Uint8Array<ArrayBuffer>;
  /** How far each of a watcher's files has been read, for its `resume`. A restored model has those that were saved. */
  positions: () => SourcePosition[];

  /** Tells the model what the host knows of a session's main agent. */
  setParentState: (sessionId: string, state: ParentState) => void;
  /** Names an agent or a dispatch. */
  rename: (id: string, name: string) => boolean;
  /** Marks an ended agent or dispatch as dismissed, until it shows new activity. */
  retire: (id: string) => boolean;
  /** Brings back what was dismissed. Says whether it was. */
  unretire: (id: string) => boolean;
  /** Asks `namer` about the newest unnamed dispatches in history. Resolves to how many it named. Default limit: 20. */
  nameBacklog: (limit?: number) => Promise<number>;
  /** Drops the sessions that only this owner holds, and closes its connections and loads. Says whether any went. */
  prune: (owner: string) => boolean;
  /** Marks the history that this owner feeds as incomplete, until `done` is called. */
  beginBackfill: (owner?: string) => { done: () => void };
  /** Frees the model. Idempotent; `getSnapshot` and unsubscribing still work afterwards. */
  dispose: () => void;
}
