// The hooks and traces that were sent to the server. Nobody sends them again, so they outlast a restart.
import fs from "node:fs";
import path from "node:path";
import { reasonOf } from "../errors.js";
import { Spool, freshSource } from "./spool.js";

const KEPT_MS = 24 * 60 * 60_000;

/** Its files are called `<feed>.<source>`. Those that nothing has been added to for a day are deleted. */
function earlierIn(folder: string, feed: string): Spool[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const found = names.flatMap((name) => {
    const file = path.join(folder, name);
    const { mtimeMs = 0 } = fs.statSync(file, { throwIfNoEntry: false }) ?? {};
    if (Date.now() - mtimeMs > KEPT_MS) fs.rmSync(file, { force: true });
    else if (name.startsWith(`${feed}.`)) return { file, mtimeMs, source: name.slice(feed.length + 1) };
    return [];
  });
  return found.toSorted((a, b) => a.mtimeMs - b.mtimeMs).map(({ file, source }) => Spool.finishedIn(file, source));
}

export class Received {
  readonly hooks: Spool;
  readonly traces: Spool;
  /** Those of earlier runs on the same feed, oldest first, and then those of this one. */
  readonly all: readonly Spool[];
  /** Why those of earlier runs are missing. */
  readonly problems: string[] = [];

  /** Without a folder, nothing outlasts the run. */
  constructor(folder: string | null, feed: string) {
    const spoolOf = (name: string): Spool => {
      const source = freshSource(name);
      if (folder === null) return new Spool(source);
      return new Spool(source, () => {
        fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
        return fs.openSync(path.join(folder, `${feed}.${source}`), "wx+", 0o600);
      });
    };
    this.hooks = spoolOf("hooks");
    this.traces = spoolOf("traces");
    this.all = [this.hooks, this.traces];
    try {
      if (folder !== null) this.all = [...earlierIn(folder, feed), ...this.all];
    } catch (error) {
      this.problems.push(`Cannot read the hooks of earlier runs in ${folder}: ${reasonOf(error)}.`);
    }
  }
}
