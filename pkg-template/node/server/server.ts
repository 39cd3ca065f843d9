// The viewer's server, on the loopback interface.
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { reasonOf } from "../errors.js";
import { watch } from "../watch.js";
import { HOST, originOf } from "./address.js";
import { Refusal, checkOrigin, checkToken } from "./guard.js";
import { streamToPage } from "./page.js";
import { type ServerState, answer } from "./routes.js";
import { Spool } from "./spool.js";
import { type Tokens, randomToken } from "./tokens.js";
import { type Reply, contentPolicy, viewerFiles } from "./viewer-files.js";

/** How long a refused request may go on sending. Cutting it off at once would keep the answer from its client. */
const LINGER_MS = 2000;

export interface ServerOptions {
  port: number;
  tokens: Tokens;
  /** Absolute. */
  paths: readonly string[];
  stdin: boolean;
  sample: boolean;
  session: string | undefined;
  backfillFiles: number | undefined;
}

export interface Server {
  /** With the token. */
  url: string;
  /** Leads to `url`, once. A browser's command line can be seen by other users, so it must not hold the token. */
  launchUrl: string;
  /** Where the caller puts its standard input. */
  stdin: Spool | null;
  close: () => Promise<void>;
}

const refusalOf = (error: unknown): Refusal => (error instanceof Refusal ? error : new Refusal(500, reasonOf(error)));

async function respond(
  state: ServerState,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  let reply: Reply;
  try {
    const url = checkOrigin(request);
    response.setHeader("Content-Security-Policy", contentPolicy(url.host));
    reply = await answer(state, url, request);
  } catch (error) {
    const { status, message } = refusalOf(error);
    reply = { status, type: "text/plain; charset=utf-8", body: `${message}\n` };
    setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
  }
  response.statusCode = reply.status ?? 200;
  response.setHeader("Cache-Control", "no-store");
  response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
  response.setHeader("Referrer-Policy", "same-origin");
  response.setHeader("X-Content-Type-Options", "nosniff");
  if (reply.type) response.setHeader("Content-Type", reply.type);
  if (reply.location) response.setHeader("Location", reply.location);
  response.end(reply.body);
}

/** Gives null after refusing the request. */
function checkUpgrade(request: http.IncomingMessage, socket: Duplex, token: string): URL | null {
  try {
    const url = checkOrigin(request);
    checkToken(url, token);
    if (url.pathname !== "/api/stream") throw new Refusal(404, "There is nothing here.");
    return url;
  } catch (error) {
    const { status } = refusalOf(error);
    socket.on("error", () => socket.destroy());
    socket.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    return null;
  }
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { tokens, paths, sample, session, backfillFiles } = options;
  const viewer = viewerFiles();
  const hooks = new Spool("hooks");
  const stdin = options.stdin ? new Spool("stdin") : null;
  const spools = stdin ? [hooks, stdin] : [hooks];
  const server = http.createServer().listen(options.port, HOST);
  await once(server, "listening");

  const files = watch(paths, { session });
  const ticket = randomToken();
  const state: ServerState = { tokens, paths, sample, session, viewer, files, hooks, stdin, pages: new Map(), ticket };
  // Pages send nothing on their socket, and answering pings would queue bytes for one that does not read.
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1, autoPong: false });
  const streams = new Set<Promise<void>>();

  server.on("request", (request, response) => void respond(state, request, response));
  server.on("upgrade", (request, socket, head) => {
    const url = checkUpgrade(request, socket, tokens.viewer);
    if (!url) return;
    sockets.handleUpgrade(request, socket, head, (pageSocket) => {
      const id = url.searchParams.get("page") ?? randomToken();
      const pageFiles = watch(paths, { session, backfillFiles });
      state.pages.set(id, pageFiles);
      const stream = streamToPage(pageSocket, url, pageFiles, spools).finally(() => {
        streams.delete(stream);
        if (state.pages.get(id) === pageFiles) state.pages.delete(id);
      });
      streams.add(stream);
    });
  });

  const origin = originOf((server.address() as AddressInfo).port);
  return {
    url: `${origin}/?token=${tokens.viewer}`,
    launchUrl: `${origin}/launch?ticket=${ticket}`,
    stdin,
    close: async () => {
      server.close();
      server.closeAllConnections();
      for (const socket of sockets.clients) socket.terminate();
      await Promise.all([files.close(), ...streams]);
      for (const spool of spools) spool.close();
    },
  };
}
