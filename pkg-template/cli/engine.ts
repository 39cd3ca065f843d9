// Loads the wasm in the way that is quickest for a process that reads once and ends.
import { readFileSync } from "node:fs";
import type { SwarmOptions } from "../model/api.js";
import { loadEngine } from "../model/engine.js";
import { assemble } from "../model/swarm.js";

export async function openModel(options: SwarmOptions): Promise<ReturnType<typeof assemble>> {
  const file = new URL("../generated/swarmlens_bg.wasm", import.meta.url);
  await loadEngine(() => new WebAssembly.Module(readFileSync(file)));
  return assemble(options);
}
