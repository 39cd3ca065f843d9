// What the commands that follow paths have in common.
import { existsSync } from "node:fs";
import path from "node:path";
import { defaultPaths } from "../node/default-paths.js";
import { say } from "./say.js";
import { UsageError } from "./usage.js";

export interface Followed {
  /** Absolute. */
  paths: string[];
  stdin: boolean;
  /** No path was given, and the user has no Claude Code or Codex folder. */
  noFolders: boolean;
}

/** Says which of the paths are not there. They are followed all the same, since an agent may be about to make them. */
export function followed(given: string[], session: string | undefined): Followed {
  if (given.includes("")) throw new UsageError("A path cannot be empty.");
  if (session === "") throw new UsageError("--session takes a session's id.");
  if (given.length === 0) {
    const paths = defaultPaths();
    const noFolders = !paths.some((each) => existsSync(each));
    if (noFolders) say(`Found no Claude Code or Codex folder. Waiting for ${paths.join(" or ")}.`);
    return { paths, stdin: false, noFolders };
  }
  const named = given.filter((each) => each !== "-");
  for (const each of named) if (!existsSync(each)) say(`${each} does not exist yet. Waiting for it.`);
  return { paths: named.map((each) => path.resolve(each)), stdin: given.includes("-"), noFolders: false };
}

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
