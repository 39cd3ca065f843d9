// Opens the elements and the viewer in Chromium, from file:// and under their strict policies.
import assert from "node:assert/strict";
import { after, test } from "node:test";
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

/** High enough for the tree to show every row of the sample. */
export const openViewer = (t, { url = VIEWER, ...options } = {}) => openPage(t, url, { height: 1700, ...options });

const onWorker = new WeakSet();

/** Runs a test twice: `openPane` gives it a plain model, and then a worker's. */
export function onBothModels(name, run) {
  test(name, run);
  test(`${name}, on a worker's model`, (t) => run(onWorker.add(t) && t));
}

/**
 * One element that fills the page, as `pane`, over a model, as `swarm`. The model's time is the page's `clock.now`.
 * With `asFile` the events are loaded from a file, so that their whole texts can be read.
 */
export async function openPane(t, tag, events, { seconds = 60, ingest = {}, asFile = false, ...options } = {}) {
  const page = await openPage(t, PANE, { ...options, now: 0 });
  await page.evaluate(
    async (given) => {
      const clock = { now: given.now };
      const now = () => clock.now;
      const pricing = { "model-a": { input: 1000, output: 1000 } };
      const swarm = await (given.worker ? swarmlens.createWorkerSwarm : swarmlens.createSwarm)({ now, pricing });
      const lines = () => given.events.map((event) => `${JSON.stringify(event)}\n`);
      await (given.asFile ? swarm.load(new File(lines(), "run.jsonl")) : swarm.ingest(given.events, given.ingest));
      const pane = Object.assign(document.createElement(given.tag), { swarm, now });
      document.body.style = "margin:0;color-scheme:light dark";
      pane.style.height = "100vh";
      document.querySelector("main").append(pane);
      const selections = [];
      addEventListener("swarm-select", ({ detail }) => selections.push(detail));
      const idOf = (agentId) => swarm.getSnapshot().agents.find((agent) => agent.agentId === agentId).id;
      Object.assign(window, { clock, swarm, pane, selections, idOf });
    },
    { tag, events, ingest, asFile, worker: onWorker.has(t), now: START + seconds * 1000 },
  );
  await frames(page);
  return page;
}

export const feedTo = (page, events) => page.evaluate((given) => swarm.ingest(given), events);

export const setClock = (page, seconds) =>
  page.evaluate(
    (now) => {
      clock.now = now;
      return swarm.tick();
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

export const select = (page, agentId) => page.evaluate((id) => void (pane.selected = idOf(id)), agentId);

/** The rows of a list that are wholly in view, each with its place. */
export const inView = (list) =>
  list.evaluate((scroller) => {
    const { top, bottom } = scroller.getBoundingClientRect();
    return [...scroller.querySelectorAll("[data-index]")]
      .map((row) => [row.innerText.replace(/\s+/g, " ").trim(), row.getBoundingClientRect()])
      .filter(([, box]) => box.top >= top - 1 && box.bottom <= bottom + 1)
      .map(([text, box]) => [text, Math.round(box.top - top)]);
  });

/** What is in view once it has stopped moving. */
export async function atRest(list) {
  let before;
  for (let now = await inView(list); String(now) !== String(before); now = await inView(list)) {
    before = now;
    await frames(list.page(), 20);
  }
  return before;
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

/** The two ways to use a button. */
export const HANDS = {
  mouse: (button) => button.click(),
  async keyboard(button) {
    await button.waitFor();
    await tabTo(button.page(), button);
    await press(button.page(), "Enter");
  },
};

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
