// swarmlens export PATH... --format F [--session ID] [--include-content] [--max-request-bytes N] [--now TIME]
import { once } from "node:events";
import { EXPORT_FORMATS, exportOtlpPieces, exportOtlpRequests, exportSwarm } from "../export/index.js";
import { formatPlural } from "../text/figures.js";
import { htmlPieces } from "./export-html.js";
import { READING_FLAGS, noSessionIn, readPaths } from "./read-paths.js";
import { Rereader } from "./rereader.js";
import { say } from "./say.js";
import { UsageError, parseFlags, wholeNumber } from "./usage.js";

const FORMATS = [...EXPORT_FORMATS, "html", "saved"] as const;

/** Asks for the next piece only when the output has room, so that a slow reader makes nothing pile up. */
async function print(pieces: Iterable<string | Uint8Array>): Promise<void> {
  for (const piece of pieces) if (!process.stdout.write(piece)) await once(process.stdout, "drain");
}

function* warnOfOversize(requests: Iterable<string>, maxBytes: number): Generator<string> {
  let count = 0;
  for (const request of requests) {
    if (Buffer.byteLength(request) > maxBytes) count++;
    yield request;
  }
  if (count > 0)
    say(`warning: --max-request-bytes is too small for ${formatPlural(count, "span")}, written one to a request.`);
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    format: { type: "string" },
    session: { type: "string" },
    "include-content": { type: "boolean" },
    "max-request-bytes": { type: "string" },
    ...READING_FLAGS,
  });
  const format = FORMATS.find((each) => each === values.format);
  if (!format) throw new UsageError(`--format must be one of: ${FORMATS.join(", ")}.`);
  const limit = values["max-request-bytes"];
  const maxRequestBytes = limit === undefined ? null : wholeNumber("max-request-bytes", limit);
  if (maxRequestBytes === 0) throw new UsageError("--max-request-bytes must be at least 1.");
  if (maxRequestBytes && format !== "otlp") throw new UsageError("--max-request-bytes is for --format otlp only.");
  if (format === "saved" && process.stdout.isTTY) {
    throw new UsageError("A saved model is not text. Send it to a file: > run.swarmlens");
  }

  const { session: sessionId, "include-content": includeContent } = values;
  const rereader = format === "html" && includeContent ? new Rereader() : undefined;
  const { swarm, at, prices, exitCode } = await readPaths(positionals, values, rereader);
  const { sessions, agents } = swarm.getSnapshot();
  if (sessionId !== undefined && !sessions.some(({ id }) => id === sessionId)) {
    throw noSessionIn(sessionId);
  }
  const undated = agents.filter(
    (agent) => agent.startedAt === null && (sessionId ?? agent.sessionId) === agent.sessionId,
  );
  if (undated.length > 0 && (format === "otlp" || format === "trace")) {
    const effect = format === "otlp" ? "whose spans have no length" : "which the trace leaves out";
    say(`warning: The input has no times for ${formatPlural(undated.length, "agent")}, ${effect}.`);
  }
  const options = { sessionId, includeContent };
  if (format === "html") {
    await print(await htmlPieces(swarm, { ...options, now: at, prices }));
  } else if (format === "saved") {
    await print([swarm.save({ sessionId, includeContent: includeContent === true })]);
  } else if (maxRequestBytes === null) {
    await print(format === "otlp" ? exportOtlpPieces(swarm, options) : [exportSwarm(swarm, format, options)]);
  } else {
    await print(warnOfOversize(exportOtlpRequests(swarm, { ...options, maxRequestBytes }), maxRequestBytes));
  }
  return exitCode;
}
