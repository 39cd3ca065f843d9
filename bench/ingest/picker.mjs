// A new Chromium with a page on which a folder has been picked, so that nothing is compiled or cached yet.
import { ROOT } from "../../scripts/lib/programs.mjs";
import { launchBrowser } from "../../tests/support/browser.js";
import { serveFolder } from "../../tests/support/static-server.js";

/**
 * @template Result
 * @param {string} folder
 * @param {(picker: import("playwright-core").Locator, version: string) => Promise<Result>} use
 */
export async function withPickedFolder(folder, use) {
  const browser = await launchBrowser();
  const server = await serveFolder(ROOT);
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.setContent(`<input type="file" webkitdirectory>`);
    const picker = page.locator("input");
    await picker.setInputFiles(folder, { timeout: 0 });
    return await use(picker, `Chromium ${browser.version().split(".")[0]}`);
  } finally {
    server.close();
    await browser.close();
  }
}
