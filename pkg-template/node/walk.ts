// Finds the files in a folder that can be event sources.
import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { isEventFile, isPassedFolder } from "../model/load-names.js";
import { isMissing } from "./errors.js";

export interface Visitor {
  file: (file: string) => void;
  /** The walk follows no link by itself. */
  link: (link: string) => void;
  unreadable: (folder: string, error: unknown) => void;
}

/** Visits the files and links among a folder's entries, and gives the folders. */
function visitEntries(folder: string, entries: readonly Dirent[], visitor: Visitor): string[] {
  const below: string[] = [];
  const prefix = folder.endsWith(path.sep) ? folder : folder + path.sep;
  for (const entry of entries) {
    if (isPassedFolder(entry.name)) continue;
    if (entry.isDirectory()) below.push(prefix + entry.name);
    else if (entry.isSymbolicLink()) visitor.link(prefix + entry.name);
    else if (entry.isFile() && isEventFile(entry.name)) visitor.file(prefix + entry.name);
  }
  return below;
}

/** Visits in no fixed order. A folder that vanishes meanwhile counts as empty. */
export async function walk(folder: string, visitor: Visitor): Promise<void> {
  let entries: Dirent[];
  try {
    entries = await readdir(folder, { withFileTypes: true });
  } catch (error) {
    if (!isMissing(error)) visitor.unreadable(folder, error);
    return;
  }
  await Promise.all(visitEntries(folder, entries, visitor).map((below) => walk(below, visitor)));
}
