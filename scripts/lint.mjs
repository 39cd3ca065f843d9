// npm run lint: every check that is not a test.
import { buildAll } from "./lib/build-all.mjs";
import { gzippedWasmBytes } from "./lib/build-wasm.mjs";
import { ScriptError, main, packageBin, run, runNode } from "./lib/programs.mjs";
import { runSteps } from "./lib/steps.mjs";
import { WASM_TARGET, ensureRust } from "./lib/toolchain.mjs";

const MOST_WASM_BYTES = 680_000;

function checkWasmSize() {
  const bytes = gzippedWasmBytes();
  console.log(`${bytes} of ${MOST_WASM_BYTES} bytes gzipped`);
  if (bytes > MOST_WASM_BYTES) throw new ScriptError(`The wasm is ${bytes - MOST_WASM_BYTES} bytes too large.`);
}

/** @param {string[]} flags */
const clippy = (...flags) => run("cargo", ["clippy", "--all-targets", ...flags, "--", "-D", "warnings"]);

/** @param {string} project */
const tsc = (project) => runNode([packageBin("typescript", "tsc"), "--project", project, "--noEmit"]);

/** Both tools pack the tarball, and the package is built already. */
const packed = { env: { npm_config_ignore_scripts: "true" } };
const ASSETS = ["./swarmlens.wasm", "./swarmlens.classic.js", "./swarmlens.worker.js"];

await main(async () => {
  await buildAll();
  ensureRust();
  await runSteps({
    rustfmt: () => run("cargo", ["fmt", "--check"]),
    "clippy, native": () => clippy(),
    "clippy, wasm": () => clippy("--all-features", "--target", WASM_TARGET),
    prettier: () => runNode([packageBin("prettier"), "--check", "."]),
    oxlint: () => runNode([packageBin("oxlint"), "--deny-warnings"]),
    "tsc, package": () => tsc("pkg-template"),
    "tsc, viewer and scripts": () => tsc("."),
    "wasm size": checkWasmSize,
    "API report": () => runNode(["scripts/api-report.mjs"]),
    publint: () => runNode([packageBin("publint"), "--strict"], packed),
    "are the types wrong": () => {
      const attw = packageBin("@arethetypeswrong/cli", "attw");
      runNode([attw, "--pack", ".", "--profile", "esm-only", "--exclude-entrypoints", ...ASSETS], packed);
    },
    "cargo package": () => run("cargo", ["package", "--allow-dirty"]),
  });
});
