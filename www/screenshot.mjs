// npm run screenshot: takes docs/screenshot.png of the built viewer, a few seconds into the sample.
import { fileURLToPath } from "node:url";
import { launchBrowser } from "../tests/support/browser.js";

const START = Date.UTC(2026, 2, 2, 14, 30, 0);

const browser = await launchBrowser({ args: ["--disable-lcd-text", "--font-render-hinting=none"] });
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 1000 },
    timezoneId: "UTC",
    reducedMotion: "reduce",
  });
  await page.clock.setFixedTime(START);
  await page.goto(new URL("dist/index.html", import.meta.url).href);
  const inbox = page.getByRole("button", { name: "3 need you" });
  await inbox.waitFor();
  await page.clock.setFixedTime(START + 10_000);
  await page.getByRole("option", { name: "14 agents" }).waitFor();
  await inbox.click();
  await page.getByRole("button", { name: "Asked to use Bash" }).click();
  await page.getByText("Changed at the same time").waitFor();
  await inbox.click();
  await page.getByText("npm run migrate").and(page.locator("swarm-inbox *")).waitFor();
  await page.mouse.move(0, 0);
  await page.evaluate(() => document.fonts.ready);
  await page.screenshot({ path: fileURLToPath(new URL("../docs/screenshot.png", import.meta.url)) });
} finally {
  await browser.close();
}
