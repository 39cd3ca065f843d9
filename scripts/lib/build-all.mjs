import { buildJs } from "./build-js.mjs";
import { buildWasm } from "./build-wasm.mjs";
import { ensureDependencies } from "./dependencies.mjs";

/** Takes a fresh clone to a built package. */
export async function buildAll() {
  await ensureDependencies();
  await buildWasm({ dev: false });
  await buildJs();
}
