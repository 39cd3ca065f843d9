// Which session a file belongs to.
import { agentKey, isTranscript } from "./layout.js";
import { readContent } from "./reading.js";
import type { WatchedFile } from "./root.js";
import type { WatchedSession } from "./watch-api.js";

/** The ids that are looked for come before the long text of a first record. */
const HEAD_BYTES = 64 * 1024;
/** Ends a chain of parents that runs in a circle. */
const DEEPEST = 64;

/** The first value of a key. Quotes inside strings are escaped, so an agent's text cannot pass for a key. */
function valueOf(key: string, json: string): string | null {
  const quoted = new RegExp(`"${key}"\\s*:\\s*("(?:[^"\\\\]|\\\\.)+")`).exec(json)?.[1];
  return quoted === undefined ? null : (JSON.parse(quoted) as string);
}

/** The files of one moment. It looks into a file only when the path does not name the session, and only once. */
export class Catalog {
  readonly #list: () => WatchedFile[];
  #byId: Map<string | null, WatchedFile> | undefined;

  constructor(list: () => WatchedFile[]) {
    this.#list = list;
  }

  /** Null while the file is too short to tell, or cannot be read. */
  async sessionOf(file: WatchedFile, depth = 0): Promise<string | null> {
    try {
      file.session ??= await this.#peek(file, depth);
    } catch {
      // Whoever reads the file reports why it cannot be read.
    }
    return file.session;
  }

  async filesOf(session: string, among = this.#list()): Promise<WatchedFile[]> {
    const files: WatchedFile[] = [];
    for (const file of among) if ((await this.sessionOf(file)) === session) files.push(file);
    return files;
  }

  async sessions(isOmitted: (file: WatchedFile) => boolean): Promise<WatchedSession[]> {
    const sessions = new Map<string, WatchedSession>();
    /** A plain file is a main transcript only if a session's folder has its name. */
    const certain = new Set<string>();
    for (const file of this.#list()) {
      const id = await this.sessionOf(file);
      if (id === null) continue;
      if (file.role !== "plain") certain.add(id);
      const session = sessions.get(id) ?? { id, project: null, modifiedAt: 0, bytes: 0, files: 0, omittedFiles: 0 };
      sessions.set(id, session);
      if (file.id === id || session.project === null) session.project = file.project;
      session.modifiedAt = Math.max(session.modifiedAt, Math.round(file.modifiedAt));
      session.bytes += file.size;
      if (isTranscript(file)) session.files += 1;
      if (isOmitted(file)) session.omittedFiles += 1;
    }
    return [...sessions.values()].filter(({ id }) => certain.has(id)).toSorted((a, b) => b.modifiedAt - a.modifiedAt);
  }

  async #peek(file: WatchedFile, depth: number): Promise<string | null> {
    if (file.role === "sidecar") {
      const transcript = file.root.files.get(`${agentKey(file.path)}.jsonl`);
      return transcript ? this.sessionOf(transcript) : null;
    }
    const bytes = await readContent(file, 0, HEAD_BYTES);
    const head = new TextDecoder().decode(bytes);
    // Old Claude Code versions keep subagents beside the main transcript.
    if (file.id === null) return valueOf("sessionId", head);

    // A forked Codex thread goes on with its parent's first record, so only its own counts.
    const lineEnd = head.indexOf("\n");
    if (lineEnd < 0 && bytes.length < HEAD_BYTES) return null;
    const first = lineEnd < 0 ? head : head.slice(0, lineEnd);
    file.project = valueOf("cwd", first);
    const parent = valueOf("parent_thread_id", first);
    if (parent === null) return file.id;
    const top = valueOf("session_id", first);
    if (top !== null) return top;
    this.#byId ??= new Map(this.#list().map((each) => [each.id, each]));
    const parentFile = this.#byId.get(parent);
    return parentFile && depth < DEEPEST ? this.sessionOf(parentFile, depth + 1) : parent;
  }
}
