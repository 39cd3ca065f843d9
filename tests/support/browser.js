import { chromium } from "playwright-core";
import { findChrome } from "../../scripts/lib/browsers.mjs";

/**
 * Starts headless Chromium. The caller closes it.
 * @param {import("playwright-core").LaunchOptions} [options]
 */
export const launchBrowser = (options = {}) => chromium.launch({ executablePath: findChrome(), ...options });
