// The viewer's client for the server of the `swarmlens` command.
import type { RecordPlace, Swarm } from "swarmlens";
import type { Notice, ServerStatus, WatchedSession } from "../../pkg-template/node/server/protocol.js";

export type { WatchedSession };

export interface LiveState {
  /** `refused` means that the URL's token is missing or wrong, and is final. */
  connection: "connecting" | "live" | "reconnecting" | "refused";
  /** History is being replayed. */
  backfilling: boolean;
  /** Transcripts that were left out of the replay. `sessions` and `open` reach them. */
  omittedFiles: number;
  /** The files and folders that the server follows. */
  paths: ServerStatus["paths"];
  /** The server follows its standard input. */
  stdin: boolean;
  /** None of `paths` exists yet, and there is no standard input. */
  noFolders: boolean;
  /** The command was asked for the sample. */
  sample: boolean;
}

export interface LiveServer {
  /** For the `readSource` option of `createSwarm`. */
  readSource: (place: RecordPlace) => Promise<Uint8Array | null>;
  /** Feeds the swarm, and reconnects until the function that it returns is called. */
  follow: (swarm: Swarm, onState: (state: LiveState) => void, owner?: string) => () => void;
  /** Every session on disk, newest first. Rejects while there is no connection. */
  sessions: () => Promise<WatchedSession[]>;
  /** Has what was left out of a session replayed, now and after each reconnection. Asking again does nothing. */
  open: (sessionId: string) => void;
}

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 2000;

const pathsOf = ({ paths }: Pick<ServerStatus, "paths">): string => paths.map(({ path }) => path).join("\0");

class Refused extends Error {}

class Client implements LiveServer {
  readonly #token: string;
  /** Names the current socket to the server. */
  #page = "";
  /** A new socket starts with a new watch, which has to be told of these again. */
  readonly #opened = new Set<string>();

  constructor(token: string) {
    this.#token = token;
  }

  readSource = async ({ source, offset, length }: RecordPlace): Promise<Uint8Array | null> => {
    try {
      const response = await this.#call("GET", "read", { source, offset: String(offset), length: String(length) });
      return response.ok ? new Uint8Array(await response.arrayBuffer()) : null;
    } catch {
      return null;
    }
  };

  sessions = async (): Promise<WatchedSession[]> => {
    const response = await this.#call("GET", "sessions", { page: this.#page });
    if (!response.ok) throw new Error("The viewer is not connected to the swarmlens command.");
    return (await response.json()) as WatchedSession[];
  };

  open = (sessionId: string): void => {
    if (!this.#opened.has(sessionId)) this.#askFor(sessionId);
    this.#opened.add(sessionId);
  };

  follow = (swarm: Swarm, onState: (state: LiveState) => void, owner = "server"): (() => void) => {
    const stop = new AbortController();
    const positions = new Map<string, number>();
    let state: LiveState = {
      connection: "connecting",
      backfilling: false,
      omittedFiles: 0,
      paths: [],
      stdin: false,
      noFolders: false,
      sample: false,
    };
    const update = (change: Partial<LiveState>): void => {
      state = { ...state, ...change };
      if (!stop.signal.aborted) onState(state);
    };
    let retryMs = FIRST_RETRY_MS;

    const attempt = async (): Promise<void> => {
      const status = (await (await this.#call("GET", "status")).json()) as ServerStatus;
      if (stop.signal.aborted) return;
      // The command may have come back on other paths, and the page must not show both.
      if (state.paths.length > 0 && pathsOf(status) !== pathsOf(state)) {
        swarm.prune(owner);
        this.#opened.clear();
      }
      const socket = this.#openSocket(positions);
      let lost = false;
      socket.addEventListener("open", () => {
        retryMs = FIRST_RETRY_MS;
        const noFolders = !status.sample && !status.stdin && !status.paths.some(({ exists }) => exists);
        update({ ...status, noFolders, connection: "live", backfilling: true });
        for (const id of this.#opened) this.#askFor(id);
      });
      const connection = swarm.connect(
        (listener) => {
          socket.addEventListener("message", ({ data }: MessageEvent<string | ArrayBuffer>) => {
            if (typeof data !== "string") return listener(data);
            const notice = JSON.parse(data) as Notice;
            if (notice.type === "position") positions.set(notice.source, notice.offset);
            else update({ backfilling: notice.running, omittedFiles: notice.omittedFiles });
          });
          return () => socket.close();
        },
        { source: "server", owner },
      );
      socket.addEventListener("close", () => {
        lost = true;
        connection.close();
      });
      stop.signal.addEventListener("abort", connection.close);
      await connection.done;
      stop.signal.removeEventListener("abort", connection.close);
      // The model ended it: its owner was pruned, it was disposed, or it is full.
      if (!lost) stop.abort();
    };

    void (async () => {
      update({});
      while (!stop.signal.aborted) {
        try {
          await attempt();
        } catch (error) {
          if (error instanceof Refused) return update({ connection: "refused", backfilling: false });
          if ((error as { code?: unknown }).code === "disposed") return;
        }
        update({ connection: "reconnecting", backfilling: false });
        await new Promise((resolve) => setTimeout(resolve, retryMs));
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
      }
    })();
    return () => stop.abort();
  };

  /** A failure means that the socket is lost too, and the next one tries again. */
  #askFor(session: string): void {
    this.#call("POST", "open", { page: this.#page, session }).catch(() => undefined);
  }

  #openSocket(positions: Map<string, number>): WebSocket {
    this.#page = crypto.randomUUID();
    const query = new URLSearchParams({ token: this.#token, page: this.#page });
    for (const [source, offset] of positions) query.append("from", `${offset}:${source}`);
    const socket = new WebSocket(`ws://${location.host}/api/stream?${query}`);
    socket.binaryType = "arraybuffer";
    return socket;
  }

  async #call(method: string, route: string, query: Record<string, string> = {}): Promise<Response> {
    const search = new URLSearchParams({ ...query, token: this.#token });
    // Under the page's `no-referrer`, some browsers would give a POST the Origin "null", which the server refuses.
    const response = await fetch(`/api/${route}?${search}`, { method, referrerPolicy: "same-origin" });
    if (response.status === 401) throw new Refused("Open the URL that the swarmlens command printed.");
    return response;
  }
}

/** The server that this page came from. Null when the viewer is a static site. */
export function liveServer(): LiveServer | null {
  if (!document.querySelector('meta[name="swarmlens-server"]')) return null;
  return new Client(new URLSearchParams(location.search).get("token") ?? "");
}
