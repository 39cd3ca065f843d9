const { contextBridge, ipcRenderer } = require("electron");

// The pane asks for each chunk, so nothing piles up in the main process while it is busy.
async function pull(listener) {
  await ipcRenderer.invoke("swarm:start");
  for (let chunk; (chunk = await ipcRenderer.invoke("swarm:next"));) listener(chunk);
}

contextBridge.exposeInMainWorld("agents", {
  subscribe(listener) {
    pull(listener);
    return () => ipcRenderer.invoke("swarm:stop");
  },
  read: (place) => ipcRenderer.invoke("swarm:read", place),
});
