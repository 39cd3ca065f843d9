// The system's notices of changes below one path.
import type { Stats } from "node:fs";
import path from "node:path";
import { watch } from "chokidar";
import { isEventFile, isPassedFolder } from "../model/load-names.js";
import { isWithin } from "./names.js";

export interface EventHandlers {
  /** Gets the part of a path that follows the watched one. */
  change: (below: string) => void;
  /** Every folder is watched now. What changed until then may have raised no event. */
  ready: () => void;
  error: (error: unknown) => void;
}

/** `real` holds no link. The function that is returned ends the events, and resolves once they hold no handle. */
export function watchEvents(real: string, { change, ready, error }: EventHandlers): () => Promise<void> {
  const ignored = (file: string, stats?: Stats): boolean =>
    file.length > real.length &&
    (isPassedFolder(path.basename(file)) || (stats?.isFile() === true && !isEventFile(file)));
  const watcher = watch(real, {
    ignored,
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    atomic: false,
  })
    .on("all", (_, file) => {
      if (isWithin(real, file)) change(file.slice(real.length));
    })
    .on("ready", ready)
    .on("error", error);
  return () => watcher.close();
}
