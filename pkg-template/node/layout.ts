// What a file's path says about it, in the folders of Claude Code and Codex.
import path from "node:path";
import { sessionIndex, withoutCompression } from "./names.js";

export interface Layout {
  /**
   * `agent` is a subagent's transcript or a Codex rollout, `main` a main Claude Code transcript, and `journal` a
   * workflow's journal or run file. Anything else is `plain`.
   */
  role: "agent" | "sidecar" | "main" | "journal" | "plain";
  /** The session or thread whose own transcript this can be. */
  id: string | null;
  /** Null when only the file's first record tells. */
  session: string | null;
  project: string | null;
}

const UUID_AT_END = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function layoutOf(file: string): Layout {
  const segments = withoutCompression(file).split(path.sep);
  const name = segments.at(-1) ?? "";
  const stem = name.replace(/\.[^.]*$/, "");
  const uuid = UUID_AT_END.exec(stem)?.[0] ?? null;
  const folder = segments.at(-2) ?? null;
  const at = sessionIndex(segments);
  const inSession = { id: null, session: segments[at] ?? null, project: at < 0 ? folder : (segments[at - 1] ?? null) };

  if (/^agent-.*\.meta\.json$/.test(name)) return { role: "sidecar", ...inSession };
  if (/^agent-.*\.jsonl$/.test(name)) return { role: "agent", ...inSession };
  if (at >= 0 && (name === "journal.jsonl" || (folder === "workflows" && name.endsWith(".json")))) {
    return { role: "journal", ...inSession };
  }
  if (name.startsWith("rollout-") && uuid) return { role: "agent", id: uuid, session: null, project: null };
  return { role: stem === uuid ? "main" : "plain", id: stem, session: stem, project: folder };
}

/** The same for an agent's transcript, compressed or not, and its sidecar. */
export const agentKey = (file: string): string => withoutCompression(file).replace(/\.(?:meta\.json|jsonl)$/, "");

export const isTranscript = ({ role }: Layout): boolean => role !== "sidecar" && role !== "journal";
