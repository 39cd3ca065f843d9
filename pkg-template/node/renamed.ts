// Finds a log that was rotated by renaming.
import { lstatSync, readdirSync } from "node:fs";
import path from "node:path";

const hasInode = (file: string, inode: number): boolean => lstatSync(file, { throwIfNoEntry: false })?.ino === inode;

/**
 * The file in the folder of `last` that has this inode, and a name that begins with `prefix`. The system reuses the
 * inodes of deleted files, so the caller must check what it holds.
 */
export function findRenamed(last: string, inode: number, prefix: string): string | undefined {
  if (hasInode(last, inode)) return last;
  const folder = path.dirname(last);
  return readdirSync(folder)
    .filter((name) => name.startsWith(prefix))
    .map((name) => path.join(folder, name))
    .find((file) => hasInode(file, inode));
}
