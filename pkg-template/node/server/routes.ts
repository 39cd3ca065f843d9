// What the server answers.
import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import type { Watch } from "../watch-api.js";
import { Refusal, checkToken, readBody } from "./guard.js";
import type { ServerStatus } from "./protocol.js";
import type { Spool } from "./spool.js";
import { type Tokens, isToken } from "./tokens.js";
import type { Reply } from "./viewer-files.js";

const MAX_HOOK_BYTES = 16 * 1024 * 1024;

export interface ServerState {
  readonly tokens: Tokens;
  readonly paths: readonly string[];
  readonly sample: boolean;
  /** Only hooks of this session are kept. */
  readonly session: string | undefined;
  readonly viewer: ReadonlyMap<string, Reply>;
  /** Is never iterated. It serves reads, and keeps the list of files warm between pages. */
  readonly files: Watch;
  readonly hooks: Spool;
  readonly stdin: Spool | null;
  /** Each page's own watch, by the id that the page chose. */
  readonly pages: Map<string, Watch>;
  /** Is exchanged for the viewer's token, once. */
  ticket: string | null;
}

type Handler = (state: ServerState, url: URL, request: IncomingMessage) => Reply | Promise<Reply>;

const json = (value: unknown): Reply => ({ type: "application/json", body: JSON.stringify(value) });

function watchOfPage({ pages }: ServerState, url: URL): Watch {
  const watch = pages.get(url.searchParams.get("page") ?? "");
  if (!watch) throw new Refusal(404, "This page is not connected.");
  return watch;
}

const status: Handler = ({ paths, stdin, sample }) =>
  json({
    paths: paths.map((path) => ({ path, exists: existsSync(path) })),
    stdin: stdin !== null,
    sample,
  } satisfies ServerStatus);

const read: Handler = async ({ files, hooks, stdin }, { searchParams }) => {
  const place = {
    source: searchParams.get("source") ?? "",
    offset: Number(searchParams.get("offset") ?? NaN),
    length: Number(searchParams.get("length") ?? NaN),
  };
  const body = hooks.read(place) ?? stdin?.read(place) ?? (await files.read(place));
  if (!body) throw new Refusal(404, "No watched source has these bytes.");
  return { type: "application/octet-stream", body };
};

const sessions: Handler = async (state, url) => json(await watchOfPage(state, url).sessions());

const open: Handler = async (state, url) => {
  if (await watchOfPage(state, url).open(url.searchParams.get("session") ?? "")) return { status: 204 };
  throw new Refusal(404, "There is no such session.");
};

function objectIn(body: Buffer): { session_id?: unknown } {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(body));
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  } catch {
    // Refused below, like any other body that is not an object.
  }
  throw new Refusal(400, "The body must be one JSON object.");
}

/** Hooks have no time of their own, so each is kept with the time it came. Any body would land in the transcript. */
const hook: Handler = async ({ hooks, session }, _, request) => {
  const payload = objectIn(await readBody(request, MAX_HOOK_BYTES));
  if (session === undefined || payload.session_id === session) {
    const now = Date.now();
    hooks.append(Buffer.from(`${JSON.stringify({ received_at: now, payload })}\n`), now);
  }
  return { status: 204 };
};

const launch: Handler = (state, url) => {
  const valid = state.ticket !== null && isToken(url.searchParams.get("ticket"), state.ticket);
  if (!valid) throw new Refusal(401, "This link works only once. Use the URL that swarmlens printed.");
  state.ticket = null;
  return { status: 303, location: `/?token=${state.tokens.viewer}` };
};

const ROUTES = new Map<string, { method: string; token: keyof Tokens | null; handle: Handler }>([
  ["/api/status", { method: "GET", token: "viewer", handle: status }],
  ["/api/read", { method: "GET", token: "viewer", handle: read }],
  ["/api/sessions", { method: "GET", token: "viewer", handle: sessions }],
  ["/api/open", { method: "POST", token: "viewer", handle: open }],
  ["/hook", { method: "POST", token: "hooks", handle: hook }],
  ["/launch", { method: "GET", token: null, handle: launch }],
]);

/** Throws a `Refusal`. */
export async function answer(state: ServerState, url: URL, request: IncomingMessage): Promise<Reply> {
  const route = ROUTES.get(url.pathname);
  if (!route) {
    const file = state.viewer.get(url.pathname);
    if (file && (request.method === "GET" || request.method === "HEAD")) return file;
    throw new Refusal(404, "There is nothing here.");
  }
  if (route.token) checkToken(url, state.tokens[route.token]);
  if (request.method !== route.method) throw new Refusal(405, `Use ${route.method}.`);
  return route.handle(state, url, request);
}
