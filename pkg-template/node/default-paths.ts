// Where the clients keep this user's sessions.
import { homedir } from "node:os";
import path from "node:path";

const homeOf = (variable: string, name: string): string =>
  path.resolve(process.env[variable] || path.join(homedir(), name));

/** Claude Code keeps a file here for each of its processes. */
export const liveStateFolder = (): string => path.join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "sessions");

/** The transcripts of Claude Code and of Codex. */
const chiefPaths = (): string[] => [
  path.join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "projects"),
  path.join(homeOf("CODEX_HOME", ".codex"), "sessions"),
];

/** Those of `paths` whose absence is not worth telling: of the defaults, all but the chief ones. */
export function minorPaths(paths: readonly string[]): readonly string[] {
  const chief = chiefPaths();
  return defaultPaths().every((each) => paths.includes(each)) ? paths.filter((each) => !chief.includes(each)) : [];
}

/** They need not exist. None of them is a client's whole folder, which holds its credentials. */
export function defaultPaths(): string[] {
  const codex = homeOf("CODEX_HOME", ".codex");
  return [
    ...chiefPaths(),
    liveStateFolder(),
    path.join(codex, "archived_sessions"),
    path.join(codex, "session_index.jsonl"),
    path.join(homeOf("GEMINI_CLI_HOME", ""), ".gemini", "tmp"),
    path.join(homeOf("COPILOT_HOME", ".copilot"), "session-state"),
  ];
}
