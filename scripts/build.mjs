// usage: node scripts/build.mjs [--wasm-only | --js-only] [--dev]
import { parseArgs } from "node:util";
import { buildJs } from "./lib/build-js.mjs";
import { buildWasm } from "./lib/build-wasm.mjs";
import { ensureDependencies } from "./lib/dependencies.mjs";
import { main } from "./lib/programs.mjs";

const { values } = parseArgs({
  options: { "wasm-only": { type: "boolean" }, "js-only": { type: "boolean" }, dev: { type: "boolean" } },
});

await main(async () => {
  await ensureDependencies();
  if (!values["js-only"]) await buildWasm({ dev: values.dev ?? false });
  if (!values["wasm-only"]) await buildJs();
});
