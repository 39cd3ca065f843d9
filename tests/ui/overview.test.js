import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../live/support/command.js";
import { end, event, say, start } from "./events.js";
import {
  assertAccessible,
  eventually,
  feedTo,
  openPane,
  openViewer,
  press,
  tabTo,
  textOf,
  treeNames,
} from "./support.js";
import { OLDER, textsOf, twoSessions } from "./viewer-support.js";

const DAY = 86_400;

/** A thousand tokens of `model-a` cost a dollar. */
function job(sessionId, daysAgo, agents) {
  const at = -daysAgo * DAY;
  const work = agents.flatMap(([agentId, agentType, input, error]) => [
    start(at + 1, agentId, { sessionId, agentType }),
    event(at + 2, "usage", { sessionId, agentId, model: "model-a", tokens: { input, output: 0 } }),
    end(at + 3, agentId, { sessionId, error }),
  ]);
  return [say(at, `Job ${sessionId}`, { role: "user", sessionId }), ...work];
}

const HISTORY = [
  ...job("old", 20, [["archivist", "Explore", 8000]]),
  ...job("mid", 2, [
    ["digger", "Explore", 2000, "No room"],
    ["judge", "reviewer", 4000],
  ]),
  ...job("new", 0, [["scout", "Explore", 1000]]),
];

const rowsOf = (page, name) => textsOf(page.getByRole("table", { name }).locator("tbody tr"));
const bars = (page) =>
  page
    .locator(".day button")
    .evaluateAll((all) => all.map((bar) => `${bar.ariaLabel} ${bar.firstElementChild.style.height}`));
const listed = (page) => textsOf(page.getByRole("list", { name: "Its sessions" }).getByRole("button"));

test("it charts each day in its place, and sums by type with failure rates and the dearest agents", async (t) => {
  const page = await openPane(t, "swarm-overview", HISTORY);
  await eventually(page, () => bars(page), [
    "Feb 9, 2026: $8.00, 8k tokens 100%",
    "Feb 27, 2026: $6.00, 6k tokens 75%",
    "Mar 1, 2026: $1.00, 1k tokens 12.5%",
  ]);
  assert.equal(await page.locator(".day").count(), 21);
  assert.deepEqual((await rowsOf(page, "By subagent type")).slice(0, 2), [
    "Explore 3 33% 11k $11.00",
    "reviewer 1 0% 4k $4.00",
  ]);
  assert.deepEqual((await rowsOf(page, "Dearest agents")).slice(0, 2), [
    "archivist Job old 8k $8.00",
    "judge Job mid 4k $4.00",
  ]);
  await assertAccessible(page);

  await page.getByRole("button", { name: "7 days" }).click();
  await eventually(page, async () => (await rowsOf(page, "By subagent type")).slice(0, 2), [
    "reviewer 1 0% 4k $4.00",
    "Explore 2 50% 3k $3.00",
  ]);
  assert.equal(await page.locator(".day").count(), 7);
  await feedTo(page, job("live", 0, [["late", "reviewer", 1000]]));
  await eventually(page, () => textOf(page.locator(".totals")), /^Estimated cost \$8\.00 Tokens 8k Sessions 3/);
});

for (const width of [1440, 320]) {
  test(`at ${width} px a day, a row and an agent each lead to their sessions, by keyboard`, async (t) => {
    const page = await openPane(t, "swarm-overview", HISTORY, { width });
    await tabTo(page, page.getByRole("button", { name: "Mar 1, 2026" }));
    await press(page, "ArrowLeft", "Enter");
    await eventually(page, () => listed(page), ["Job mid Feb 27, 14:00 $6.00"]);

    await tabTo(page, page.getByRole("button", { name: "Explore" }));
    await press(page, "Enter");
    await eventually(page, () => listed(page), [
      "Job old Feb 9, 14:00 $8.00",
      "Job mid Feb 27, 14:00 $2.00",
      "Job new 14:00 $1.00",
    ]);
    await press(page, "Tab", "Enter");
    await page.getByRole("button", { name: "judge" }).click();
    assert.deepEqual(await page.evaluate(() => selections), [
      { id: null, sessionId: "old" },
      { id: await page.evaluate(() => idOf("judge")), sessionId: "mid" },
    ]);
    assert.equal(await page.locator(".scroller").evaluate((each) => each.scrollWidth - each.clientWidth), 0);
  });
}

test("without any price it measures in tokens", async (t) => {
  const page = await openPane(t, "swarm-overview", [
    event(1, "usage", { model: "unpriced", tokens: { input: 500, output: 0 } }),
  ]);
  await page.getByRole("heading", { name: "Tokens by day" }).waitFor();
  assert.ok(await page.getByRole("button", { name: "Cost" }).isDisabled());
});

test("only unread sessions that changed within its period make it partial", async (t) => {
  const page = await openPane(t, "swarm-overview", HISTORY);
  await page.evaluate(() => (pane.unread = [{ id: "ancient", modifiedAt: clock.now - 40 * 86_400_000 }]));
  await page.getByText("only part of the history: 1 session").waitFor();
  await page.getByRole("button", { name: "30 days" }).click();
  await page.getByText("only part of the history").waitFor({ state: "hidden" });
});

test("in the viewer it offers the history that was not replayed, and leads to a session of it", async (t) => {
  const { url } = await serve(t, [twoSessions(t), "--backfill", "0"]);
  const page = await openViewer(t, { url: `${url.href}#page=overview` });
  await page.getByRole("button", { name: "Read the rest" }).click();
  await eventually(page, () => textOf(page.locator(".totals")), /Sessions 2 Agents 5/);
  await page.getByText("only part of the history").waitFor({ state: "hidden" });
  await page.getByRole("table", { name: "By project" }).getByRole("button", { name: "shop" }).click();
  await page.getByRole("list", { name: "Its sessions" }).getByRole("button", { name: OLDER[0] }).click();
  await eventually(page, () => treeNames(page), OLDER);
});
