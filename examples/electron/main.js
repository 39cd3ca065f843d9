import { fileURLToPath } from "node:url";
import { BrowserWindow, app } from "electron";
import { watch } from "swarmlens/node";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The main process chooses the paths. A pane can only ask for what lies in them. */
function openPane(paths) {
  const window = new BrowserWindow({
    webPreferences: { preload: here("preload.cjs"), contextIsolation: true, sandbox: true },
  });
  let files, chunks;
  const { ipc } = window.webContents;
  // A pane that reloads starts again, with a new replay.
  ipc.handle("swarm:start", () => {
    files?.close();
    files = watch(paths);
    chunks = files[Symbol.asyncIterator]();
  });
  ipc.handle("swarm:next", async () => (await chunks.next()).value);
  ipc.handle("swarm:read", (_, place) => files.read(place));
  ipc.handle("swarm:stop", () => files.close());
  window.on("closed", () => files?.close());
  window.loadFile(here("pane.html"));
}

const paths = process.argv.slice(2);
app.whenReady().then(() => openPane(paths.length > 0 ? paths : undefined));
