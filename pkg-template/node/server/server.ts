// The viewer's server, on the loopback interface.
import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import { noSuchSession } from "../sessions.js";
import { FolderWatch } from "../watch.js";
import { HOST, originOf } from "./address.js";
import { MAX_BODY_BYTES } from "./bodies.js";
import { Refusal, checkOrigin, checkToken, refusalOf, stopSoon } from "./guard.js";
import { streamToPage } from "./page.js";
import { Received } from "./received.js";
import { type Following, type ServerState, answer, spoolsOf } from "./routes.js";
import { findSession } from "./status.js";
import { type Tokens, randomToken } from "./tokens.js";
import { type Reply, contentPolicy, viewerFiles } from "./viewer-files.js";

export interface ServerOptions extends Following {
  port: number;
  tokens: Tokens;
  /** Where hooks and traces outlast a restart. */
  receivedFolder: string | null;
}

export interface Server {
  /** With the token. */
  url: string;
  /** Leads to `url`, once. A browser's command line can be seen by other users, so it must not hold the token. */
  launchUrl: string;
  /** What its user should know once the paths have been searched. */
  warnings: () => Promise<string[]>;
  close: () => Promise<void>;
}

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
    stopSoon(request);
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
    checkToken(request, token);
    if (url.pathname !== "/api/stream") throw new Refusal(404, "There is nothing here.");
    return url;
  } catch (error) {
    const { status } = refusalOf(error);
    socket.on("error", () => socket.destroy());
    socket.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    return null;
  }
}

/** The same for two runs of one command line. */
function nameFeed({ paths, inputs, session, sample }: Following): string {
  const followed = JSON.stringify([paths.toSorted(), inputs.map(({ status }) => status.name), session, sample]);
  return createHash("sha256").update(followed).digest("hex").slice(0, 16);
}

async function warningsOf(state: ServerState): Promise<string[]> {
  const problems = [...state.received.problems, ...(await state.files.problems())];
  if (state.session === undefined || (await findSession(state))) return problems;
  return [...problems, noSuchSession(state.session)];
}

export async function startServer({ port, tokens, receivedFolder, ...following }: ServerOptions): Promise<Server> {
  const viewer = viewerFiles();
  const feed = nameFeed(following);
  const received = new Received(receivedFolder, feed);
  const server = http.createServer().listen(port, HOST);
  await once(server, "listening");

  const files = new FolderWatch(following.paths, { session: following.session });
  const ticket = randomToken();
  const state: ServerState = {
    ...following,
    tokens,
    // What an input gave goes with the run.
    feed: following.inputs.length > 0 ? randomToken() : feed,
    sessionFound: false,
    viewer,
    files,
    received,
    pages: new Map(),
    ticket,
  };
  // Answering pings would queue bytes for a page that does not read.
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_BODY_BYTES, autoPong: false });
  const streams = new Set<Promise<void>>();

  server.on("request", (request, response) => void respond(state, request, response));
  server.on("upgrade", (request, socket, head) => {
    const url = checkUpgrade(request, socket, tokens.viewer);
    if (!url) return;
    sockets.handleUpgrade(request, socket, head, (pageSocket) => {
      const stream = streamToPage(pageSocket, url, state).finally(() => streams.delete(stream));
      streams.add(stream);
    });
  });

  const origin = originOf((server.address() as AddressInfo).port);
  return {
    url: `${origin}/?token=${tokens.viewer}`,
    launchUrl: `${origin}/launch?ticket=${ticket}`,
    warnings: () => warningsOf(state),
    close: async () => {
      server.close();
      server.closeAllConnections();
      for (const socket of sockets.clients) socket.terminate();
      await Promise.all([files.close(), ...streams]);
      for (const spool of spoolsOf(state)) spool.close();
    },
  };
}
