// Streams to one page. Nothing is read until the last message has left, so a slow page costs no memory.
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { WebSocket } from "ws";
import { type Chunk, type SourcePosition, encodeChunk } from "../../model/chunk.js";
import { arePositions } from "../watch-options.js";
import { FolderWatch } from "../watch.js";
import { jsonIn } from "./bodies.js";
import type { Notice } from "./protocol.js";
import { type ServerState, spoolsOf } from "./routes.js";
import type { Spool } from "./spool.js";
import { statusOf } from "./status.js";
import { randomToken } from "./tokens.js";

const STATUS_MS = 1000;

/** Reads the `from` parameters, `<offset>:<source>`, of a page that has reconnected. */
function resumeOffset(url: URL, spool: Spool): number {
  const from = url.searchParams.getAll("from").find((each) => each.endsWith(`:${spool.source}`));
  return Math.min(Number(/^\d+/.exec(from ?? "")?.[0] ?? 0), spool.size);
}

class Page {
  readonly #socket: WebSocket;
  readonly #url: URL;
  readonly #state: ServerState;
  readonly #gone = new AbortController();
  /** What goes on beside the files. */
  readonly #others: Promise<void>[] = [];

  constructor(socket: WebSocket, url: URL, state: ServerState) {
    this.#socket = socket;
    this.#url = url;
    this.#state = state;
    socket.on("close", this.#leave).on("error", this.#leave);
  }

  async stream(): Promise<void> {
    const { paths, session, backfillFiles, backfillBytes, pages } = this.#state;
    const id = this.#url.searchParams.get("page") ?? randomToken();
    let files: FolderWatch | undefined;
    try {
      const resume = this.#url.searchParams.has("resume") ? await this.#positions() : undefined;
      files = new FolderWatch(paths, { session, backfillFiles, backfillBytes, resume, signal: this.#gone.signal });
      pages.set(id, files);
      this.#alongside(this.#sendStatus());
      await this.#sendFiles(files);
    } catch {
      // A send failed, so the page has left or will reconnect.
    }
    this.#leave();
    if (pages.get(id) === files) pages.delete(id);
    await Promise.all([files?.close(), ...this.#others]);
  }

  #leave = (): void => {
    this.#gone.abort();
    this.#socket.terminate();
  };

  #alongside(work: Promise<void>): void {
    this.#others.push(work.catch(this.#leave));
  }

  /** A list that makes no sense costs only a whole replay. */
  async #positions(): Promise<SourcePosition[]> {
    const [message] = (await once(this.#socket, "message", { signal: this.#gone.signal })) as [Buffer];
    const positions = jsonIn(message);
    return arePositions(positions) ? positions : [];
  }

  async #sendFiles(files: FolderWatch): Promise<void> {
    const { received, backfillBytes } = this.#state;
    // What the spools held when the page came joins the first replay of the files, so that it is all judged together.
    let waiting = spoolsOf(this.#state).map((spool) => {
      const earliest = received.all.includes(spool) ? spool.startOfLast(backfillBytes) : 0;
      return { spool, from: Math.max(earliest, resumeOffset(this.#url, spool)), to: spool.size };
    });
    for await (const chunk of files) {
      const endsReplay = chunk.kind === "backfill" && chunk.status === "done";
      if (endsReplay) for (const { spool, from, to } of waiting) await this.#sendAll(spool.history(from, to));
      await this.#sendChunk(chunk);
      if (!endsReplay) continue;
      for (const { spool, to } of waiting) this.#alongside(this.#sendAll(spool.live(to, this.#gone.signal)));
      waiting = [];
    }
  }

  async #sendStatus(): Promise<void> {
    for (let sent = ""; ; await setTimeout(STATUS_MS, undefined, { signal: this.#gone.signal })) {
      const notice = JSON.stringify({ type: "status", status: await statusOf(this.#state) } satisfies Notice);
      if (notice !== sent) await this.#send((sent = notice));
    }
  }

  async #sendAll(chunks: Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
    for await (const chunk of chunks) await this.#sendChunk(chunk);
  }

  async #sendChunk(chunk: Chunk): Promise<void> {
    const sent = [this.#send(encodeChunk(chunk))];
    const notify = (notice: Notice): void => void sent.push(this.#send(JSON.stringify(notice)));
    if (chunk.kind === "data") {
      notify({ type: "position", source: chunk.source, offset: chunk.offset + chunk.bytes.length, mark: chunk.mark });
    } else if (chunk.kind === "backfill") {
      notify({ type: "backfill", running: chunk.status === "started", omittedFiles: chunk.omittedFiles });
    }
    await Promise.all(sent);
  }

  #send(message: Uint8Array | string): Promise<void> {
    return new Promise((resolve, reject) => this.#socket.send(message, (error) => (error ? reject(error) : resolve())));
  }
}

/** Resolves when the socket is gone and the page's watch is closed. */
export const streamToPage = (socket: WebSocket, url: URL, state: ServerState): Promise<void> =>
  new Page(socket, url, state).stream();
