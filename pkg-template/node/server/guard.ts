// What a request must show before it is answered.
import type { IncomingMessage } from "node:http";
import { isToken } from "./tokens.js";

/** Becomes an answer with this status and the message as its body. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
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

export function checkToken(url: URL, token: string): void {
  if (isToken(url.searchParams.get("token"), token)) return;
  throw new Refusal(401, "The token is missing or wrong. Use the URL that swarmlens printed.");
}

/** Never holds more than `limit` bytes, whatever length the request claims. */
export function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let length = 0;
    const refuse = (): void => reject(new Refusal(413, `The body is larger than ${limit} bytes.`));
    if (Number(request.headers["content-length"]) > limit) return refuse();
    request.on("data", (part: Buffer) => {
      length += part.length;
      if (length <= limit) parts.push(part);
      else refuse();
    });
    request.on("end", () => resolve(Buffer.concat(parts)));
    request.on("error", reject);
  });
}
