import assert from "node:assert/strict";
import { test } from "node:test";
import { say } from "./events.js";
import { assertAccessible, detailTitle, eventually, feedTo, openPane, press, tabTo, textOf } from "./support.js";
import { OLDER, withFolder } from "./viewer-support.js";

const status = (page) => textOf(page.locator("swarm-search").getByRole("status"));
const excerpts = (page) => page.locator("swarm-search .excerpt").allInnerTexts();

async function searchFor(page, words) {
  await page.getByLabel("Words to find").fill(words);
  await press(page, "Enter");
}

test("words beyond the previews are found in every session, the latest first, and a hit opens its entry", async (t) => {
  const page = await withFolder(t);
  await page.getByRole("button", { name: "Search", exact: true }).click();
  await eventually(page, () => page.getByLabel("Words to find").evaluate((field) => field.matches(":focus")), true);
  await searchFor(page, "then STOP");
  await eventually(page, () => status(page), "6 hits in 2 sessions.");
  assert.deepEqual(await page.locator("swarm-search h2 .clip").allInnerTexts(), ["Check the cart", OLDER[0]]);
  assert.deepEqual(await page.locator("swarm-search li").last().locator("mark").allInnerTexts(), ["Then", "stop"]);
  await assertAccessible(page);

  await tabTo(page, page.getByRole("button", { name: `${OLDER[1]} · Prompt` }));
  await press(page, "Enter");
  await eventually(page, () => detailTitle(page), OLDER[1]);
  await page.locator("swarm-transcript").getByText("Then stop.").waitFor();
  await page.goBack();
  await eventually(page, async () => (await excerpts(page)).length, 6);
  assert.match(page.url(), /page=search&find=then\+STOP/);
});

test("hits come a hundred at a time, as text, and each tells its entry", async (t) => {
  const events = Array.from({ length: 130 }, (_, index) => say(index / 10, `<b>needle (${index})</b>`));
  const page = await openPane(t, "swarm-search", events);
  await searchFor(page, "needle (");
  await eventually(page, () => status(page), "100 hits so far, after 0 of 1 session.");
  await page.getByRole("button", { name: "Find more" }).click();
  await eventually(page, () => status(page), "130 hits in 1 session.");
  await page.getByRole("button", { name: "<b>needle (129)</b>" }).click();
  assert.equal(await page.evaluate(() => selections[0].entry.preview), "<b>needle (129)</b>");
});

test("a search shows its progress, and cancelling keeps its hits", async (t) => {
  const page = await openPane(t, "swarm-search", [say(9, "needle one"), say(1, "needle two", { sessionId: "s2" })]);
  await page.evaluate(() => {
    const stuck = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
    const findText = (words, options) => (
      (window.signal = options.signal),
      options.sessionId === "s2" ? stuck : swarm.findText(words, options)
    );
    pane.swarm = { ...swarm, findText };
  });
  await searchFor(page, "needle");
  await eventually(page, () => status(page), "1 hit so far, after 1 of 2 sessions.");
  assert.equal(await page.getByRole("progressbar").evaluate(({ position }) => position), 0.5);
  await page.getByRole("button", { name: "Cancel" }).click();
  await eventually(page, () => status(page), /^Cancelled\. 1 hit so far/);
  assert.deepEqual([await excerpts(page), await page.evaluate(() => signal.aborted)], [["needle one"], true]);
});

test("it says what it could not search, and searches again once the rest is read", async (t) => {
  const page = await openPane(t, "swarm-search", [say(1, `${"hay ".repeat(99)}needle`)]);
  await page.evaluate(() => {
    pane.unread = [{ id: "s2", modifiedAt: 0 }];
    addEventListener("swarm-read", ({ detail }) => (window.asked = detail));
  });
  await searchFor(page, "needle");
  await eventually(page, () => status(page), /^No hits in 1 session\. Only the start of 1 text was searched/);
  await page.getByRole("button", { name: "Read the rest" }).click();
  assert.deepEqual(await page.evaluate(() => asked), { sessionIds: ["s2"] });
  await feedTo(page, [say(2, "an old needle", { sessionId: "s2" })]);
  await page.evaluate(() => (pane.unread = []));
  await eventually(page, () => excerpts(page), ["an old needle"]);
});
