// Reads paths once, as history, for `report`, `usage` and `export`.
import type { Price, Swarm } from "../model/api.js";
import { TAG, type Chunk } from "../model/chunk.js";
import type { Intake } from "../model/intake.js";
import type { Diagnostic } from "../model/rows.js";
import { reasonOf } from "../node/errors.js";
import { findSources, readBytes } from "../node/sources.js";
import { withPrices } from "../prices.js";
import { inertLine } from "../text/inert.js";
import { openModel } from "./engine.js";
import { ingestParsed, startParsing } from "./parse-ahead.js";
import { readPrices } from "./price-file.js";
import type { Rereader } from "./rereader.js";
import { say } from "./say.js";
import { parseTime } from "./times.js";
import { UsageError, wholeNumber } from "./usage.js";

const STANDARD_INPUT = "-";
const MOST_DIAGNOSTICS = 20;
const MOST_MEMORY_MIB = 2048;
const MEMORY_ADVICE = `The memory limit was reached, and the rest was not read. Name fewer paths, or raise --max-memory (at most ${MOST_MEMORY_MIB}).`;

interface Input {
  source: string;
  path?: string;
  optional: boolean;
  open: () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

/** The flags of every command that reads paths once. */
export const READING_FLAGS = {
  now: { type: "string" },
  prices: { type: "string" },
  "max-memory": { type: "string" },
} as const;

type ReadingFlags = Partial<Record<keyof typeof READING_FLAGS, string>>;

export const nowOf = ({ now }: ReadingFlags): number => (now === undefined ? Date.now() : parseTime("--now", now));

function memoryLimitOf({ "max-memory": given }: ReadingFlags): number | undefined {
  return given === undefined ? undefined : Math.max(wholeNumber("max-memory", given, MOST_MEMORY_MIB) * 2 ** 20, 1);
}

export const noSessionIn = (id: string): Error =>
  new Error(`There is no session ${id} in the input. \`swarmlens report\` lists those that are.`);

/** Gives how many bytes it read. A source that fails is reported, and the others go on. */
async function sendSource({ source, optional, open }: Input, send: (chunk: Chunk) => boolean): Promise<number> {
  let offset = 0;
  const take = (bytes: Uint8Array): boolean => {
    const goesOn = send({ kind: "data", source, offset, live: false, optional, bytes, ...TAG });
    offset += bytes.length;
    return goesOn;
  };
  try {
    const blocks = open();
    // The model is brought up to date at each `await`, which is wasted within a file.
    if (Symbol.iterator in blocks) {
      for (const bytes of blocks) if (!take(bytes)) break;
    } else {
      for await (const bytes of blocks) if (!take(bytes)) break;
    }
  } catch (error) {
    send({ ...TAG, kind: "unreadable", source, message: `Cannot read it: ${reasonOf(error)}` });
  }
  send({ ...TAG, kind: "end", source });
  return offset;
}

/** Files in a folder are passed over in silence, so `expectsEvents` says that an empty model would be a failure. */
async function feed(
  swarm: Swarm,
  intake: Intake,
  paths: string[],
  rereader?: Rereader,
): Promise<{ expectsEvents: boolean }> {
  const { files, unreadable } = await findSources(paths.filter((path) => path !== STANDARD_INPUT));
  const inputs: Input[] = files.map((file) => ({ ...file, open: () => readBytes(file.path) }));
  if (paths.includes(STANDARD_INPUT))
    inputs.push({ source: "(standard input)", optional: false, open: () => process.stdin });
  if (rereader) for (const input of inputs) input.open = rereader.add(input.source, input.path, input.open);

  let listener: (chunk: Chunk) => void;
  const connection = swarm.connect((each) => void (listener = each));
  const send = (chunk: Chunk): boolean => {
    listener(chunk);
    return connection.state === "open";
  };
  let expectsEvents = inputs.length === 0;
  send({ ...TAG, kind: "backfill", id: 0, status: "started", omittedFiles: 0 });
  for (const failure of unreadable) send({ ...TAG, kind: "unreadable", ...failure });
  const pool = startParsing(files, intake);
  try {
    for (const [index, input] of inputs.entries()) {
      const parsed = await pool.take(index);
      const bytes = (parsed && ingestParsed(intake, input, parsed)) ?? (await sendSource(input, send));
      if (bytes > 0 && input.optional) expectsEvents = true;
      if (connection.state !== "open") break;
    }
  } finally {
    pool.close();
  }
  connection.close();
  return { expectsEvents };
}

function describe({ code, source, line, message, count }: Diagnostic): string {
  if (code === "memory-limit") return MEMORY_ADVICE;
  const place = source && line > 0 ? `${source}:${line}` : source;
  return inertLine(`${place && `${place}: `}${message}${count > 1 ? ` (${count} times)` : ""}`);
}

const RANK = { error: 0, warning: 1, info: 2 };

function sayDiagnostics(diagnostics: Diagnostic[]): void {
  const worstFirst = diagnostics.toSorted((a, b) => RANK[a.severity] - RANK[b.severity]);
  for (const each of worstFirst.slice(0, MOST_DIAGNOSTICS)) say(`${each.severity}: ${describe(each)}`);
  const rest = diagnostics.length - MOST_DIAGNOSTICS;
  if (rest > 0) say(`${rest} more left out. \`swarmlens report --json\` lists them all.`);
}

/**
 * Builds the model and prints its diagnostics. Throws when nothing in the paths is recognised.
 * The exit code is 1 when some of the input could not be read, since the totals then fall short.
 */
export async function readPaths(
  paths: string[],
  flags: ReadingFlags,
  rereader?: Rereader,
): Promise<{ swarm: Swarm; at: number; prices: Record<string, Price>; exitCode: number }> {
  if (paths.length === 0) throw new UsageError("Name a file, a folder, or - for standard input. See swarmlens --help.");
  const [at, prices] = [nowOf(flags), readPrices(flags.prices)];
  const { swarm, feeder } = await openModel({
    now: () => at,
    pricing: withPrices(prices),
    maxMemoryBytes: memoryLimitOf(flags),
    readSource: rereader?.readSource,
  });
  const { expectsEvents } = await feed(swarm, feeder, paths, rereader);
  const { sessions, diagnostics } = swarm.getSnapshot();
  if (sessions.length === 0) {
    const error = diagnostics.find(({ severity }) => severity === "error");
    if (error) throw new Error(describe(error));
    if (expectsEvents) throw new Error(`No agent events were found in ${paths.join(", ")}.`);
  }
  sayDiagnostics(diagnostics);
  const incomplete = diagnostics.some(({ code }) => code === "unreadable-source" || code === "memory-limit");
  return { swarm, at, prices, exitCode: incomplete ? 1 : 0 };
}
