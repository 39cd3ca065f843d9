// Where the clients keep this user's sessions.
import { homedir } from "node:os";
import path from "node:path";

const homeOf = (variable: string, name: string): string =>
  path.resolve(process.env[variable] || path.join(homedir(), name));

/** Claude Code keeps a file here for each of its processes. */
export const liveStateFolder = (): string => path.join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "sessions");

/** They need not exist. None of them is a client's whole folder, which holds its credentials. */
export function defaultPaths(): string[] {
  const codex = homeOf("CODEX_HOME", ".codex");
  return [
    path.join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "projects"),
    liveStateFolder(),
    path.join(codex, "sessions"),
    path.join(codex, "archived_sessions"),
    path.join(codex, "session_index.jsonl"),
    path.join(homeOf("GEMINI_CLI_HOME", ""), ".gemini", "tmp"),
    path.join(homeOf("COPILOT_HOME", ".copilot"), "session-state"),
  ];
}
