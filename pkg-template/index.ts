import { wasmBase64 } from "./generated/wasm-base64.js";
import type { Swarm, SwarmOptions } from "./model/api.js";
import { fromBase64 } from "./model/base64.js";
import { loadEngine } from "./model/engine.js";
import { newSwarm } from "./model/swarm.js";

export * from "./public.js";

/** Loads the wasm. `createSwarm` does this itself; call it to use the helpers without a model. */
export const init = (): Promise<void> => loadEngine(() => fromBase64(wasmBase64));

/** Makes an empty model. */
export const createSwarm = (options: SwarmOptions = {}): Promise<Swarm> => init().then(() => newSwarm(options));
