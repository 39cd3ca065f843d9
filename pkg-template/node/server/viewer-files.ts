// The built viewer. Its files are read once, so no request ever names a path on disk.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export interface Reply {
  status?: number;
  type?: string;
  body?: Uint8Array | string;
  location?: string;
}

const FOLDER = fileURLToPath(new URL("../../viewer", import.meta.url));

const TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/** Tells the page that it is not a static site. */
const MARKER = '<meta name="swarmlens-server">';

/** By URL path. */
export function viewerFiles(): Map<string, Reply> {
  const index = path.join(FOLDER, "index.html");
  if (!fs.existsSync(index)) throw new Error("The viewer has not been built. Run npm run build.");
  const files = new Map<string, Reply>();
  for (const name of fs.readdirSync(FOLDER, { recursive: true, encoding: "utf8" })) {
    const type = TYPES[path.extname(name)];
    if (type) files.set(`/${name.replaceAll(path.sep, "/")}`, { type, body: fs.readFileSync(path.join(FOLDER, name)) });
  }
  const page = { type: TYPES[".html"], body: fs.readFileSync(index, "utf8").replace("<head>", `<head>${MARKER}`) };
  return files.set("/", page).set("/index.html", page);
}

export const contentPolicy = (host: string): string =>
  [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self'",
    "font-src 'self'",
    "worker-src 'self' blob:",
    "img-src 'self' data: blob:",
    // Not every browser counts a WebSocket as 'self'. A policy cannot name an IPv6 address.
    `connect-src 'self'${host.startsWith("[") ? "" : ` ws://${host}`}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
