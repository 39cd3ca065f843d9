// What the server and the viewer say to each other, beside chunks. Both ship together, so this is not public.

export type { WatchedSession } from "../watch-api.js";

/** The answer to `GET /api/status`. */
export interface ServerStatus {
  /** The files and folders that are followed. */
  paths: { path: string; exists: boolean }[];
  /** Standard input is followed. */
  stdin: boolean;
  /** The command was started with `--sample`. */
  sample: boolean;
}

/** A text message on `/api/stream`. Binary messages are chunks. */
export type Notice =
  /** A replay of history began or ended. */
  | { type: "backfill"; running: boolean; omittedFiles: number }
  /** How much of a source that only the server keeps has been sent. A page that reconnects passes it as `from`. */
  | { type: "position"; source: string; offset: number };
