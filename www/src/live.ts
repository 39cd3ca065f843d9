// The viewer's client for the server of the `swarmlens` command.
import type { Connection, Feed, RecordPlace, SourceOptions } from "swarmlens";
import type { InputStatus, Notice, ServerStatus, WatchedSession } from "../../pkg-template/node/server/protocol.js";

export type { InputStatus, WatchedSession };

/** What is needed of a model, which may live in a worker. */
interface Follower {
  connect: (feed: Feed, options: SourceOptions) => Connection | Promise<Connection>;
  prune: (owner: string) => unknown;
}

export interface LiveState {
  /** `refused` means that the URL's token is missing or wrong, and `stopped` that the model takes no more. Both are final. */
  connection: "connecting" | "live" | "reconnecting" | "refused" | "stopped";
  /** Why it has stopped, and what to do. */
  stoppedBecause: string | null;
  /** History is being replayed. */
  backfilling: boolean;
  /** Transcripts that were left out of the replay. `sessions` and `open` reach them. */
  omittedFiles: number;
  /** The files and folders that the server follows. */
  paths: ServerStatus["paths"];
  /** The server follows its standard input. */
  stdin: boolean;
  /** Standard input and the URLs that the server follows. */
  inputs: InputStatus[];
  /** The one session that the server follows, and whether anything of it has turned up. */
  session: { id: string; found: boolean } | null;
  /** None of `paths` exists yet, and there is no other input. */
  noFolders: boolean;
  /** The command was asked for the sample. */
  sample: boolean;
}

export interface LiveServer {
  /** For the `readSource` option of `createSwarm`. */
  readSource: (place: RecordPlace) => Promise<Uint8Array | null>;
  /** The prices that the command was given. They are known before `follow` feeds anything. */
  readonly prices: NonNullable<ServerStatus["prices"]>;
  /** Feeds the swarm, and reconnects until the function that it returns is called. */
  follow: (swarm: Follower, onState: (state: LiveState) => void, owner?: string) => () => void;
  /** Every session on disk, newest first. Rejects while there is no connection. */
  sessions: () => Promise<WatchedSession[]>;
  /** Has what was left out of these sessions replayed, now and after each reconnection. Asking again does nothing. */
  open: (sessionIds: string | readonly string[]) => void;
}

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 2000;

const NOT_CONNECTED = "The viewer is not connected to the swarmlens command.";
const STOPPED =
  "This page's model is full or has failed, so nothing new is shown. Reload the page, or start swarmlens with --session or a smaller --backfill-bytes.";

type Position = Extract<Notice, { type: "position" }>;

function stateOf({ paths, stdin, sample, inputs = [], session = null }: ServerStatus): Partial<LiveState> {
  const noFolders = !sample && inputs.length === 0 && !paths.some(({ exists }) => exists);
  return { paths, stdin, sample, inputs, session, noFolders };
}

class Refused extends Error {}

class Client implements LiveServer {
  prices: LiveServer["prices"] = {};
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
    try {
      const response = await this.#call("GET", "sessions", { page: this.#page });
      if (response.ok) return (await response.json()) as WatchedSession[];
    } catch (cause) {
      throw new Error(NOT_CONNECTED, { cause });
    }
    throw new Error(NOT_CONNECTED);
  };

  open = (sessionIds: string | readonly string[]): void => {
    const added = [sessionIds].flat().filter((id) => !this.#opened.has(id));
    for (const id of added) this.#opened.add(id);
    this.#askFor(added);
  };

  follow = (swarm: Follower, onState: (state: LiveState) => void, owner = "server"): (() => void) => {
    const stop = new AbortController();
    const positions = new Map<string, Position>();
    let feed: string | undefined;
    let state: LiveState = {
      connection: "connecting",
      stoppedBecause: null,
      backfilling: false,
      omittedFiles: 0,
      paths: [],
      stdin: false,
      inputs: [],
      session: null,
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
      // The command may have come back on other input, and the page must not show both.
      if (feed !== undefined && status.feed !== feed) {
        await swarm.prune(owner);
        positions.clear();
        this.#opened.clear();
      }
      feed = status.feed;
      this.prices = status.prices ?? {};

      let [lost, hasWatch] = [false, false];
      const take = (notice: Notice): void => {
        if (notice.type === "position") return void positions.set(notice.source, notice);
        if (notice.type === "status") return update(stateOf(notice.status));
        if (!hasWatch) this.#askFor([...this.#opened]);
        hasWatch = true;
        update({ backfilling: notice.running, omittedFiles: notice.omittedFiles });
      };
      let onClose: () => void;
      const closed = new Promise<void>((resolve) => (onClose = resolve));
      const subscribe = (listener: (message: ArrayBuffer) => void): (() => void) => {
        const socket = this.#openSocket([...positions.values()]);
        const listening = new AbortController();
        const { signal } = listening;
        const onOpen = (): void => {
          retryMs = FIRST_RETRY_MS;
          update({ ...stateOf(status), connection: "live", backfilling: true });
        };
        const onMessage = ({ data }: MessageEvent<string | ArrayBuffer>): void =>
          typeof data === "string" ? take(JSON.parse(data) as Notice) : listener(data);
        socket.addEventListener("open", onOpen, { signal });
        socket.addEventListener("message", onMessage, { signal });
        socket.addEventListener("close", onClose, { signal });
        return () => {
          listening.abort();
          socket.close();
        };
      };
      const connection = await swarm.connect(subscribe, { source: "server", owner });
      void closed.then(() => {
        lost = true;
        connection.close();
      });
      if (stop.signal.aborted) connection.close();
      stop.signal.addEventListener("abort", connection.close);
      await connection.done;
      stop.signal.removeEventListener("abort", connection.close);
      if (lost) return;
      // The model ended it: it is full or has failed, or else its owner was pruned or it was disposed.
      if (connection.state === "failed") update({ connection: "stopped", stoppedBecause: STOPPED, backfilling: false });
      stop.abort();
    };

    void (async () => {
      update({});
      while (!stop.signal.aborted) {
        try {
          await attempt();
        } catch (error) {
          if (error instanceof Refused) return update({ connection: "refused", backfilling: false });
          const { code } = error as { code?: unknown };
          if (code === "disposed") return;
          // Only the model's errors have a name for a code, and asking again would not mend it.
          if (typeof code === "string")
            return update({ connection: "stopped", stoppedBecause: STOPPED, backfilling: false });
        }
        update({ connection: "reconnecting", backfilling: false });
        await new Promise((resolve) => setTimeout(resolve, retryMs));
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
      }
    })();
    return () => stop.abort();
  };

  /** A failure means that the socket is lost too, and the next one tries again. */
  #askFor(sessions: string[]): void {
    if (sessions.length === 0) return;
    this.#call("POST", "open", { page: this.#page }, JSON.stringify(sessions)).catch(() => undefined);
  }

  #openSocket(positions: Position[]): WebSocket {
    this.#page = crypto.randomUUID();
    const query = new URLSearchParams({ token: this.#token, page: this.#page, resume: "" });
    for (const { source, offset, mark } of positions)
      if (mark === undefined) query.append("from", `${offset}:${source}`);
    const socket = new WebSocket(`ws://${location.host}/api/stream?${query}`);
    socket.binaryType = "arraybuffer";
    const inFiles = positions.filter(({ mark }) => mark !== undefined);
    socket.addEventListener("open", () => socket.send(JSON.stringify(inFiles)));
    return socket;
  }

  async #call(method: string, route: string, query: Record<string, string> = {}, body?: string): Promise<Response> {
    const search = new URLSearchParams({ ...query, token: this.#token });
    // Under the page's `no-referrer`, some browsers would give a POST the Origin "null", which the server refuses.
    const response = await fetch(`/api/${route}?${search}`, { method, body, referrerPolicy: "same-origin" });
    if (response.status === 401) throw new Refused("Open the URL that the swarmlens command printed.");
    return response;
  }
}

/** The server that this page came from. Null when the viewer is a static site. */
export function liveServer(): LiveServer | null {
  if (!document.querySelector('meta[name="swarmlens-server"]')) return null;
  return new Client(new URLSearchParams(location.search).get("token") ?? "");
}
