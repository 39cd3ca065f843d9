import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { once } from "node:events";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves a folder on a free loopback port, with an empty page at its root.
 * @param {string} folder
 * @param {Map<string, Uint8Array>} [extras] Further bodies, by their path.
 */
export async function serveFolder(folder, extras = new Map()) {
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const file = path.join(folder, pathname);
    if (extras.has(pathname)) response.end(extras.get(pathname));
    else if (pathname === "/") response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>");
    else if (pathname === "/favicon.ico") response.writeHead(204).end();
    else if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) response.writeHead(404).end();
    else
      response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(fs.readFileSync(file));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, close: () => void server.close().closeAllConnections() };
}
