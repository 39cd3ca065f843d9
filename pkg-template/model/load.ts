// Reads history from files, folders, responses and streams.
import { ParsePool } from "../threads/parse-pool.js";
import type { FileToParse, ParsedPiece } from "../threads/parse-protocol.js";
import type { LoadOptions, LoadProgress, Loadable } from "./api.js";
import { checkLoadOptions } from "./checks.js";
import { bytesOf } from "./chunk.js";
import { SwarmError, messageOf } from "./errors.js";
import type { Intake, IntakeOptions } from "./intake.js";
import { readFile } from "./load-file.js";
import { createPacer, piecesOf } from "./load-pace.js";
import { discard, pull, unlessAborted } from "./load-pull.js";
import { type Content, type LoadSource, inputsOf, isOneSource, listSources } from "./load-sources.js";

const READ_AHEAD_FILES = 8;

/** A source could not be read. The other sources of a load go on. */
class ReadFailure extends Error {}

type Opened = (signal: AbortSignal) => AsyncIterable<unknown>;

function open(content: Content): Opened {
  if ("failure" in content) {
    return () => {
      throw new Error(content.failure);
    };
  }
  if ("stream" in content) return (signal) => pull(content.stream, signal);
  return readFile(content);
}

async function* read(opened: Opened, signal: AbortSignal): AsyncGenerator<Uint8Array | string> {
  try {
    for await (const value of opened(signal)) {
      const whole = typeof value === "string" ? value : bytesOf(value);
      if (whole === null) throw new Error("it gave something other than text or bytes; pass records to connect");
      yield* piecesOf(whole);
    }
  } catch (error) {
    throw new ReadFailure(messageOf(error), { cause: error });
  }
}

const fileOf = ({ name, content, optional }: LoadSource, { format }: LoadOptions): FileToParse | undefined =>
  "blob" in content ? { source: name, content: content.blob, size: content.blob.size, format, optional } : undefined;

const isParsed = (piece: ParsedPiece | Uint8Array | string): piece is ParsedPiece =>
  typeof piece === "object" && "batch" in piece;

const totalOf = (sources: LoadSource[]): number | null =>
  sources.reduce<number | null>((sum, { size }) => (sum === null || size === null ? null : sum + size), 0);

async function readAll(intake: Intake, inputs: unknown[], options: LoadOptions, signal: AbortSignal): Promise<void> {
  const { owner, format, onProgress } = options;
  const pace = createPacer(intake);
  const replay = intake.beginReplay(owner, false);
  let sources: LoadSource[] = [];
  let pool: ParsePool | undefined;
  try {
    sources = await listSources(intake, inputs, options.source, signal, pace);
    const progress: LoadProgress = {
      source: "",
      bytesDone: 0,
      bytesTotal: totalOf(sources),
      sourcesDone: 0,
      sourcesTotal: sources.length,
    };
    const tell = (): void => intake.guard(() => onProgress?.({ ...progress }));
    const files = sources.map((source) => fileOf(source, options));
    pool = new ParsePool(files, () => intake.parserSetup(), options.threads);
    const openAhead = ({ content }: LoadSource, index: number): Opened | undefined =>
      pool?.has(index) ? undefined : open(content);
    const ahead = sources.slice(0, READ_AHEAD_FILES).map(openAhead);

    for (const [index, { name: source, content, optional }] of sources.entries()) {
      signal.throwIfAborted();
      const later = sources[index + READ_AHEAD_FILES];
      if (later) ahead.push(openAhead(later, index + READ_AHEAD_FILES));
      progress.source = source;
      if ("blob" in content) intake.keepFile(source, content, owner);

      const continuing: IntakeOptions = { source, format, owner, live: false, replay, optional };
      let next: IntakeOptions = { ...continuing, offset: 0 };
      try {
        const opened = ahead.shift();
        const parsed = opened ? undefined : await unlessAborted(pool.take(index), signal);
        for await (const piece of parsed ?? read(opened ?? open(content), signal)) {
          signal.throwIfAborted();
          if (isParsed(piece)) intake.ingest(piece.batch, { ...next, parsed: true });
          else intake.ingest(piece, next);
          next = continuing;
          progress.bytesDone += piece.length;
          // A file may have grown since it was listed.
          progress.bytesTotal &&= Math.max(progress.bytesTotal, progress.bytesDone);
          tell();
          await pace();
        }
      } catch (error) {
        if (options.signal?.aborted && next === continuing) intake.report("cut-short", source, "");
        if (signal.aborted || !(error instanceof ReadFailure)) throw error;
        intake.report("unreadable-source", source, `Cannot read ${source}: ${error.message}`);
        if (isOneSource(inputs)) {
          intake.end(source);
          throw new SwarmError("load-failed", `Cannot read ${source}: ${error.message}`, { cause: error.cause });
        }
      }
      signal.throwIfAborted();
      intake.end(source);
      progress.sourcesDone += 1;
      tell();
      await pace();
    }
  } finally {
    pool?.close();
    for (const { content } of sources) if ("stream" in content) discard(content.stream);
    replay.done();
  }
}

/**
 * Rejects with the signal's reason when aborted, and with the model's failure when its wasm traps.
 * Resolves early when its owner is pruned or the model disposed.
 */
export async function load(
  intake: Intake,
  input: Loadable | Iterable<Loadable>,
  options: LoadOptions = {},
): Promise<void> {
  checkLoadOptions(options);
  const inputs = inputsOf(input);
  const { signal } = options;
  signal?.throwIfAborted();

  const stop = new AbortController();
  const abort = (): void => stop.abort();
  let failure: SwarmError | undefined;
  const disown = intake.whileOwned(options.owner, (why) => {
    failure = why;
    abort();
  });
  signal?.addEventListener("abort", abort);
  try {
    await readAll(intake, inputs, options, stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    signal?.throwIfAborted();
  } finally {
    signal?.removeEventListener("abort", abort);
    disown();
  }
  if (failure) throw failure;
}
