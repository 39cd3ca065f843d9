// npm run screenshot: takes docs/screenshot.png of the built viewer, a few seconds into the sample.
import { fileURLToPath } from "node:url";
import { launchBrowser } from "../tests/support/browser.js";

const START = Date.UTC(2026, 2, 2, 14, 30, 0);

const browser = await launchBrowser({ args: ["--disable-lcd-text", "--font-render-hinting=none"] });
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 960 },
    timezoneId: "UTC",
    reducedMotion: "reduce",
  });
  await page.clock.setFixedTime(START);
  await page.goto(new URL("dist/index.html", import.meta.url).href);
  await page.getByRole("row", { name: "Migrate stored totals" }).click();
  await page.clock.setFixedTime(START + 8000);
  await page.getByRole("option", { name: "verify:refunds" }).waitFor({ state: "attached" });
  await page.mouse.move(0, 0);
  await page.evaluate(() => document.fonts.ready);
  await page.screenshot({ path: fileURLToPath(new URL("../docs/screenshot.png", import.meta.url)) });
} finally {
  await browser.close();
}
