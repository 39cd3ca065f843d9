// swarmlens export PATH... --format F [--session ID] [--include-content] [--now TIME]
import { EXPORT_FORMATS, exportSwarm } from "../export/index.js";
import { formatPlural } from "../text/figures.js";
import { readPaths } from "./read-paths.js";
import { say } from "./say.js";
import { UsageError, parseFlags } from "./usage.js";

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    format: { type: "string" },
    session: { type: "string" },
    "include-content": { type: "boolean" },
    now: { type: "string" },
  });
  const format = EXPORT_FORMATS.find((each) => each === values.format);
  if (!format) throw new UsageError(`--format must be one of: ${EXPORT_FORMATS.join(", ")}.`);

  const { swarm, exitCode } = await readPaths(positionals, values.now);
  const { session: sessionId, "include-content": includeContent } = values;
  const { sessions, agents } = swarm.getSnapshot();
  if (sessionId !== undefined && !sessions.some(({ id }) => id === sessionId)) {
    throw new Error(`There is no session ${sessionId} in the input. \`swarmlens report\` lists those that are.`);
  }
  const undated = agents.filter(
    (agent) => agent.startedAt === null && (sessionId ?? agent.sessionId) === agent.sessionId,
  );
  if (undated.length > 0 && format !== "markdown") {
    const effect = format === "otlp" ? "whose spans have no length" : "which the trace leaves out";
    say(`warning: The input has no times for ${formatPlural(undated.length, "agent")}, ${effect}.`);
  }
  process.stdout.write(exportSwarm(swarm, format, { sessionId, includeContent }));
  return exitCode;
}
