// The wasm-bindgen tests, in real browsers.
import fs from "node:fs";
import path from "node:path";
import { ROOT, ScriptError, findProgram, run } from "./programs.mjs";
import { ensureWasmBindgen, ensureWasmPack } from "./toolchain.mjs";

/**
 * @param {string[]} flags
 * @param {Record<string, string>} [env]
 */
function wasmPackTest(flags, env) {
  ensureWasmBindgen();
  ensureWasmPack();
  run("wasm-pack", ["test", "--headless", ...flags], { env: { WASM_BINDGEN_TEST_TIMEOUT: "300", ...env } });
}

/**
 * The driver finds a Chrome in its usual place by itself, but must be told of `CHROME_BIN`.
 * @returns {Record<string, string>}
 */
function chosenChrome() {
  if (!process.env.CHROME_BIN) return {};
  const file = path.join(ROOT, "build", "webdriver.json");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify({ "goog:chromeOptions": { binary: process.env.CHROME_BIN } }));
  return { WASM_BINDGEN_TEST_WEBDRIVER_JSON: file };
}

export function testInChrome() {
  const driver = process.env.CHROMEDRIVER || findProgram(["chromedriver"]);
  if (driver) return wasmPackTest(["--chrome", "--mode", "no-install", "--chromedriver", driver], chosenChrome());
  try {
    wasmPackTest(["--chrome"], chosenChrome());
  } catch (cause) {
    throw new ScriptError(
      "The wasm tests failed. No chromedriver is on the PATH, so wasm-pack had to fetch one. If that was the cause, " +
        "install it (Debian: sudo apt-get install chromium-driver; macOS: brew install --cask chromedriver).",
      { cause },
    );
  }
}

/** Optional for a developer, and required where `CI` is set. */
export function testInFirefox() {
  const driver = findProgram(["firefox", "firefox-esr"]) && findProgram(["geckodriver"]);
  if (driver) return wasmPackTest(["--firefox", "--mode", "no-install", "--geckodriver", driver]);
  const why = "firefox and geckodriver are not both on the PATH.";
  if (process.env.CI) throw new ScriptError(`CI runs the wasm tests in Firefox too, but ${why}`);
  console.log(`Skipped: ${why}`);
}
