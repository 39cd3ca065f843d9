import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { BrowserWindow, app } from "electron";
import { watch } from "swarmlens/node";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Each list of paths has a saved model of its own. */
function savedFileOf(paths) {
  const folders = (paths ?? []).map((each) => path.resolve(each));
  const name = createHash("sha256").update(JSON.stringify(folders)).digest("hex");
  return path.join(app.getPath("userData"), `${name}.swarmlens`);
}

/** The main process chooses the paths. A pane can only ask for what lies in them. */
function openPane(paths) {
  const window = new BrowserWindow({
    webPreferences: { preload: here("preload.cjs"), contextIsolation: true, sandbox: true },
  });
  let files, chunks;
  const { ipc } = window.webContents;
  // A pane that reloads starts again, from what it has saved.
  ipc.handle("swarm:start", (_, resume) => {
    files?.close();
    files = watch(paths, { resume });
    chunks = files[Symbol.asyncIterator]();
  });
  ipc.handle("swarm:next", async () => (await chunks.next()).value);
  ipc.handle("swarm:read", (_, place) => files.read(place));
  ipc.handle("swarm:stop", () => files.close());
  window.on("closed", () => files?.close());

  const saved = savedFileOf(paths);
  ipc.handle("swarm:saved", () => (fs.existsSync(saved) ? fs.promises.readFile(saved) : undefined));
  ipc.handle("swarm:save", (_, bytes) => {
    // A crash in mid-write leaves the last file whole.
    fs.writeFileSync(`${saved}.new`, bytes, { mode: 0o600 });
    fs.renameSync(`${saved}.new`, saved);
  });
  window.loadFile(here("pane.html"));
}

const paths = process.argv.slice(2);
app.whenReady().then(() => openPane(paths.length > 0 ? paths : undefined));
