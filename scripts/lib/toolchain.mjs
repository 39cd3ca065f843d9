// The Rust tools. What is missing goes into a cache outside the checkout, never system-wide.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT, ScriptError, findProgram, outputOf, run } from "./programs.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "swarmlens");

const WASM_PACK_VERSION = "0.14.0";
/** A release for which conda-forge has both the compiler and the wasm standard library. */
const CONDA_RUST_VERSION = "1.96.0";

/** @param {string} folder */
function putOnPath(folder) {
  process.env.PATH = `${folder}${path.delimiter}${process.env.PATH}`;
}

const hasWasmTarget = () => fs.existsSync(outputOf("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]));

/** Leaves a `cargo` on the PATH that can build for wasm. */
export function ensureRust() {
  if (!findProgram(["cargo"]) || !findProgram(["rustc"])) {
    throw new ScriptError("Rust is not installed. Install it with rustup (https://rustup.rs), then try again.");
  }
  if (hasWasmTarget()) return;
  const fallback = path.join(CACHE, `rust-${CONDA_RUST_VERSION}`);
  if (!fs.existsSync(path.join(fallback, "bin"))) {
    console.error(`Adding Rust's ${WASM_TARGET} target.`);
    try {
      run("rustup", ["target", "add", WASM_TARGET]);
      return;
    } catch (cause) {
      if (!findProgram(["micromamba"])) {
        throw new ScriptError(`Rust cannot build for wasm yet. Run: rustup target add ${WASM_TARGET}`, { cause });
      }
    }
    console.error(`rustup could not. Installing Rust ${CONDA_RUST_VERSION} from conda-forge into ${fallback}.`);
    const packages = ["rust", `rust-std-${WASM_TARGET}`].map((name) => `${name}=${CONDA_RUST_VERSION}`);
    run("micromamba", ["create", "-y", "-p", fallback, "-c", "conda-forge", ...packages]);
  }
  putOnPath(path.join(fallback, "bin"));
}

/**
 * Puts one version of a crate's program on the PATH, compiling it the first time.
 * @param {string} crate
 * @param {string} version
 * @param {string} program
 */
function ensureCargoTool(crate, version, program) {
  const root = path.join(CACHE, `${crate}-${version}`);
  const bin = path.join(root, "bin");
  if (!findProgram([program], [bin])) {
    const installed = findProgram([program]);
    if (installed && outputOf(installed, ["--version"]) === `${program} ${version}`) return;
    console.error(`Compiling ${crate} ${version} into ${root}. This happens once, and takes a few minutes.`);
    // Unoptimised, it compiles in a fraction of the time, and adds about a second to each use.
    const options = { cwd: os.tmpdir(), env: { CARGO_PROFILE_DEV_DEBUG: "false" } };
    run("cargo", ["install", crate, "--version", version, "--debug", "--root", root], options);
  }
  putOnPath(bin);
}

/** The command-line tool must be the very version of the crate. */
export function ensureWasmBindgen() {
  const lock = fs.readFileSync(path.join(ROOT, "Cargo.lock"), "utf8");
  const version = /name = "wasm-bindgen"\s+version = "([^"]+)"/.exec(lock)?.[1];
  if (!version) throw new ScriptError("Cargo.lock does not list wasm-bindgen. Run: cargo generate-lockfile");
  ensureCargoTool("wasm-bindgen-cli", version, "wasm-bindgen");
}

export const ensureWasmPack = () => ensureCargoTool("wasm-pack", WASM_PACK_VERSION, "wasm-pack");
