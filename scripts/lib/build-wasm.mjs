// Rust to pkg-template/generated/: the wasm, its glue, and the wasm again as text for entries that inline it.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT, outputOf, packageBin, run, runNode } from "./programs.mjs";
import { unlessCurrent } from "./stamp.mjs";
import { WASM_TARGET, ensureRust, ensureWasmBindgen } from "./toolchain.mjs";

export const GENERATED = path.join(ROOT, "pkg-template", "generated");
export const WASM = path.join(GENERATED, "swarmlens_bg.wasm");
const GLUE = path.join(GENERATED, "swarmlens.js");
const GLUE_FACTORY = path.join(GENERATED, "glue.js");
const GLUE_FACTORY_TYPES = path.join(GENERATED, "glue.d.ts");
const BASE64 = path.join(GENERATED, "wasm-base64.ts");

/** What the package holds as it is generated. */
export const SHIPPED = [WASM, GLUE_FACTORY, GLUE_FACTORY_TYPES, path.join(GENERATED, "swarmlens.d.ts")];

export const gzippedWasmBytes = () => gzipSync(fs.readFileSync(WASM), { level: 9 }).length;

/** wasm-bindgen's module holds one instance. As the body of a function, it can be run once for each. */
async function writeGlueFactory() {
  const { transform } = await import("esbuild");
  const { code } = await transform(fs.readFileSync(GLUE), { format: "iife", globalName: "glue" });
  fs.writeFileSync(GLUE_FACTORY, `export function newGlue() {\n${code}return glue;\n}\n`);
  fs.writeFileSync(GLUE_FACTORY_TYPES, `export function newGlue(): typeof import("./swarmlens.js");\n`);
}

/** @param {boolean} dev */
async function compile(dev) {
  ensureRust();
  ensureWasmBindgen();
  // Cargo skips link-time optimisation for a crate that it also builds as an rlib.
  run("cargo", [
    "rustc",
    "--lib",
    "--crate-type",
    "cdylib",
    "--features",
    "heap",
    "--release",
    "--target",
    WASM_TARGET,
  ]);
  const metadata = JSON.parse(outputOf("cargo", ["metadata", "--no-deps", "--format-version", "1"]));
  const compiled = path.join(metadata.target_directory, WASM_TARGET, "release", "swarmlens.wasm");
  run("wasm-bindgen", [compiled, "--target", "web", "--omit-default-module-path", "--out-dir", GENERATED]);
  fs.rmSync(`${WASM}.d.ts`, { force: true });
  if (!dev) runNode([packageBin("binaryen", "wasm-opt"), "-O", WASM, "-o", WASM]);
  await writeGlueFactory();
  fs.writeFileSync(BASE64, `export const wasmBase64: string = "${fs.readFileSync(WASM, "base64")}";\n`);
  console.error(`wasm: ${fs.statSync(WASM).size} bytes, ${gzippedWasmBytes()} gzipped`);
}

/** @param {{ dev: boolean }} options `dev` leaves out wasm-opt, which keeps the names of functions for profiling. */
export const buildWasm = ({ dev }) =>
  unlessCurrent(
    {
      stamp: path.join(GENERATED, ".stamp"),
      inputs: ["src", "Cargo.toml", "Cargo.lock", ".cargo", "scripts/lib/build-wasm.mjs"],
      outputs: [...SHIPPED, BASE64],
      settings: { dev },
    },
    () => compile(dev),
  );
