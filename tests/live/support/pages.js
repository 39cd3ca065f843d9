// Pages in a browser.
import assert from "node:assert/strict";

/** A page that fails its test if a script throws or breaks the page's policy. */
export async function newPage(t, browser) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

export const agentRow = (page, name, status) => page.locator(`[role=row][data-status=${status}]`, { hasText: name });
