// swarmlens report PATH... [--json] [--now TIME]
import { inertJson } from "../text/inert.js";
import { readPaths } from "./read-paths.js";
import { renderReport } from "./report-text.js";
import { parseFlags } from "./usage.js";

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" }, now: { type: "string" } });
  const { swarm, exitCode } = await readPaths(positionals, values.now);
  const snapshot = swarm.getSnapshot();
  process.stdout.write(`${values.json ? inertJson(snapshot) : renderReport(snapshot)}\n`);
  return exitCode;
}
