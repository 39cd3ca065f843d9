// `swarmlens/node`: the folder watcher, for Node and Electron's main process.
export { encodeChunk } from "../model/chunk.js";
export type { BackfillChunk, Chunk, DataChunk, EndChunk, UnreadableChunk } from "../model/chunk.js";
export { watch } from "./watch.js";
export type { Watch, WatchOptions, WatchedSession } from "./watch-api.js";
