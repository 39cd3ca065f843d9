// Follows a stream over HTTP, such as the events of `opencode serve`.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { setTimeout } from "node:timers/promises";
import { reasonOf } from "./errors.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
/** Where a server that was named by its origin alone is asked next. */
const USUAL_PATH = "/event";
/** Ends an event that a lost connection cut off, so that it does not run into the next. */
const EVENT_END = Buffer.from("\n\n");

/** Without its password and query, which may be secret. */
export const shownUrl = (url: URL): string => url.origin + url.pathname.replace(/^\/$/, "");

/** Asking again would give the same answer. */
class WrongAnswer extends Error {}

const isWebPage = ({ headers }: http.IncomingMessage): boolean => /^text\/html/i.test(headers["content-type"] ?? "");

/** `fetch` would refuse a URL with a password, and give up on a stream that is quiet for five minutes. */
async function request(url: URL, signal: AbortSignal): Promise<http.IncomingMessage> {
  const headers = { accept: "text/event-stream, application/x-ndjson, application/json" };
  const asked = (url.protocol === "https:" ? https : http).get(url, { headers, signal, agent: false });
  const [response] = (await once(asked, "response")) as [http.IncomingMessage];
  // From here on the response reports them.
  asked.on("error", () => undefined);
  const { statusCode = 0 } = response;
  if (statusCode < 300 && !isWebPage(response)) return response;
  response.destroy();
  if (statusCode >= 500) throw new Error(`it answered ${statusCode}`);
  if (url.pathname !== "/" || (statusCode >= 300 && statusCode !== 404)) {
    throw new WrongAnswer(statusCode < 300 ? "it is a web page, not a stream of events" : `it answered ${statusCode}`);
  }
  return request(new URL(USUAL_PATH + url.search, url), signal);
}

/**
 * Gives the bytes of the answer. A stream of server-sent events is opened again whenever it is lost, and so is a server
 * that cannot be reached; `onWait` is told why, and gets null once it answers. Throws if the server refuses.
 */
export async function* followUrl(
  url: URL,
  signal: AbortSignal,
  onWait: (reason: string | null) => void,
): AsyncGenerator<Uint8Array> {
  for (let retryMs = FIRST_RETRY_MS; !signal.aborted; retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS)) {
    let [reason, wasOpen] = ["its stream ended", false];
    try {
      const response = await request(url, signal);
      const openedAt = performance.now();
      wasOpen = true;
      onWait(null);
      for await (const bytes of response) {
        if (performance.now() - openedAt > LONGEST_RETRY_MS) retryMs = FIRST_RETRY_MS;
        yield bytes as Buffer;
      }
      if (!/^text\/event-stream/i.test(response.headers["content-type"] ?? "") || response.statusCode === 204) return;
    } catch (error) {
      if (error instanceof WrongAnswer) throw error;
      reason = wasOpen ? "the connection was lost" : reasonOf(error);
    }
    if (signal.aborted) return;
    if (wasOpen) yield EVENT_END;
    onWait(reason);
    await setTimeout(retryMs, undefined, { signal }).catch(() => undefined);
  }
}
