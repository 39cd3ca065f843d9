// Turns whatever `load` is given into a list of named sources.
import type { NamedBlob } from "./api.js";
import { SwarmError, messageOf } from "./errors.js";
import type { Intake } from "./intake.js";
import type { OpenFile } from "./load-file.js";
import { isCompressed, isEventFile, isMediaFile, isPassedFolder, isTextFile } from "./load-names.js";
import { type Pullable, hasMethod, isPullable } from "./load-pull.js";

export type Content = OpenFile | { stream: Pullable } | { failure: string };

export interface LoadSource {
  name: string;
  content: Content;
  /** Null when unknown. */
  size: number | null;
  /** Passed over in silence if nothing in it is recognised. */
  optional: boolean;
}

/** A source before it has its final name. */
interface Found extends Omit<LoadSource, "name"> {
  name: string | null;
}

// Inputs are told apart by shape, since they may come from another frame.
const isBlob = (value: unknown): value is Blob => hasMethod(value, "slice") && hasMethod(value, "stream");
const isNamedBlob = (value: unknown): value is NamedBlob =>
  isBlob((value as NamedBlob | null)?.blob) && typeof (value as NamedBlob).source === "string";
const isResponse = (value: unknown): value is Response => hasMethod(value, "blob") && "ok" in (value as object);
const isFileHandle = (value: unknown): value is FileSystemFileHandle => hasMethod(value, "getFile");

interface FolderHandle {
  name: string;
  values: () => AsyncIterable<FileSystemFileHandle | FolderHandle>;
}
const isFolderHandle = (value: unknown): value is FolderHandle =>
  (value as FileSystemHandle | null)?.kind === "directory";

const isLoadable = (value: unknown): boolean =>
  [isBlob, isNamedBlob, isResponse, isFileHandle, isFolderHandle, isPullable].some((is) => is(value));

const failed = (name: string | null, failure: string): Found => ({
  name,
  content: { failure },
  size: 0,
  optional: false,
});

function fromBlob(name: string | null, blob: Blob, optional: boolean, reopen?: OpenFile["reopen"]): Found {
  if (name !== null && isCompressed(name)) {
    return failed(name, "it is compressed with Zstandard; decompress it, or open it with the swarmlens command");
  }
  return { name, content: { blob, reopen }, size: blob.size, optional };
}

async function fromFileHandle(name: string, handle: FileSystemFileHandle, optional: boolean): Promise<Found> {
  try {
    return fromBlob(name, await handle.getFile(), optional, () => handle.getFile());
  } catch (error) {
    return failed(name, messageOf(error));
  }
}

function fromResponse(response: Response): Found {
  const name = (response.url && new URL(response.url).pathname.replace(/^\/+/, "").slice(-1024)) || null;
  if (!response.ok) return failed(name, `the server answered ${response.status}`);
  if (!response.body) return fromBlob(name, new Blob(), false);
  const length = response.headers.has("content-encoding") ? null : response.headers.get("content-length");
  return { name, content: { stream: response.body }, size: Number(length) || null, optional: false };
}

/** The first folder is the one that was picked, so it is never passed over. */
function isWorthReading(path: string): boolean {
  const between = path.split(/[\\/]/).slice(1, -1);
  return between.length === 0
    ? isEventFile(path) || isTextFile(path)
    : isEventFile(path) && !between.some(isPassedFolder);
}

async function* fromFolder(path: string, folder: FolderHandle, signal: AbortSignal): AsyncGenerator<Found> {
  try {
    for await (const handle of folder.values()) {
      if (signal.aborted) return;
      const name = `${path}/${handle.name}`;
      if (isFolderHandle(handle)) {
        if (!isPassedFolder(handle.name)) yield* fromFolder(name, handle, signal);
      } else if (isWorthReading(name)) {
        yield await fromFileHandle(name, handle, true);
      }
    }
  } catch (error) {
    yield failed(path, messageOf(error));
  }
}

function nameOfFile(input: Blob | NamedBlob | FileSystemFileHandle): string | null {
  if (isNamedBlob(input)) return input.source;
  const { webkitRelativePath, name } = input as Partial<File>;
  return webkitRelativePath || name || null;
}

async function* fromInput(input: unknown, oneOfMany: boolean, signal: AbortSignal): AsyncGenerator<Found> {
  if (isFolderHandle(input)) {
    yield* fromFolder(input.name, input, signal);
  } else if (isBlob(input) || isNamedBlob(input) || isFileHandle(input)) {
    const name = nameOfFile(input);
    // A file that came with no folder was picked for its own sake, so it is either read or named.
    const optional = oneOfMany && name !== null && /[\\/]/.test(name);
    if (optional && !isWorthReading(name)) return;
    if (oneOfMany && name !== null && isMediaFile(name)) yield failed(name, "it is no .jsonl file or other text");
    else if (isFileHandle(input)) yield await fromFileHandle(input.name, input, optional);
    else yield fromBlob(name, isNamedBlob(input) ? input.blob : input, optional);
  } else if (isResponse(input)) {
    yield fromResponse(input);
  } else {
    yield { name: null, content: { stream: input as Pullable }, size: null, optional: false };
  }
}

/** Throws for anything that cannot be loaded. */
export function inputsOf(input: unknown): unknown[] {
  const isList = !isLoadable(input) && typeof input === "object" && hasMethod(input, Symbol.iterator);
  const inputs = isList && !ArrayBuffer.isView(input) ? [...(input as Iterable<unknown>)] : [input];
  if (inputs.every(isLoadable)) return inputs;
  throw new SwarmError(
    "invalid-argument",
    "load takes files, a directory handle, a Response or a stream. Pass text, bytes and records to ingest instead.",
  );
}

export const isOneSource = (inputs: unknown[]): boolean => inputs.length === 1 && !isFolderHandle(inputs[0]);

/** `given` is the name of a single source, and the folder of several. */
export async function listSources(
  intake: Intake,
  inputs: unknown[],
  given: string | undefined,
  signal: AbortSignal,
  pace: () => Promise<void>,
): Promise<LoadSource[]> {
  const sources: LoadSource[] = [];
  const uses = new Map<string, number>();
  for (const input of inputs) {
    for await (const found of fromInput(input, inputs.length > 1, signal)) {
      const own = found.name ?? intake.freshName("stream");
      const use = (uses.get(own) ?? 0) + 1;
      uses.set(own, use);
      // The end of a path carries ids, so a repeated one is told apart at its start.
      const unique = use === 1 ? own : `(${use})/${own}`;
      const name = given === undefined ? unique : isOneSource(inputs) ? given : `${given}/${unique}`;
      sources.push({ ...found, name });
    }
    await pace();
  }
  if (sources.length === 0 && inputs.length > 0) {
    const name = given ?? (isFolderHandle(inputs[0]) ? inputs[0].name : "files");
    sources.push({ ...failed(name, "there is no .jsonl, .ndjson, .json or .pb file in it"), name });
  }
  return sources;
}
