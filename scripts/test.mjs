// npm test [-- PATH...]: sets up, builds and runs every test, or only the JavaScript tests under the paths.
import path from "node:path";
import { findChrome } from "./lib/browsers.mjs";
import { buildAll } from "./lib/build-all.mjs";
import { ROOT, ScriptError, main, run, runNode } from "./lib/programs.mjs";
import { filesUnder } from "./lib/stamp.mjs";
import { runSteps } from "./lib/steps.mjs";
import { ensureRust } from "./lib/toolchain.mjs";
import { testInChrome, testInFirefox } from "./lib/wasm-tests.mjs";

/** @param {string[]} paths */
function testJavaScript(paths) {
  const files = paths
    .flatMap((start) => filesUnder(path.resolve(ROOT, start)))
    .filter((file) => file.endsWith(".test.js"));
  if (files.length === 0) throw new ScriptError(`There is no *.test.js in ${paths.join(", ")}.`);
  runNode(["--test", "--test-reporter=spec", ...files.map((file) => path.relative(ROOT, file))]);
}

await main(async () => {
  const paths = process.argv.slice(2);
  if (paths.length === 0) findChrome();
  await buildAll();
  if (paths.length > 0) return testJavaScript(paths);
  ensureRust();
  await runSteps({
    "Rust tests": () => run("cargo", ["test"]),
    "wasm tests in Chrome": testInChrome,
    "wasm tests in Firefox": testInFirefox,
    "JavaScript tests": () => testJavaScript(["tests"]),
  });
});
