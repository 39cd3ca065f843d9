// Apart from engine.ts, whose declarations lead to the glue's, which need a newer library than users may have.

/** The wasm as bytes or as a compiled module, or where to fetch it from. */
export type WasmSource = BufferSource | WebAssembly.Module | Response | URL | string;
