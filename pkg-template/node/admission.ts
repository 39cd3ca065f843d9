// Keeps what is no event source from leaving the watcher. Settings and credentials lie beside transcripts.
import { isEventSource } from "./classify.js";
import { type OpenFile, searchHead, withOpen } from "./reading.js";
import type { WatchedFile } from "./root.js";

/** The default of `maxRecordBytes`. A model would not read a longer first record either. */
const LONGEST_HEAD = 64 * 1024 * 1024;
const NOTHING = new Uint8Array(0);

/** A verdict holds for one version of a file, since any file can be rewritten as something else. */
const verdicts = new WeakMap<WatchedFile, { stamp: string; isSource: boolean }>();

/** Whether the bytes that `open` has under the name of `file` may be sent. A file that was named itself always may. */
export async function admits(file: WatchedFile, open: OpenFile): Promise<boolean> {
  if (file.path === file.root.path || isEventSource(file.path, NOTHING, false)) return true;
  const known = verdicts.get(file);
  if (known?.stamp === open.stamp) return known.isSource;
  const verdict = await searchHead(open, LONGEST_HEAD, (head, whole) => isEventSource(file.path, head, whole));
  verdicts.set(file, { stamp: open.stamp, isSource: verdict === true });
  return verdict === true;
}

/**
 * Leaves out the files that would not be admitted. One that cannot be read stays, so that its reader says why, and so
 * does one that `wasSource`, so that its reader can forget it.
 */
export async function likelySources(
  files: readonly WatchedFile[],
  wasSource?: (file: WatchedFile) => boolean,
): Promise<WatchedFile[]> {
  const sources: WatchedFile[] = [];
  for (const file of files) {
    const known = verdicts.get(file);
    const isSource =
      wasSource?.(file) ||
      (known?.stamp === file.stamp
        ? known.isSource
        : file.role !== "plain" || (await withOpen(file, (open) => admits(file, open)).catch(() => true)));
    if (isSource) sources.push(file);
  }
  return sources;
}
