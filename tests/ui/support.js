// Opens the elements and the viewer in Chromium, from file:// and under their strict policies.
import assert from "node:assert/strict";
import { after } from "node:test";
import axe from "axe-core";
import { newPage } from "../live/support/pages.js";
import { launchBrowser } from "../support/browser.js";
import { START } from "../support/transcript.js";

export const VIEWER = new URL("../../pkg/viewer/index.html", import.meta.url).href;
const PANE = new URL("pane/index.html", import.meta.url).href;
const PATIENCE_MS = 30_000;

const browser = await launchBrowser();
after(() => browser.close());

/** A page in UTC whose date stands still until the test moves it. */
async function openPage(t, url, { width = 1440, height = 900, colorScheme = "light", now = START } = {}) {
  const options = { viewport: { width, height }, colorScheme, timezoneId: "UTC", reducedMotion: "reduce" };
  const page = await newPage(t, { newPage: () => browser.newPage(options) });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.clock.setFixedTime(now);

  await page.goto(url);
  return page;
}

export const openViewer = (t, { url = VIEWER, ...options } = {}) => openPage(t, url, options);

/** One element that fills the page, as `pane`, over a model, as `swarm`. The model's time is the page's `clock.now`. */
export async function openPane(t, tag, events, { seconds = 60, ingest = {}, ...options } = {}) {
  const page = await openPage(t, PANE, { ...options, now: 0 });
  await page.evaluate(
    async (given) => {
      const clock = { now: given.now };
      const now = () => clock.now;
      const pricing = { "model-a": { input: 1000, output: 1000 } };
      const swarm = await swarmlens.createSwarm({ now, pricing });
      swarm.ingest(given.events, given.ingest);
      const pane = Object.assign(document.createElement(given.tag), { swarm, now });
      document.body.style = "margin:0;color-scheme:light dark";
      pane.style.height = "100vh";
      document.querySelector("main").append(pane);
      const selections = [];
      addEventListener("swarm-select", ({ detail }) => selections.push(detail));
      const idOf = (agentId) => swarm.getSnapshot().agents.find((agent) => agent.agentId === agentId).id;
      Object.assign(window, { clock, swarm, pane, selections, idOf });
    },
    { tag, events, ingest, now: START + seconds * 1000 },
  );
  await frames(page);
  return page;
}

export const feedTo = (page, events) => page.evaluate((given) => swarm.ingest(given), events);

export const setClock = (page, seconds) =>
  page.evaluate(
    (now) => {
      clock.now = now;
      swarm.tick();
    },
    START + seconds * 1000,
  );

export const frames = (page, count = 4) =>
  page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);

/** Reads once a frame until the value equals, or matches, what is expected. */
export async function eventually(page, read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const actual = await read();
    try {
      return expected instanceof RegExp ? assert.match(actual, expected) : assert.deepEqual(actual, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await frames(page, 1);
  }
}

export const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ").trim();

/** Presses keys, and lets each be drawn. */
export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await frames(page, 2);
  }
}

/** Presses Tab until the element has the focus. */
export async function tabTo(page, locator) {
  for (let presses = 0; presses < 80; presses++) {
    if (await locator.evaluate((element) => element.matches(":focus"))) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab never reaches ${locator}`);
}

export const treeNames = (page) => page.locator("swarm-tree .name").allInnerTexts();
export const treeRow = (page, name) => page.getByRole("row").filter({ has: page.getByText(name, { exact: true }) });
export const detailTitle = (page) => page.locator("swarm-detail h2").innerText();

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`)),
    [],
  );
  assert.ok(passes.some(({ id }) => id === "color-contrast"));
}
