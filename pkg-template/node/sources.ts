// Files and folders as a list of sources, for commands that read them once.
import { closeSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { SwarmError } from "../model/errors.js";
import { isCompressed, isEventFile } from "../model/load-names.js";
import { reasonOf } from "./errors.js";
import { nameBelow, nameRoots, outermost, withoutCompression } from "./names.js";
import { walk } from "./walk.js";
import { decompress } from "./zstd.js";

const BLOCK_BYTES = 256 * 1024;

export interface FileSource {
  /** Unique among the sources found together. */
  source: string;
  path: string;
  /** It was found in a folder, so it may not be an event source at all. */
  optional: boolean;
}

export interface FoundSources {
  /** Ordered by name. */
  files: FileSource[];
  /** Folders and links that could not be followed. */
  unreadable: { source: string; message: string }[];
}

/** Pipes such as `/dev/fd/63` have no real path. */
function realOrSame(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}

function isFolder(given: string): boolean {
  try {
    return statSync(given).isDirectory();
  } catch (error) {
    throw new SwarmError("load-failed", `Cannot read ${given}: ${reasonOf(error)}`, { cause: error });
  }
}

/** Follows links, and lists each file once however many ways lead to it. Throws when a path does not exist. */
export async function findSources(paths: readonly string[]): Promise<FoundSources> {
  const folders = new Set(paths.filter(isFolder).map((given) => path.resolve(given)));
  const given = paths.map((each) => path.resolve(each));
  const roots = outermost(given);
  const names = nameRoots(roots);
  /** By real path. */
  const files = new Map<string, FileSource>();
  const walked = new Set<string>();
  const unreadable: FoundSources["unreadable"] = [];

  const nameOf = (file: string): string => {
    let root = file;
    while (!rootNames.has(root)) root = path.dirname(root);
    return nameBelow(rootNames.get(root) as string, root, file);
  };
  const rootNames = new Map(roots.map((root, index) => [root, names[index] as string]));
  const add = (file: string, real: string, optional: boolean): void => {
    if (!files.has(real)) files.set(real, { source: nameOf(file), path: file, optional });
  };
  const fail = (file: string, error: unknown): void =>
    void unreadable.push({ source: nameOf(file), message: `Cannot read ${file}: ${reasonOf(error)}` });

  const links: string[] = [];
  async function addFolder(folder: string): Promise<void> {
    const real = realOrSame(folder);
    if (walked.has(real)) return;
    walked.add(real);
    const found: string[] = [];
    await walk(folder, {
      file: (file) => add(file, path.join(real, file.slice(folder.length)), true),
      link: (link) => found.push(link),
      unreadable: fail,
    });
    links.push(...found.toSorted());
  }

  for (const file of given) if (!folders.has(file)) add(file, realOrSame(file), false);
  for (const folder of folders) await addFolder(folder);
  // Links come last, so that a file goes by its own path when it has one. The list grows as it is read.
  for (const link of links) {
    try {
      const stats = statSync(link);
      if (stats.isDirectory()) await addFolder(link);
      else if (stats.isFile() && isEventFile(link)) add(link, realOrSame(link), true);
    } catch (error) {
      if (isEventFile(link)) fail(link, error);
    }
  }

  const listed = new Set([...files.values()].map((file) => file.path));
  return {
    files: [...files.values()]
      .filter((file) => !isCompressed(file.path) || !listed.has(withoutCompression(file.path)))
      .toSorted((a, b) => (a.source < b.source ? -1 : 1)),
    unreadable,
  };
}

/** The buffer of the last read to finish. Most files are small, and a new one for each would cost more than the read. */
let spare: Buffer | undefined;

function* blocksOf(file: string): Generator<Uint8Array> {
  const descriptor = openSync(file, "r");
  const buffer = spare ?? Buffer.allocUnsafeSlow(BLOCK_BYTES);
  spare = undefined;
  try {
    for (let length; (length = readSync(descriptor, buffer)) > 0;) yield buffer.subarray(0, length);
  } finally {
    spare = buffer;
    closeSync(descriptor);
  }
}

/** A file's bytes, decompressed if need be. It blocks while it reads, and each block is overwritten by the next. */
export function readBytes(file: string): Iterable<Uint8Array> | AsyncIterable<Uint8Array> {
  return isCompressed(file) ? decompress(blocksOf(file)) : blocksOf(file);
}
