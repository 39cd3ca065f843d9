// Folders and files for the watcher to find.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/**
 * An empty folder that goes when the test ends.
 * @param {{ after: (cleanUp: () => void) => void }} t
 */
export function tempFolder(t) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-test-")));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Writes a file and its folders, and gives its path.
 * @param {string} folder
 * @param {string} name
 * @param {string | Uint8Array} content
 * @param {{ append?: boolean, minutesAgo?: number }} [options]
 */
export function put(folder, name, content, { append = false, minutesAgo } = {}) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { flag: append ? "a" : "w" });
  if (minutesAgo !== undefined) {
    const time = new Date(Date.now() - minutesAgo * 60_000);
    fs.utimesSync(file, time, time);
  }
  return file;
}

/**
 * Every file below a folder, as `load` takes it and under the name that the watcher gives it.
 * @param {string} folder
 */
export function blobsIn(folder) {
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .map((name) => ({
      source: path.join(path.basename(folder), name).replaceAll(path.sep, "/"),
      blob: new Blob([fs.readFileSync(path.join(folder, name))]),
    }));
}
