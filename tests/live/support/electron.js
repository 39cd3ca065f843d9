// Stands in for the parts of Electron that the example uses, with a page of Chromium as the window.
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { pathToFileURL } from "node:url";

/** The test sets `page` and `userData` before the example starts, and finds its windows and their calls here. */
export const host = { page: null, userData: "", windows: [], calls: new EventEmitter() };

export const app = { whenReady: () => Promise.resolve(), getPath: (name) => host[name] };

/** What a preload script may require. It runs in the page, and leaves no `require` behind. */
const BRIDGE = `() => ({
  contextBridge: { exposeInMainWorld: (name, api) => (window[name] = Object.freeze(api)) },
  ipcRenderer: { invoke: (...args) => invokeMain(...args) },
})`;

export class BrowserWindow extends EventEmitter {
  #handlers = new Map();
  webContents = { ipc: { handle: (channel, handler) => this.#handlers.set(channel, handler) } };

  constructor({ webPreferences }) {
    super();
    this.webPreferences = webPreferences;
    host.windows.push(this);
  }

  async loadFile(file) {
    const { page } = host;
    await page.exposeFunction("invokeMain", async (channel, ...args) => {
      const answer = structuredClone(await this.#handlers.get(channel)({}, ...args));
      host.calls.emit(channel, answer);
      return answer;
    });
    await page.addInitScript(`((require) => {${fs.readFileSync(this.webPreferences.preload, "utf8")}})(${BRIDGE})`);
    page.on("close", () => this.emit("closed"));
    await page.goto(pathToFileURL(file).href);
  }
}
