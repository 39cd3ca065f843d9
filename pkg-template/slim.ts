import type { Swarm, SwarmOptions } from "./model/api.js";
import { loadEngine } from "./model/engine.js";
import { SwarmError } from "./model/errors.js";
import { newSwarm } from "./model/swarm.js";
import type { WasmSource } from "./model/wasm-source.js";

export * from "./public.js";
export type { WasmSource };

/** Loads the wasm that the package exports as `swarmlens/swarmlens.wasm`. */
export const init = (wasm: WasmSource | Promise<WasmSource>): Promise<void> => loadEngine(() => wasm ?? missing());

/** Makes an empty model. `init` must have been called. */
export const createSwarm = (options: SwarmOptions = {}): Promise<Swarm> =>
  loadEngine(missing).then(() => newSwarm(options));

function missing(): never {
  throw new SwarmError("not-initialized", "swarmlens/slim has no wasm of its own: pass it to init() first.");
}
