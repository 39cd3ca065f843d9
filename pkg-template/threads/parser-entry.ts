// A thread that parses whole files for a load. It holds no model.
import { newGlue } from "../generated/glue.js";
import { fromBase64 } from "../model/base64.js";
import { Channel, type Envelope } from "./channel.js";
import { parentEndpoint, receive } from "./endpoint.js";
import type { FileToParse, ParsedPiece, ParserSide } from "./parse-protocol.js";

const BLOCK_BYTES = 256 * 1024;

const glue = newGlue();
const block = new Uint8Array(BLOCK_BYTES);
let coreOptions: object = {};
let lastJob: Promise<unknown> = Promise.resolve();

function* blocksOfPath(path: string): Generator<Uint8Array> {
  const { openSync, readSync, closeSync } = process.getBuiltinModule("node:fs");
  const descriptor = openSync(path, "r");
  try {
    for (let length; (length = readSync(descriptor, block)) > 0;) yield block.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

function* blocksOfBuffer(buffer: ArrayBuffer): Generator<Uint8Array> {
  const bytes = new Uint8Array(buffer);
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES) yield bytes.subarray(at, at + BLOCK_BYTES);
}

async function parseFile({ content, source, format, optional }: FileToParse): Promise<ParsedPiece[]> {
  const blocks = typeof content === "string" ? blocksOfPath(content) : blocksOfBuffer(await content.arrayBuffer());
  const parser = new glue.FileParser({ source, format, optional, live: false }, coreOptions);
  const pieces = Array.from(blocks, (bytes) => ({ batch: parser.push(bytes), length: bytes.length }));
  return [...pieces, { batch: parser.finish(), length: 0 }];
}

/** A trap spoils the instance, so it fails this job and every later one. Any other error is the file's alone. */
function skipUnlessTrap(error: unknown): undefined {
  if (error instanceof WebAssembly.RuntimeError) throw error;
}

const ours: ParserSide = {
  setUp({ wasm, options }) {
    glue.initSync({ module: typeof wasm === "string" ? fromBase64(wasm) : wasm });
    coreOptions = options;
  },
  parse(files) {
    // The files of a job are read together, since a browser is slow to open each. Jobs take turns, to bound the memory.
    const job = lastJob.then(() => Promise.all(files.map((file) => parseFile(file).catch(skipUnlessTrap))));
    return (lastJob = job);
  },
};

const endpoint = parentEndpoint();
const channel = new Channel(endpoint, "parser");
receive(endpoint, (message: Envelope) => channel.take(message, ours), new AbortController().signal);
