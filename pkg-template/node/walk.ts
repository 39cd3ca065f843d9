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

/** Visits in no fixed order. A folder that vanishes meanwhile counts as empty. */
export async function walk(folder: string, visitor: Visitor): Promise<void> {
  let entries: Dirent[];
  try {
    entries = await readdir(folder, { withFileTypes: true });
  } catch (error) {
    if (!isMissing(error)) visitor.unreadable(folder, error);
    return;
  }
  const below: Promise<void>[] = [];
  const prefix = folder.endsWith(path.sep) ? folder : folder + path.sep;
  for (const entry of entries) {
    if (isPassedFolder(entry.name)) continue;
    if (entry.isDirectory()) below.push(walk(prefix + entry.name, visitor));
    else if (entry.isSymbolicLink()) visitor.link(prefix + entry.name);
    else if (entry.isFile() && isEventFile(entry.name)) visitor.file(prefix + entry.name);
  }
  await Promise.all(below);
}
