// `swarmlens/node`: the folder watcher, for Node and Electron's main process.
export { encodeChunk } from "../model/chunk.js";
export type { BackfillChunk, Chunk, DataChunk, EndChunk, SourcePosition, UnreadableChunk } from "../model/chunk.js";
export { hookHandler } from "./server/hook-handler.js";
export type { HookHandlerOptions, ReceivedHook } from "./server/hook-handler.js";
export { watch } from "./watch.js";
export type { Watch, WatchOptions, WatchedSession } from "./watch-api.js";
