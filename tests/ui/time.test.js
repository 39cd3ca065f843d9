// Going back in time, by the timeline's scrubber and play button.
import assert from "node:assert/strict";
import { test } from "node:test";
import { START } from "../support/transcript.js";
import { TEAM, TEAM_ROWS, ramble } from "./events.js";
import {
  HANDS,
  assertAccessible,
  eventually,
  frames,
  inView,
  onBothModels,
  openPane,
  press,
  select,
  tabTo,
  textOf,
  treeNames,
  treeRow,
} from "./support.js";

const scrubber = (page) => page.getByRole("slider", { name: "Time shown" });
const showsRows = (page, names) => eventually(page, () => treeNames(page), names);
const setTime = (page, seconds) => page.evaluate((time) => void (pane.time = time), seconds && START + seconds * 1000);
const secondsShown = async (page) => ((await page.evaluate(() => pane.time)) - START) / 1000;

onBothModels("every pane shows the instant that the scrubber is dragged to, until Back to now", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  await treeRow(page, "writer").click();
  await page.evaluate(() => addEventListener("swarm-time", ({ detail }) => (window.told = detail.time)));
  const { x, y, width } = await scrubber(page).boundingBox();
  await page.mouse.move(x + width - 6, y + 12);
  await page.mouse.down();
  await page.mouse.move(x + 6 + (width - 12) * (0.02 + (0.93 * 17.5) / 60), y + 12, { steps: 20 });
  await page.mouse.up();

  await showsRows(page, TEAM_ROWS.slice(0, 4));
  await eventually(page, () => textOf(treeRow(page, "writer")), /^writer Running Edit 7s 3/);
  await eventually(page, () => page.locator("swarm-timeline .label").allInnerTexts(), [
    "Main agent",
    "planner",
    "digger",
    "writer",
  ]);
  await eventually(page, () => page.locator("swarm-feed .name").allInnerTexts(), ["planner", "writer"]);
  await eventually(
    page,
    () => textOf(page.getByRole("group", { name: "Details" })),
    /^Running\. Its call to Edit has not/,
  );
  assert.equal(await textOf(page.locator(".chips")), "3 running 1 failed");
  assert.equal(await page.evaluate(() => told === pane.time), true);
  await page.getByRole("tab", { name: "Transcript" }).click();
  await page.getByRole("feed").getByRole("button", { name: "Running Edit" }).waitFor();
  await assertAccessible(page);

  await page.getByRole("button", { name: "As of 14:00:17 · Back to now" }).click();
  await showsRows(page, TEAM_ROWS);
  await page.getByRole("feed").getByText("The notes are written").waitFor();
});

onBothModels("the keyboard steps through time, and End is the present", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  await select(page, "writer");
  await tabTo(page, scrubber(page));
  await press(page, "Home");
  await showsRows(page, ["Ship the release"]);
  await page.locator("swarm-detail").getByText("It had not started by then.").waitFor();
  await press(page, ...Array(8).fill("ArrowRight"));
  await showsRows(page, TEAM_ROWS.slice(0, 3));
  assert.match(await scrubber(page).getAttribute("aria-valuetext"), /14:00:05$/);
  await press(page, "End");
  await showsRows(page, TEAM_ROWS);
});

for (const [hand, use] of Object.entries(HANDS)) {
  onBothModels(`playing by ${hand} starts at the start, pauses, and ends in the present`, async (t) => {
    const page = await openPane(t, "swarm-view", TEAM);
    await page.getByRole("combobox", { name: "Speed" }).selectOption("1×");
    await use(page.getByRole("button", { name: "Replay from the start" }));
    await eventually(page, async () => (await treeNames(page)).at(-1), /planner|digger/);
    await use(page.getByRole("button", { name: "Pause" }));
    const paused = await secondsShown(page);
    await frames(page, 10);
    assert.equal(await secondsShown(page), paused);
    await page.getByRole("combobox", { name: "Speed" }).selectOption("100×");
    await use(page.getByRole("button", { name: "Play", exact: true }));
    await page.getByRole("button", { name: "Replay from the start" }).waitFor();
    await showsRows(page, TEAM_ROWS);
  });
}

for (const tag of ["swarm-feed", "swarm-transcript"]) {
  onBothModels(`<${tag}> ends with what was latest then, after steps either way`, async (t) => {
    const page = await openPane(t, tag, ramble(3000), { height: 400 });
    for (const line of [2501, 401, 1803, 3]) {
      await setTime(page, line / 100);
      await eventually(page, async () => (await inView(page.locator(".scroller"))).at(-1)?.[0], `Line ${line}.`);
    }
  });
}

onBothModels("an element takes a past that its host made, and offers nothing that would change it", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await page.evaluate(
    async (time) => void Object.assign(pane, { swarm: await swarm.at(time), now: () => time }),
    START + 9000,
  );
  await showsRows(page, TEAM_ROWS.slice(0, 3));
  await treeRow(page, "digger").locator(".name").click();
  await press(page, "Delete");
  assert.equal(await page.getByRole("button", { name: "Dismiss" }).count(), 0);
});

test("a view makes one past for all its panes, skips instants that it has no time for, and frees each", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  await page.evaluate((zero) => {
    window.counts = { made: 0, freed: 0 };
    const at = (...given) => {
      const past = swarm.at(...given);
      counts.made++;
      return { ...past, dispose: () => (counts.freed++, past.dispose()) };
    };
    pane.swarm = { ...swarm, at };
    return (async () => {
      for (let second = 1; second <= 9; second++)
        await Object.assign(pane, { time: zero + second * 1000 }).updateComplete;
    })();
  }, START);
  await showsRows(page, TEAM_ROWS.slice(0, 3));
  assert.deepEqual(await page.evaluate(() => counts), { made: 2, freed: 1 });
  await page.evaluate(() => pane.remove());
  assert.deepEqual(await page.evaluate(() => counts), { made: 2, freed: 2 });
});
