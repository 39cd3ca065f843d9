import { helperInstance } from "./engine.js";

/** A protobuf request of traces as one line of OTLP JSON, or undefined if it is not one. It needs the wasm. */
export const otlpToJson = (request: Uint8Array): string | undefined =>
  helperInstance("otlpToJson").call((glue) => glue.otlp_to_json(request));
