// Loads the wasm in the way that is quickest for a process that reads once and ends.
import { readFileSync } from "node:fs";
import { initSync } from "../generated/swarmlens.js";
import type { Swarm, SwarmOptions } from "../model/api.js";
import { loadEngine } from "../model/engine.js";
import { newSwarm } from "../model/swarm.js";

export async function createSwarm(options: SwarmOptions): Promise<Swarm> {
  await loadEngine(() => {
    const module = new WebAssembly.Module(readFileSync(new URL("../generated/swarmlens_bg.wasm", import.meta.url)));
    // Left to the glue's async loader, this would make Node load its whole HTTP client.
    initSync({ module });
    return module;
  });
  return newSwarm(options);
}
