// What the commands that follow paths have in common.
import { existsSync } from "node:fs";
import path from "node:path";
import { isatty } from "node:tty";
import { defaultPaths } from "../node/default-paths.js";
import { say } from "./say.js";
import { UsageError } from "./usage.js";

/** How much history the commands replay. A page reads it in about a second. */
export const DEFAULT_BACKFILL_BYTES = 128 * 1024 * 1024;

export interface Followed {
  /** Absolute. */
  paths: string[];
  urls: URL[];
  stdin: boolean;
  /** No path was given, and the user has no client's folder. */
  noFolders: boolean;
}

const isUrl = (given: string): boolean => /^[a-z][a-z\d+.-]+:\/\//i.test(given);

function urlOf(given: string): URL {
  if (/^https?:/i.test(given) && URL.canParse(given)) return new URL(given);
  throw new UsageError("A URL must be a whole http:// or https:// address.");
}

/** Says which of the paths are not there. They are followed all the same, since an agent may be about to make them. */
export function followed(given: string[], session: string | undefined): Followed {
  if (given.includes("")) throw new UsageError("A path cannot be empty.");
  if (session === "") throw new UsageError("--session takes a session's id.");
  if (given.length === 0) {
    const paths = defaultPaths();
    const noFolders = !paths.some((each) => existsSync(each));
    if (noFolders) {
      say(
        `Found no Claude Code or Codex folder, nor one of Gemini CLI or Copilot CLI. Waiting for ${paths.join(", ")}.`,
      );
    }
    return { paths, urls: [], stdin: false, noFolders };
  }
  const urls = given.filter(isUrl).map(urlOf);
  const named = given.filter((each) => each !== "-" && !isUrl(each));
  for (const each of named) if (!existsSync(each)) say(`${each} does not exist yet. Waiting for it.`);
  return { paths: named.map((each) => path.resolve(each)), urls, stdin: given.includes("-"), noFolders: false };
}

/** Says so if something is piped in that was not asked for. It is drained until `signal` aborts, or its writer would hang. */
export function ignoreInput(signal: AbortSignal): void {
  if (isatty(0)) return;
  process.stdin.once("data", () => say("Standard input is ignored. To follow it, add - to the command."));
  process.stdin.on("error", () => undefined);
  signal.addEventListener("abort", () => process.stdin.destroy());
}

export const waitingFor = (name: string, reason: string): string =>
  `Waiting for ${name}: ${reason}. Is its server running?`;

/** Resolves on Ctrl-C or a request to end. A second one ends the process at once. */
export function interruption(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}
