// A reader reaches the tail with one press, and otherwise keeps their place.
import assert from "node:assert/strict";
import { calls, crowd, end, event, ramble, say, start } from "./events.js";
import {
  HANDS,
  atRest,
  eventually,
  feedTo,
  frames,
  inView,
  onBothModels,
  openPane,
  press,
  select,
  textOf,
  treeRow,
} from "./support.js";

const feed = (page) => page.getByRole("tree", { name: "Feed" });
const latest = (page, pressed) => page.getByRole("button", { name: "Latest", pressed });
const lastIn = async (list) => (await inView(list)).at(-1)?.[0];
const lines = (from, to) =>
  Array.from({ length: to - from }, (_, index) => say(1 + (from + index) / 100, `Line ${from + index}`));

async function scrollBy(list, deltaY) {
  await list.hover();
  await list.page().mouse.wheel(0, deltaY);
  await frames(list.page(), 10);
  return atRest(list);
}

for (const tag of ["swarm-feed", "swarm-transcript"]) {
  for (const [hand, use] of Object.entries(HANDS)) {
    onBothModels(`one press of Latest reaches the tail of <${tag}> and follows, by ${hand}`, async (t) => {
      const events = [...ramble(700), say(8, "The last word"), event(9, "turn.end")];
      const page = await openPane(t, tag, events, { asFile: true, width: 480, height: 400 });
      const list = page.locator(".scroller");
      assert.equal(await list.evaluate(({ scrollTop }) => scrollTop), 0);
      await use(latest(page, false));
      await eventually(page, () => lastIn(list), "The last word");
      assert.equal((await atRest(list)).at(-1)[0], "The last word");
      await feedTo(page, [say(10, "And another")]);
      await eventually(page, () => lastIn(list), "And another");
      await latest(page, true).waitFor();
    });
  }

  onBothModels(`<${tag}> opens following a session that proves to be running once it is read`, async (t) => {
    const page = await openPane(t, tag, [], { height: 400 });
    await page.evaluate(async () => void (window.backfill = await swarm.beginBackfill()));
    await page.evaluate((events) => swarm.ingest(events, { live: false }), [...ramble(500), event(5, "turn.end")]);
    await latest(page, false).waitFor();
    await feedTo(page, [say(59, "Go on", { role: "user" }), say(60, "The last word")]);
    await page.evaluate(() => backfill.done());
    await eventually(page, () => lastIn(page.locator(".scroller")), "The last word");
  });
}

for (const [hand, use] of Object.entries(HANDS)) {
  onBothModels(`a call that was opened in the detail by ${hand} stays, however many follow`, async (t) => {
    const page = await openPane(t, "swarm-detail", [start(0, "a"), ...calls(1, 20, "a")], { height: 500, seconds: 90 });
    await select(page, "a");
    await use(page.getByRole("button", { name: "Tool2 " }));
    const output = page.getByText("Output of 2", { exact: true });
    await output.scrollIntoViewIfNeeded();
    await frames(page);
    for (const [from, to] of [
      [20, 60],
      [60, 800],
    ]) {
      const { y } = await output.boundingBox();
      await feedTo(page, calls(from, to, "a"));
      await page.getByText(`Tool${to - 1}`, { exact: true }).waitFor();
      assert.ok(Math.abs((await output.boundingBox()).y - y) <= 24);
    }
    await page.getByText("some calls in between are left out").waitFor();
  });
}

onBothModels(
  "an open chain stays open as it outgrows the window, and so does the call that it grew from",
  async (t) => {
    const page = await openPane(t, "swarm-feed", [say(0, "Go", { role: "user" }), ...calls(1, 2)]);
    await page.getByRole("treeitem", { name: "Tool1" }).click();
    await feedTo(page, calls(2, 5));
    await page.getByRole("treeitem", { name: "4 calls", expanded: true }).waitFor();
    await page.getByText("Output of 1").waitFor();
    await latest(page, false).click();
    for (const [from, to] of [
      [5, 90],
      [90, 130],
      [130, 300],
    ]) {
      await feedTo(page, calls(from, to));
      await eventually(page, () => lastIn(feed(page)), new RegExp(`^Tool${to - 1} `));
    }
  },
);

onBothModels("a reader who is thousands of entries behind is told how many, and gets them with no gap", async (t) => {
  const page = await openPane(t, "swarm-feed", [say(0, "Go", { role: "user" }), ...lines(0, 100)], { height: 400 });
  await eventually(page, () => lastIn(feed(page)), "Line 99");
  const reading = await scrollBy(feed(page), -600);
  await feedTo(page, lines(100, 2700));
  assert.deepEqual(await atRest(feed(page)), reading);
  await scrollBy(feed(page), 5000);
  assert.equal((await scrollBy(feed(page), 5000)).at(-1)[0], "Show 2,600 later entries");
  await page.getByText("Show 2,600 later entries").click();
  await eventually(page, async () => (await inView(feed(page))).slice(-2).map(([text]) => text), [
    "Line 99",
    "Line 100",
  ]);
  await latest(page, false).waitFor();
});

onBothModels("clearing a filter returns to what was being read, or stays with the match that was chosen", async (t) => {
  const page = await openPane(t, "swarm-view", [say(0, "Go", { role: "user" }), ...crowd(300), event(9, "turn.end")]);
  const lists = [page.getByRole("treegrid"), page.getByRole("listbox"), feed(page)];
  const reading = [];
  for (const list of lists) reading.push(await scrollBy(list, 2000));
  for (const words of ["agent 177", "no such agent"]) {
    await page.getByRole("searchbox").fill(words);
    await (words === "agent 177" ? treeRow(page, "agent 177") : page.getByText("No agent matches").first()).waitFor();
    await page.getByRole("searchbox").fill("");
    for (const [index, list] of lists.entries()) await eventually(page, () => atRest(list), reading[index]);
  }
  await page.getByRole("searchbox").fill("agent 250");
  await treeRow(page, "agent 250").click();
  await page.getByRole("searchbox").fill("");
  await treeRow(page, "agent 251").waitFor();
  assert.ok((await atRest(lists[0])).some(([text]) => text.startsWith("agent 250")));
});

onBothModels("the lists keep their places when the view narrows to tabs and widens again", async (t) => {
  const page = await openPane(t, "swarm-view", [say(0, "Go", { role: "user" }), ...crowd(300), event(9, "turn.end")]);
  const name = (rows) => rows[1][0].match(/^agent \d+/)[0];
  const lists = { Agents: page.getByRole("treegrid"), Timeline: page.getByRole("listbox"), Feed: feed(page) };
  const reading = {};
  for (const [tab, list] of Object.entries(lists)) reading[tab] = name(await scrollBy(list, 3000));
  await page.setViewportSize({ width: 800, height: 900 });
  for (const [tab, list] of Object.entries(lists)) {
    await page.getByRole("tab", { name: tab, exact: true }).last().click();
    await eventually(page, async () => name(await atRest(list)), reading[tab]);
  }
  await page.setViewportSize({ width: 1440, height: 900 });
  for (const [tab, list] of Object.entries(lists))
    await eventually(page, async () => name(await atRest(list)), reading[tab]);
});

onBothModels("rows that arrive above a reader of the tree do not move what they read", async (t) => {
  const page = await openPane(t, "swarm-tree", [say(0, "Go", { role: "user" }), ...crowd(200)], { height: 400 });
  const reading = await scrollBy(page.getByRole("treegrid"), 1010);
  await feedTo(page, [say(50, "Another job", { role: "user", sessionId: "s2" }), start(0.001, "late"), end(1, "late")]);
  assert.deepEqual(await atRest(page.getByRole("treegrid")), reading);
});

onBothModels("a reader of a transcript stays put as it grows, and End takes up its tail", async (t) => {
  const page = await openPane(t, "swarm-transcript", ramble(300), { height: 500 });
  const list = page.getByRole("feed");
  await eventually(page, () => lastIn(list), /^Line 299/);
  const reading = await scrollBy(list, -1500);
  await feedTo(page, ramble(2700, 300));
  assert.deepEqual(await atRest(list), reading);
  await list.focus();
  await press(page, "End");
  await eventually(page, () => lastIn(list), /^Line 2999/);
  await press(page, "Home");
  await eventually(page, () => textOf(list), /^Prompt 14:00:00 Line 0\./);
});
