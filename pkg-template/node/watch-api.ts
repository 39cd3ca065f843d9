// The public interface of the watcher.
import type { RecordPlace } from "../model/api.js";
import type { Chunk, SourcePosition } from "../model/chunk.js";

export interface WatchOptions {
  /** Follows this session only. For Codex, the id of its top thread. */
  session?: string;
  /** How many of the newest agent files are replayed first. `Infinity` replays all. Default: 200. */
  backfillFiles?: number;
  /** How many bytes are replayed first, besides the sessions of running clients. Default: no limit. */
  backfillBytes?: number;
  /** What the reader has already, as `swarm.positions()` gives it. Those files go on from there. */
  resume?: readonly SourcePosition[];
  /** Closes the watch. */
  signal?: AbortSignal;
}

/** A session as its files show it. */
export interface WatchedSession {
  id: string;
  /** Claude Code's name for its project folder, or a Codex session's working folder. */
  project: string | null;
  /** The title that its client gave it, or else the start of its first prompt. */
  title: string | null;
  /** Its working folder. */
  cwd: string | null;
  /** As `Session.producer`. */
  producer: string | null;
  /** When one of its files last changed, in epoch milliseconds. */
  modifiedAt: number;
  /** The size of its files on disk. */
  bytes: number;
  /** Its transcripts, the main one included. */
  files: number;
  /** Those of them that this watch has left out. */
  omittedFiles: number;
}

/** History, then live chunks, for one reader. A file is read only when the reader asks for the next chunk. */
export interface Watch extends AsyncIterable<Chunk> {
  /** Every session in the watched folders, newest first. */
  sessions: () => Promise<WatchedSession[]>;
  /** Adds what was left out of a session to the chunks to come, as history. False for an unknown id. */
  open: (sessionId: string) => Promise<boolean>;
  /** The bytes at a place in a watched file, or null. It fits the `readSource` option of `createSwarm`. */
  read: (place: RecordPlace) => Promise<Uint8Array | null>;
  /** Follows other paths. A new one is replayed as history, and one that stays goes on where it was. */
  setPaths: (paths: string | readonly string[]) => void;
  /** Ends the chunks. Idempotent. */
  close: () => Promise<void>;
}
