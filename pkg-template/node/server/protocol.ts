// What the server and the viewer say to each other, beside chunks. Both ship together, so this is not public.

import type { Price } from "../../model/api.js";

export type { WatchedSession } from "../watch-api.js";

/** Standard input, or a URL. */
export interface InputStatus {
  name: string;
  /** `dropping` is open, but some of its bytes could not be kept. */
  state: "connecting" | "open" | "dropping" | "ended" | "failed";
  /** What has happened, and what to do about it. */
  message: string | null;
}

/** The answer to `GET /api/status`. */
export interface ServerStatus {
  /** The files and folders that are followed. */
  paths: { path: string; exists: boolean }[];
  /** Standard input is followed. */
  stdin: boolean;
  /** The command was started with `--sample`. Then the fields below are absent. */
  sample: boolean;
  /** The same after a restart only if a new page would be sent all that an open one has. */
  feed?: string;
  inputs?: InputStatus[];
  /** Those of `--prices`. */
  prices?: Record<string, Price>;
  /** The one that `--session` names. */
  session?: { id: string; found: boolean } | null;
}

/**
 * A text message on `/api/stream`. Binary messages are chunks. A page that asks for `?resume` begins with one message of
 * its own: its positions in files, as a JSON list of `SourcePosition`.
 */
export type Notice =
  /** A replay of history began or ended. */
  | { type: "backfill"; running: boolean; omittedFiles: number }
  /** How much of a source has been sent. One that only the server keeps has no mark, and is resumed by `?from`. */
  | { type: "position"; source: string; offset: number; mark?: string }
  /** The status, at first and whenever it has changed. */
  | { type: "status"; status: ServerStatus };
