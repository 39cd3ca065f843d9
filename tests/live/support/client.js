// Talks to a server that a test started, without a browser.
import { once } from "node:events";
import http from "node:http";
import { WebSocket } from "ws";
import { decodeChunk } from "../../../pkg/model/chunk.js";
import { Mirror } from "./mirror.js";

/** Unlike `fetch`, this sends the path and the headers as they are given. */
export async function request({ url }, path, { method = "GET", headers, body } = {}) {
  const sent = http.request({ host: url.hostname, port: url.port, path, method, headers, agent: false }).end(body);
  const [response] = await once(sent, "response");
  sent.on("error", () => undefined);
  const text = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, text };
}

export const streamUrl = ({ url, token }, query = "") => `ws://${url.host}/api/stream?token=${token}&page=p1${query}`;

/** The status with which a socket is answered. */
export function socketStatus(address, options) {
  return new Promise((resolve) => {
    const socket = new WebSocket(address, options).on("error", () => undefined);
    const settle = (response) => {
      resolve(response.statusCode);
      socket.terminate();
    };
    socket.on("upgrade", settle).on("unexpected-response", (_, response) => settle(response));
  });
}

/** Follows the stream as a page does. */
export function openStream(t, server, query) {
  const mirror = new Mirror();
  const notices = [];
  const statuses = [];
  const socket = new WebSocket(streamUrl(server, query)).on("error", () => undefined);
  socket.on("message", (data, isBinary) => {
    if (isBinary) return mirror.take(decodeChunk(data));
    const notice = JSON.parse(data);
    notices.push(notice);
    if (notice.type === "status") statuses.push(notice.status);
    mirror.changed();
  });
  t.after(() => socket.terminate());
  return { socket, mirror, notices, statuses };
}

/** Starts a server of the test's own. */
export async function listen(t, listener) {
  const server = http.createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: new URL(`http://127.0.0.1:${server.address().port}`) };
}
