// Rust to pkg-template/generated/: the wasm, its glue, and the wasm again as text for entries that inline it.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT, outputOf, run } from "./programs.mjs";
import { shrinkWasm } from "./shrink-wasm.mjs";
import { unlessCurrent } from "./stamp.mjs";
import { WASM_TARGET, ensureRust, ensureWasmBindgen } from "./toolchain.mjs";

export const GENERATED = path.join(ROOT, "pkg-template", "generated");
export const GLUE = path.join(GENERATED, "swarmlens.js");
export const WASM = path.join(GENERATED, "swarmlens_bg.wasm");
const BASE64 = path.join(GENERATED, "wasm-base64.ts");

export const gzippedWasmBytes = () => gzipSync(fs.readFileSync(WASM), { level: 9 }).length;

/** @param {boolean} dev */
async function compile(dev) {
  ensureRust();
  ensureWasmBindgen();
  // Cargo skips link-time optimisation for a crate that it also builds as an rlib.
  run("cargo", ["rustc", "--lib", "--crate-type", "cdylib", "--release", "--target", WASM_TARGET]);
  const metadata = JSON.parse(outputOf("cargo", ["metadata", "--no-deps", "--format-version", "1"]));
  const compiled = path.join(metadata.target_directory, WASM_TARGET, "release", "swarmlens.wasm");
  run("wasm-bindgen", [compiled, "--target", "web", "--omit-default-module-path", "--out-dir", GENERATED]);
  fs.rmSync(`${WASM}.d.ts`, { force: true });
  if (!dev) await shrinkWasm(WASM);
  fs.writeFileSync(BASE64, `export const wasmBase64: string = "${fs.readFileSync(WASM, "base64")}";\n`);
  console.error(`wasm: ${fs.statSync(WASM).size} bytes, ${gzippedWasmBytes()} gzipped`);
}

/** @param {{ dev: boolean }} options `dev` keeps function names for profiling, and the messages of panics. */
export const buildWasm = ({ dev }) =>
  unlessCurrent(
    {
      stamp: path.join(GENERATED, ".stamp"),
      inputs: [
        "src",
        "Cargo.toml",
        "Cargo.lock",
        ".cargo",
        "scripts/lib/build-wasm.mjs",
        "scripts/lib/shrink-wasm.mjs",
      ],
      outputs: [GLUE, WASM, BASE64],
      settings: { dev },
    },
    () => compile(dev),
  );
