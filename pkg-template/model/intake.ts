// What `load` and `connect` need of a model.
import type { ParserSetup } from "../threads/parse-protocol.js";
import type { IngestOptions, Input } from "./api.js";
import type { SwarmError } from "./errors.js";
import type { OpenFile } from "./load-file.js";

export interface IntakeOptions extends IngestOptions {
  /** The replay that this history belongs to. */
  replay?: Replay;
  /** The source was found in a folder, so it is passed over in silence if nothing in it is recognised. */
  optional?: boolean;
  /** As in a watcher's chunk. */
  mark?: string;
  replaces?: boolean;
  /** The input is the `batch` of a `ParsedPiece`. All of a source comes in this way, or none of it. */
  parsed?: boolean;
}

/** While it lasts, old agents with no ending are `unknown`. Its sources need not be ended. */
export interface Replay {
  readonly id: number;
  /** Idempotent, and harmless after `prune` or `dispose`. */
  done: () => void;
}

export interface Intake {
  /** As `Swarm.ingest`. It throws for a bad option, at the memory limit and after `dispose`. */
  ingest: (input: Input, options: IntakeOptions) => void;
  /** As `Swarm.end`, but harmless after `dispose` or a trap. */
  end: (source: string) => void;
  /** Fires `backfill:status` when `announce` is set. */
  beginReplay: (owner: string | undefined, announce: boolean) => Replay;
  /** Adds a diagnostic. `cut-short` adds none, and only makes the totals of its source lower bounds. */
  report: (code: "unreadable-source" | "gap" | "cut-short", source: string, message: string) => void;
  /** Keeps a file, so that `read` can find its records. */
  keepFile: (source: string, file: OpenFile, owner: string | undefined) => void;
  /**
   * Calls `close` when the owner is pruned or the model disposed, and with the `failure` when its wasm traps.
   * Returns the function that cancels this.
   */
  whileOwned: (owner: string | undefined, close: (failure?: SwarmError) => void) => () => void;
  /** What a thread needs to parse for this model. */
  parserSetup: () => ParserSetup;
  /** A name that no other unnamed source of this model has. */
  freshName: (prefix: string) => string;
  /** Gives a promise while the model is behind with what it was given. A reader that can wait awaits it. */
  ready: () => Promise<void> | undefined;
  /** Runs a function of the host's, and reports what it throws. */
  guard: (callback: () => void) => void;
}
