// Tells one reader which sessions have a running client, and when the last one is gone.
import { type Chunk, type SourcePosition, TAG } from "../model/chunk.js";
import { type ClientProcess, markOf } from "./classify.js";
import { isRunning, judge } from "./liveness.js";

const SOURCE_PREFIX = "swarmlens-process/";

/** The record that says whether a session's client runs. */
export const processRecord = (sessionId: string, alive: boolean, at?: number): string =>
  `${JSON.stringify({ swarmlensProcess: 1, sessionId, alive, at })}\n`;

interface Clients {
  /** Those that ran at the last check, by id. */
  running: Map<number, ClientProcess>;
  /** One of them cannot be judged from here, so the session is never said to be over. */
  hasRemote: boolean;
  /** Whether the reader takes the session to have a running client. Null until it has been told. */
  told: boolean | null;
}

export class Processes {
  /** A process keeps the sessions that it has left, and outlives its state file: its last lines can come after that. */
  readonly #sessions = new Map<string, Clients>();

  get isEmpty(): boolean {
    return [...this.#sessions.values()].every(({ running }) => running.size === 0);
  }

  /** A state file that was written at this time says that the process has the session. */
  note(session: string, client: ClientProcess, writtenAt: number): void {
    const clients = this.#clientsOf(session);
    const runs = judge(client, writtenAt);
    if (runs) clients.running.set(client.pid, client);
    clients.hasRemote ||= runs === null;
  }

  /** The reader has this source from an earlier watch. If that told of a process, it may have gone since. */
  noteResumed({ source, offset }: SourcePosition): void {
    if (!source.startsWith(SOURCE_PREFIX)) return;
    const session = source.slice(SOURCE_PREFIX.length);
    // The source holds one record, and no record of a death is as long as one of a running client.
    this.#clientsOf(session).told = offset === Buffer.byteLength(processRecord(session, true, Date.now()));
  }

  /** Checks every process, and gives what is news to the reader. */
  *changes(live: boolean): Generator<Chunk> {
    for (const [session, clients] of this.#sessions) {
      for (const client of clients.running.values()) if (!isRunning(client)) clients.running.delete(client.pid);
      const alive = clients.running.size > 0;
      if (alive === clients.told || (!alive && clients.hasRemote)) continue;
      // A client that was gone before the reader came ended at a time that nobody knows.
      const at = alive || live || clients.told ? Date.now() : undefined;
      clients.told = alive;
      const source = SOURCE_PREFIX + session;
      const bytes = new TextEncoder().encode(processRecord(session, alive, at));
      yield { ...TAG, kind: "data", source, offset: 0, live, bytes, optional: true, mark: markOf(bytes, bytes) };
      if (!alive) yield { ...TAG, kind: "end", source };
    }
  }

  #clientsOf(session: string): Clients {
    const clients = this.#sessions.get(session) ?? { running: new Map(), hasRemote: false, told: null };
    this.#sessions.set(session, clients);
    return clients;
  }
}
