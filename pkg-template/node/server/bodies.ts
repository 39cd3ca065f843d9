// What a request may carry.
import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { codeOf } from "../errors.js";
import { Refusal } from "./guard.js";

/** The most that a body holds, as it is sent and once it is decompressed. */
export const MAX_BODY_BYTES = 16 * 1024 * 1024;

const tooLarge = (): Refusal => new Refusal(413, `The body is larger than ${MAX_BODY_BYTES} bytes.`);

/** Never holds more than the limit, whatever length the request claims. */
function readRaw(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let length = 0;
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return reject(tooLarge());
    request.on("data", (part: Buffer) => {
      length += part.length;
      if (length <= MAX_BODY_BYTES) parts.push(part);
      else reject(tooLarge());
    });
    request.on("end", () => resolve(Buffer.concat(parts)));
    request.on("error", reject);
  });
}

export async function readBody(request: IncomingMessage): Promise<Buffer> {
  const encoding = request.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding !== "identity" && encoding !== "gzip") throw new Refusal(415, "The body must be plain or gzip.");
  const body = await readRaw(request);
  if (encoding === "identity") return body;
  return promisify(gunzip)(body, { maxOutputLength: MAX_BODY_BYTES }).catch((error: unknown) => {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : new Refusal(400, "The body is not whole gzip data.");
  });
}

/** Undefined for anything but JSON. */
export function jsonIn(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

export function requireObject(value: unknown): Record<string, unknown> {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Record<string, unknown>;
  throw new Refusal(400, "The body must be one JSON object.");
}
