// Streams to one page. Nothing is read until the last message has left, so a slow page costs no memory.
import type { WebSocket } from "ws";
import { type Chunk, encodeChunk } from "../../model/chunk.js";
import type { Watch } from "../watch-api.js";
import type { Notice } from "./protocol.js";
import type { Spool } from "./spool.js";

/** Reads the `from` parameters, `<offset>:<source>`, of a page that has reconnected. */
function resumeOffset(url: URL, spool: Spool): number {
  const from = url.searchParams.getAll("from").find((each) => each.endsWith(`:${spool.source}`));
  return Math.min(Number(/^\d+/.exec(from ?? "")?.[0] ?? 0), spool.size);
}

/** Resolves when the socket is gone and the watch is closed. */
export async function streamToPage(socket: WebSocket, url: URL, files: Watch, spools: readonly Spool[]): Promise<void> {
  const gone = new AbortController();
  const leave = (): void => {
    gone.abort();
    socket.terminate();
    void files.close();
  };
  socket.on("close", leave).on("error", leave);

  const send = (message: Uint8Array | string): Promise<void> =>
    new Promise((resolve, reject) => socket.send(message, (error) => (error ? reject(error) : resolve())));
  const notify = (notice: Notice): Promise<void> => send(JSON.stringify(notice));

  async function sendSpooled(chunks: Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
    for await (const chunk of chunks) {
      const sent = [send(encodeChunk(chunk))];
      if (chunk.kind === "data") {
        sent.push(notify({ type: "position", source: chunk.source, offset: chunk.offset + chunk.bytes.length }));
      }
      await Promise.all(sent);
    }
  }

  // What the spools held when the page came joins the first replay of the files, so that it is all judged together.
  let waiting = spools.map((spool) => ({ spool, from: resumeOffset(url, spool), to: spool.size }));
  const following: Promise<void>[] = [];
  try {
    for await (const chunk of files) {
      const endsReplay = chunk.kind === "backfill" && chunk.status === "done";
      if (endsReplay) for (const { spool, from, to } of waiting) await sendSpooled(spool.history(from, to));
      await send(encodeChunk(chunk));
      if (chunk.kind === "backfill")
        await notify({ type: "backfill", running: !endsReplay, omittedFiles: chunk.omittedFiles });
      if (endsReplay) {
        following.push(...waiting.map(({ spool, to }) => sendSpooled(spool.live(to, gone.signal)).catch(leave)));
        waiting = [];
      }
    }
  } catch {
    // A send failed, so the page has left or will reconnect.
  }
  leave();
  await Promise.all([files.close(), ...following]);
}
