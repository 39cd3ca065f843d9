// Loads the wasm, once for all models and all entry points.
import { initSync } from "../generated/swarmlens.js";
import { SwarmError, messageOf } from "./errors.js";

/** The wasm as bytes or as a compiled module, or where to fetch it from. */
export type WasmSource = BufferSource | WebAssembly.Module | Response | URL | string;
type WasmProvider = () => WasmSource | Promise<WasmSource>;

let loading: Promise<void> | undefined;
let loaded = false;

/** Bytes are used even for a response, since streaming needs a MIME type that `file://` and many servers lack. */
async function bytesOf(source: WasmSource): Promise<BufferSource | WebAssembly.Module> {
  const isAddress = typeof source === "string" || source instanceof URL;
  // Naming `Response` makes Node load its whole HTTP client, so it is known by its shape.
  if (!isAddress && !("arrayBuffer" in source)) return source;
  const response = isAddress ? await fetch(source) : (source as Response);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response.arrayBuffer();
}

async function instantiate(provide: WasmProvider): Promise<void> {
  try {
    const wasm = await bytesOf(await provide());
    // The glue's own async loader would make Node load its whole HTTP client.
    initSync({ module: wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm) });
    loaded = true;
  } catch (cause) {
    loading = undefined;
    if (cause instanceof SwarmError) throw cause;
    const remedy =
      "It needs WebAssembly with SIMD, and under a Content Security Policy, 'wasm-unsafe-eval' in script-src.";
    throw new SwarmError("wasm-unavailable", `swarmlens could not load its wasm: ${messageOf(cause)}. ${remedy}`, {
      cause,
    });
  }
}

export function loadEngine(provide: WasmProvider): Promise<void> {
  return (loading ??= instantiate(provide));
}

export function requireEngine(caller: string): void {
  if (!loaded) {
    throw new SwarmError("not-initialized", `${caller}() needs the wasm: await init() or createSwarm() first.`);
  }
}
