// What the server answers.
import type { IncomingMessage } from "node:http";
import type { FolderWatch } from "../watch.js";
import { jsonIn, readBody } from "./bodies.js";
import { Refusal, checkToken } from "./guard.js";
import { receiveHook } from "./hook-handler.js";
import type { Input } from "./input.js";
import type { ServerStatus } from "./protocol.js";
import type { Received } from "./received.js";
import type { Spool } from "./spool.js";
import { statusOf } from "./status.js";
import { type Tokens, isToken } from "./tokens.js";
import { receiveTraces } from "./traces.js";
import type { Reply } from "./viewer-files.js";

/** What the command was asked to follow. */
export interface Following {
  /** Absolute. */
  readonly paths: readonly string[];
  readonly inputs: readonly Input[];
  /** One of the inputs is standard input. */
  readonly stdin: boolean;
  readonly sample: boolean;
  /** Only the files and hooks of this session are kept. */
  readonly session: string | undefined;
  readonly backfillFiles: number | undefined;
  readonly backfillBytes: number;
  readonly prices?: ServerStatus["prices"];
}

export interface ServerState extends Following {
  readonly tokens: Tokens;
  /** As in `ServerStatus`. */
  readonly feed: string;
  sessionFound: boolean;
  readonly viewer: ReadonlyMap<string, Reply>;
  /** Is never iterated. It serves reads, and keeps the list of files warm between pages. */
  readonly files: FolderWatch;
  readonly received: Received;
  /** Each page's own watch, by the id that the page chose. */
  readonly pages: Map<string, FolderWatch>;
  /** Is exchanged for the viewer's token, once. */
  ticket: string | null;
}

export const spoolsOf = ({ received, inputs }: ServerState): Spool[] => [
  ...received.all,
  ...inputs.flatMap(({ spools }) => spools),
];

type Handler = (state: ServerState, url: URL, request: IncomingMessage) => Reply | Promise<Reply>;

const json = (value: unknown): Reply => ({ type: "application/json", body: JSON.stringify(value) });

function watchOfPage({ pages }: ServerState, url: URL): FolderWatch {
  const watch = pages.get(url.searchParams.get("page") ?? "");
  if (!watch) throw new Refusal(404, "This page is not connected.");
  return watch;
}

const status: Handler = async (state) => json(await statusOf(state));

const read: Handler = async (state, { searchParams }) => {
  const place = {
    source: searchParams.get("source") ?? "",
    offset: Number(searchParams.get("offset") ?? NaN),
    length: Number(searchParams.get("length") ?? NaN),
  };
  const spool = spoolsOf(state).find(({ source }) => source === place.source);
  const body = await (spool ?? state.files).read(place);
  if (!body) throw new Refusal(404, "No watched source has these bytes.");
  return { type: "application/octet-stream", body };
};

const sessions: Handler = async (state, url) => json(await watchOfPage(state, url).sessions());

/** The query names one session, or else the body is a JSON list of them. */
const open: Handler = async (state, url, request) => {
  const ids = url.searchParams.get("session") ?? jsonIn(await readBody(request));
  if (await watchOfPage(state, url).openAll([ids].flat().map(String))) return { status: 204 };
  throw new Refusal(404, "There is no such session.");
};

/** Any body in the answer would land in the transcript. */
const hook: Handler = async ({ received, session }, _, request) => {
  const record = await receiveHook(request);
  if (session === undefined || record.payload.session_id === session) {
    received.hooks.append(Buffer.from(`${JSON.stringify(record)}\n`), record.received_at);
  }
  return { status: 204 };
};

const traces: Handler = async ({ received }, _, request) => {
  const { line, reply } = await receiveTraces(request);
  if (line !== "") received.traces.append(Buffer.from(`${line}\n`), Date.now());
  return reply;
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
  ["/v1/traces", { method: "POST", token: "hooks", handle: traces }],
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
  if (route.token) checkToken(request, state.tokens[route.token]);
  if (request.method !== route.method) throw new Refusal(405, `Use ${route.method}.`);
  return route.handle(state, url, request);
}
