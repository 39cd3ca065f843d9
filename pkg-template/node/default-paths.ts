import { homedir } from "node:os";
import path from "node:path";

/** Where Claude Code and Codex keep this user's transcripts. The folders need not exist. */
export function defaultPaths(): string[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  return [
    path.resolve(CLAUDE_CONFIG_DIR || path.join(homedir(), ".claude"), "projects"),
    path.resolve(CODEX_HOME || path.join(homedir(), ".codex"), "sessions"),
  ];
}
