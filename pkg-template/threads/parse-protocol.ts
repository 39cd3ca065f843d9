// What a load asks of the threads that parse for it.
import type { Format } from "../model/api.js";

/** What a parser must share with its model. */
export interface ParserSetup {
  /** Compiled, or in Base64 where the model is on another thread. */
  wasm: WebAssembly.Module | string;
  /** The core's options, which hold its limits. */
  options: object;
}

/** A whole file, which the thread reads by itself. */
export interface FileToParse {
  source: string;
  /** In Node it may be a path. */
  content: Blob | string;
  size: number;
  format: Format | undefined;
  optional: boolean;
}

/** The events of the next `length` bytes of a file. Only the same wasm can read `batch`. */
export interface ParsedPiece {
  batch: Uint8Array;
  length: number;
}

export interface ParserSide {
  setUp: (setup: ParserSetup) => void;
  /** Gives nothing for a file that could not be read. */
  parse: (files: FileToParse[]) => Promise<(ParsedPiece[] | undefined)[]>;
}
