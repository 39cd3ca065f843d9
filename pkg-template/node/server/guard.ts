// What a request must show before it is answered.
import type { IncomingMessage } from "node:http";
import { reasonOf } from "../errors.js";
import { isToken } from "./tokens.js";

/** Becomes an answer with this status and the message as its body. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const refusalOf = (error: unknown): Refusal =>
  error instanceof Refusal ? error : new Refusal(500, reasonOf(error));

/** Not every exporter of traces keeps the query of its endpoint, so a header can hold the token too. */
export const TOKEN_HEADER = "x-swarmlens-token";

/** How long a refused request may go on sending. Cutting it off at once would keep the answer from its client. */
const LINGER_MS = 2000;

export function stopSoon(request: IncomingMessage): void {
  setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
}

/** Any port will do, so that the viewer can be reached through a forwarded one. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i;

/** Refuses other sites' pages, and names that were rebound to this machine. Gives the request's URL. */
export function checkOrigin({ headers: { host = "", origin }, url = "" }: IncomingMessage): URL {
  if (!LOOPBACK_HOST.test(host)) throw new Refusal(403, "This server answers to 127.0.0.1 and localhost only.");
  const own = `http://${host.toLowerCase()}`;
  if (origin !== undefined && origin !== own) throw new Refusal(403, "Pages of other origins may not use this server.");
  if (!url.startsWith("/") || !URL.canParse(own + url)) throw new Refusal(400, "This is not a path.");
  return new URL(own + url);
}

export function checkToken({ url = "", headers }: IncomingMessage, token: string): void {
  const inQuery = new URLSearchParams(/\?(.*)/.exec(url)?.[1]).get("token");
  if (isToken(inQuery ?? String(headers[TOKEN_HEADER] ?? ""), token)) return;
  throw new Refusal(401, "The token is missing or wrong. Use the URL that swarmlens printed.");
}
