// The watcher's questions about paths and bytes. The answers come from src/readers/classify, which knows the producers.
import { wasmBase64 } from "../generated/wasm-base64.js";
import { type Glue, Instance } from "../model/instance.js";

/** What a file's path says about it. */
export interface Layout {
  role: "main" | "agent" | "sidecar" | "journal" | "state" | "index" | "plain";
  producer: string | null;
  /** The session or thread whose own transcript this can be. */
  id: string | null;
  /** Null when only its records tell. */
  session: string | null;
  project: string | null;
  /** The name of the file that a sidecar describes, or of a transcript's sidecar. */
  partner: string | null;
}

/** The process that writes a state file. */
export interface ClientProcess {
  pid: number;
  /** When it began, in the system's own terms. */
  start: string | null;
  /** The machine and namespace in which `pid` means this process. */
  domain: string | null;
}

/** Whose a file is, by its records. */
export interface Owner {
  session: string | null;
  /** Without `session`: the `id` of a file of the same session. */
  parent: string | null;
  project: string | null;
  process: ClientProcess | null;
}

/** What some records say of one session. */
export interface Summary {
  id: string;
  producer: string;
  title: string | null;
  /** The start of its first prompt. */
  opening: string | null;
  cwd: string | null;
}

/** A wasm memory never shrinks, so an instance that has read more than this at once is dropped. */
const KEPT_BYTES = 4 * 1024 * 1024;

let compiled: WebAssembly.Module | undefined;
let instance: Instance | undefined;

/** The instance is the watcher's own, since `watch` neither waits for `init` nor needs a model in its process. */
function ask<Answer>(question: (glue: Glue) => Answer, input?: Uint8Array): Answer {
  const current = instance ?? new Instance((compiled ??= new WebAssembly.Module(Buffer.from(wasmBase64, "base64"))));
  // One that traps is not used again.
  instance = undefined;
  const answer = current.call(question);
  if (!input || input.length <= KEPT_BYTES) instance = current;
  return answer;
}

export const layoutOf = (path: string): Layout => ask((glue) => glue.layout_of(path) as Layout);

/** How many segments at the end of a path must stay in the names of its sources. */
export const segmentsNeeded = (path: string): number => ask((glue) => glue.segments_needed(path));

/** Undefined asks for more of the file than `head`. */
export const isEventSource = (path: string, head: Uint8Array, whole: boolean): boolean | undefined =>
  ask((glue) => glue.is_event_source(path, head, whole), head);

export const ownerIn = (path: string, head: Uint8Array): Owner | null =>
  ask((glue) => glue.owner_of(path, head) as Owner | null, head);

export const sessionsIn = (path: string, bytes: Uint8Array): Summary[] =>
  ask((glue) => glue.sessions_in(path, bytes) as Summary[], bytes);

/** The mark of a `SourcePosition`. */
export const markOf = (head: Uint8Array, tail: Uint8Array): string => ask((glue) => glue.mark(head, tail));

/** An OTLP request in protobuf as one line of JSON. Undefined if it is not one. */
export const otlpToJson = (request: Uint8Array): string | undefined =>
  ask((glue) => glue.otlp_to_json(request), request);

export const isTranscript = ({ role }: Layout): boolean => role === "main" || role === "agent" || role === "plain";
