// Finds the browsers that tests and benchmarks run in.
import fs from "node:fs";
import { ScriptError, findProgram } from "./programs.mjs";

const CHROME_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const CHROME_PLACES = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
];

/** `CHROME_BIN`, or else Chromium or Chrome on the PATH or in its usual place. */
export function findChrome() {
  const chosen = process.env.CHROME_BIN;
  if (chosen && !fs.existsSync(chosen)) throw new ScriptError(`CHROME_BIN names ${chosen}, which does not exist.`);
  const found = chosen || (findProgram(CHROME_NAMES) ?? CHROME_PLACES.find((place) => fs.existsSync(place)));
  if (found) return found;
  throw new ScriptError(
    "Chromium or Chrome is needed. Install one (Debian: sudo apt-get install chromium chromium-driver; " +
      "macOS: brew install --cask google-chrome chromedriver), or set CHROME_BIN to its executable.",
  );
}
