// What a page and its worker ask of each other.
import type { NotificationType, SwarmOptions } from "../model/api.js";
import type { Intake, IntakeOptions } from "../model/intake.js";
import type { Notification, Snapshot } from "../model/rows.js";
import type { SentError } from "../threads/channel.js";
import type { Tagged } from "../threads/endpoint.js";

/**
 * A page asks with no `release` and a worker answers with its own. A worker also greets when it begins to serve, as a
 * question that came before then is lost.
 */
export interface Greeting extends Tagged {
  swarmlensModel: "";
  release?: string;
}

export interface Opening {
  /** Those that are data. */
  options: SwarmOptions;
  /** The names of those that are functions, which stay on the page. */
  callbacks: string[];
  /** The time by the page's clock, if the host gave one. */
  now: number | undefined;
  /** In Base64, for the worker that the package starts, which has none of its own. */
  wasm: string | undefined;
}

/** An object that stays in the worker: a model, or what one of its functions returned. */
export interface Handle {
  handle: number;
  functions: string[];
  /** Of a model that does not change. */
  snapshot?: Snapshot;
}

export type Outcome = Handle | { value: unknown; isFrozen: boolean };

/** A handle is given up with a call of one of these. */
export const LAST_CALLS = ["dispose", "done"];

/** The calls are carried out in the order in which they were made. */
export interface WorkerSide {
  open: (opening: Opening) => Promise<{ model: Handle; formats: string[] }>;
  /** Answers after the snapshot that reflects it has been sent. */
  invoke: (handle: number, name: string, args: unknown[]) => Promise<Outcome>;
  /** Answers after the snapshot that reflects every earlier call has been sent. */
  catchUp: () => Promise<void>;
  setClock: (now: number) => void;
  listen: (type: NotificationType, isListening: boolean) => void;
  noteThrow: (what: string, message: string) => void;
  /** Frees the model. It has no answer. */
  close: () => void;

  // An `Intake`, with replays that the page numbers.
  ingest: (input: string | Uint8Array, options: Omit<IntakeOptions, "replay">, replay?: number) => Promise<void>;
  end: (source: string) => void;
  beginReplay: (replay: number, owner: string | undefined, announce: boolean) => void;
  endReplay: (replay: number) => void;
  report: Intake["report"];
}

export interface PageSide {
  /** One message for each, so that no task of the page has to read them all. */
  patch: (bytes: Uint8Array) => void;
  /** The patches since the last of these make a new snapshot. */
  commit: () => void;
  notify: (notifications: Notification[]) => void;
  /** Runs an option that is a function. */
  ask: (option: string, args: unknown[]) => Promise<unknown>;
  /** A deadline is due, and the clock is the page's. */
  wake: () => void;
  error: (error: SentError) => void;
  /** The wasm has trapped. */
  fail: (error: SentError) => void;
}
