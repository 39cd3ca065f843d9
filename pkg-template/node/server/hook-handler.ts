// Takes hook POSTs in a host's own server.
import type { IncomingMessage, ServerResponse } from "node:http";
import { SwarmError } from "../../model/errors.js";
import { bytesOf } from "../../model/chunk.js";
import { jsonIn, readBody, requireObject } from "./bodies.js";
import { Refusal, checkOrigin, checkToken, refusalOf, stopSoon } from "./guard.js";

/** A hook with the time at which it came, since it has none of its own. `swarm.ingest` takes it as it is. */
export interface ReceivedHook {
  received_at: number;
  payload: Record<string, unknown>;
}

export interface HookHandlerOptions {
  /**
   * What a request must give as `?token=` or in the header `x-swarmlens-token`. Without one, only requests from this
   * machine to 127.0.0.1 or localhost are taken, and none from the pages of another origin.
   */
  token?: string;
}

const LOOPBACK_ADDRESS = /^(?:::1|(?:::ffff:)?127\.[\d.]+)$/;

/** A framework such as Express may have read the body already. */
async function payloadOf(request: IncomingMessage & { body?: unknown }): Promise<unknown> {
  if (!request.readableEnded) return jsonIn(await readBody(request));
  const bytes = typeof request.body === "string" ? Buffer.from(request.body) : bytesOf(request.body);
  return bytes ? jsonIn(bytes) : request.body;
}

export async function receiveHook(request: IncomingMessage): Promise<ReceivedHook> {
  const payload = requireObject(await payloadOf(request));
  return { received_at: Date.now(), payload };
}

function checkSender(request: IncomingMessage, token: string | undefined): void {
  if (token !== undefined) return checkToken(request, token);
  checkOrigin(request);
  if (LOOPBACK_ADDRESS.test(request.socket.remoteAddress ?? "")) return;
  throw new Refusal(403, "Hooks from other machines need a token.");
}

/**
 * Makes a request listener that passes each hook to `onHook`, and answers 204 with no body, which a client would take
 * for the hook's output. If `onHook` throws or rejects, the answer is 500.
 */
export function hookHandler(
  onHook: (hook: ReceivedHook) => unknown,
  options: HookHandlerOptions = {},
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const { token } = options;
  if (typeof onHook !== "function") {
    throw new SwarmError("invalid-argument", "hookHandler takes a function, such as (hook) => swarm.ingest(hook).");
  }
  if (token !== undefined && (typeof token !== "string" || token === "")) {
    throw new SwarmError("invalid-option", "token must be a string that is not empty.");
  }
  return async (request, response) => {
    try {
      checkSender(request, token);
      if (request.method !== "POST") throw new Refusal(405, "Use POST.");
      await onHook(await receiveHook(request));
      response.writeHead(204).end();
    } catch (error) {
      const { status, message } = refusalOf(error);
      stopSoon(request);
      response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${message}\n`);
    }
  };
}
