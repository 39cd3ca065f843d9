// Has the files of a command parsed on other threads, when they are large enough to repay it.
import { statSync } from "node:fs";
import { SwarmError } from "../model/errors.js";
import type { Intake } from "../model/intake.js";
import { isCompressed } from "../model/load-names.js";
import type { FileSource } from "../node/sources.js";
import { ParsePool } from "../threads/parse-pool.js";
import type { FileToParse, ParsedPiece } from "../threads/parse-protocol.js";

/** A pipe can be read only once, so it must not go to a thread that may fail. */
function plainFile({ source, path, optional }: FileSource): FileToParse | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || isCompressed(path)) return undefined;
    return { source, content: path, size: stats.size, format: undefined, optional };
  } catch {
    // Reading it will say what is wrong.
    return undefined;
  }
}

export const startParsing = (files: FileSource[], intake: Intake): ParsePool =>
  new ParsePool(files.map(plainFile), () => intake.parserSetup(), undefined);

/** Gives the file's size, or undefined when the model is full. Reading the file in the usual way then reports that. */
export function ingestParsed(
  intake: Intake,
  { source, optional }: Omit<FileSource, "path">,
  pieces: ParsedPiece[],
): number | undefined {
  try {
    for (const [index, { batch }] of pieces.entries()) {
      intake.ingest(batch, { source, optional, live: false, parsed: true, offset: index === 0 ? 0 : undefined });
    }
  } catch (error) {
    if (error instanceof SwarmError && error.code === "memory-limit") return undefined;
    throw error;
  }
  intake.end(source);
  return pieces.reduce((sum, { length }) => sum + length, 0);
}
