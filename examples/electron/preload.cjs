const { contextBridge, ipcRenderer } = require("electron");

// The pane asks for each chunk, so nothing piles up in the main process while it is busy.
async function pull(listener, resume) {
  await ipcRenderer.invoke("swarm:start", resume);
  for (let chunk; (chunk = await ipcRenderer.invoke("swarm:next"));) listener(chunk);
}

contextBridge.exposeInMainWorld("agents", {
  subscribe(listener, resume) {
    pull(listener, resume);
    return () => ipcRenderer.invoke("swarm:stop");
  },
  read: (place) => ipcRenderer.invoke("swarm:read", place),
  saved: () => ipcRenderer.invoke("swarm:saved"),
  save: (bytes) => ipcRenderer.invoke("swarm:save", bytes),
});
