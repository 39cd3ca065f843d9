// swarmlens report PATH... [--json] [--now TIME | --at TIME]
import { inertJson } from "../text/inert.js";
import { parseTime, readPaths } from "./read-paths.js";
import { renderReport } from "./report-text.js";
import { say } from "./say.js";
import { UsageError, parseFlags } from "./usage.js";

const FLAGS = { json: { type: "boolean" }, now: { type: "string" }, at: { type: "string" } } as const;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, FLAGS);
  if (values.at !== undefined && values.now !== undefined)
    throw new UsageError("--at judges the run at its own time, so it cannot go with --now.");
  const at = values.at === undefined ? undefined : parseTime("--at", values.at);
  const { swarm, exitCode } = await readPaths(positionals, values.now);
  const present = swarm.getSnapshot();
  const snapshot = at === undefined ? present : { ...swarm.at(at).getSnapshot(), diagnostics: present.diagnostics };
  if (at !== undefined && snapshot.sessions.length === 0) say(`No record is dated ${values.at} or earlier.`);
  process.stdout.write(`${values.json ? inertJson(snapshot) : renderReport(snapshot)}\n`);
  return exitCode;
}
