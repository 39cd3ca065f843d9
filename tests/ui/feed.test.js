import assert from "node:assert/strict";
import { test } from "node:test";
import { TEAM, call, crowd, end, say, start } from "./events.js";
import { atRest, eventually, feedTo, inView, onBothModels, openPane, press, textOf } from "./support.js";

const rows = async (page) => Promise.all((await page.getByRole("treeitem").all()).map(textOf));
const item = (page, name) => page.getByRole("treeitem", { name });
const chatter = (from, to, fields) =>
  Array.from({ length: to - from }, (_, index) => say((from + index) / 100, `Line ${from + index}`, fields));

const feed = (page) => page.getByRole("tree");
const lastInView = async (page) => (await inView(feed(page))).at(-1)?.[0];

const STORY = [
  say(0, "Do it", { role: "user" }),
  ...call(1, 2, undefined, "Glob", { input: "*.ts", output: "a.ts" }),
  start(3, "helper"),
  ...call(4, 5, "helper", "Read"),
  ...call(6, 7, "helper", "Read"),
  ...call(8, 9, "helper", "Edit", { status: "error" }),
  end(10, "helper", { result: "Helped" }),
  say(11, "All done"),
];

test("parent and subagent segments come in order, with a single call inline", async (t) => {
  const page = await openPane(t, "swarm-feed", STORY);
  await eventually(page, () => rows(page), [
    "Main agent 14:00:00",
    "Prompt Do it",
    "Glob *.ts 1.0s",
    "helper 3 tools · 7.0s Completed · Helped",
    "Main agent 14:00:11",
    "All done",
  ]);
});

onBothModels("the mouse opens a subagent, its chain and a call", async (t) => {
  const page = await openPane(t, "swarm-feed", STORY);
  await item(page, /^helper/).click();
  await item(page, "Failed 3 calls Read x2, Edit 3.0s").click();
  await item(page, "Failed Edit").click();
  await eventually(page, () => textOf(item(page, "Failed Edit")), "Edit input 1.0s Input input Output output");
  await item(page, "3 calls").click();
  await item(page, "Failed Edit").waitFor({ state: "detached" });
});

onBothModels("the keyboard alone does the same", async (t) => {
  const page = await openPane(t, "swarm-feed", STORY);
  await press(page, "Tab", "Tab", "Home", "ArrowDown", "ArrowDown", "Enter");
  await eventually(page, () => textOf(item(page, "Glob")), /Output a\.ts$/);
  await press(page, "ArrowDown", "ArrowRight");
  await item(page, "3 calls").waitFor();
  assert.equal(await page.evaluate(() => pane.selected === idOf("helper")), true);
  await press(page, "ArrowLeft");
  await item(page, "3 calls").waitFor({ state: "detached" });
});

onBothModels("the tail follows new entries, but never moves a reader who scrolled away", async (t) => {
  const page = await openPane(t, "swarm-feed", [start(0, "early"), ...chatter(1, 150)], { height: 400 });
  await eventually(page, () => lastInView(page), "Line 149");
  await feedTo(page, chatter(150, 400));
  await eventually(page, () => lastInView(page), "Line 399");

  await page.mouse.move(300, 200);
  await page.mouse.wheel(0, -900);
  await page.getByRole("button", { name: "Latest", pressed: false }).waitFor();
  const reading = await atRest(feed(page));
  // Rows arrive both below and above the reader.
  await feedTo(page, [...chatter(400, 700), start(0.001, "late news")]);
  assert.deepEqual(await atRest(feed(page)), reading);

  await page.getByRole("button", { name: "Latest" }).click();
  await eventually(page, () => lastInView(page), "Line 699");
});

test("the tail keeps up in a session that is too long to read again in time", async (t) => {
  const page = await openPane(t, "swarm-feed", [], { height: 400 });
  // Each page from the start seems to take a second, and a pass is followed by a much longer rest.
  await page.evaluate(
    (events) => {
      const realNow = performance.now.bind(performance);
      let spentMs = 0;
      performance.now = () => realNow() + spentMs;
      window.endless = true;
      const segments = (id, options) => {
        const found = swarm.segments(id, options);
        if (options.reverse) return found;
        spentMs += 1000;
        return window.endless && options.cursor ? { items: [], next: options.cursor } : found;
      };
      swarm.ingest(events);
      pane.swarm = { ...swarm, segments };
    },
    [...crowd(300), start(20, "first")],
  );
  await eventually(page, () => lastInView(page), /^first/);
  await page.evaluate(() => (window.endless = false));
  await eventually(page, () => page.getByRole("tree").evaluate((tree) => tree.scrollHeight > 300 * 40), true);

  // One agent, then more than a page of them, then more than is read back.
  for (const [seconds, count] of [
    [30, 1],
    [31, 30],
    [32, 200],
  ]) {
    const names = Array.from({ length: count }, (_, index) => `late ${seconds}.${index}`);
    await feedTo(
      page,
      names.map((name, index) => start(seconds + index / 1000, name)),
    );
    await eventually(page, () => lastInView(page), new RegExp(`^${names.at(-1)} `));
  }
  await feedTo(page, [say(40, "The last word")]);
  await eventually(page, () => lastInView(page), "The last word");
});

onBothModels("scrolling back to the end takes up the tail again", async (t) => {
  const page = await openPane(t, "swarm-feed", [say(0, "Go", { role: "user" }), ...chatter(1, 100)], { height: 400 });
  await eventually(page, () => lastInView(page), "Line 99");
  await page.mouse.move(300, 200);
  for (const pressed of [false, true]) {
    await page.mouse.wheel(0, pressed ? 5000 : -300);
    await page.getByRole("button", { name: "Latest", pressed }).waitFor();
  }
  await feedTo(page, chatter(100, 110));
  await eventually(page, () => lastInView(page), "Line 109");
});

onBothModels("a long segment gives its earlier entries on request", async (t) => {
  const page = await openPane(t, "swarm-feed", [say(0, "First", { role: "user" }), ...chatter(1, 300)]);
  await page.getByRole("tree").press("Home");
  await item(page, "Show earlier entries").click();
  await page.getByRole("tree").press("Home");
  await item(page, "Prompt First").waitFor();
});

onBothModels("a selection made elsewhere is opened and scrolled to, however deep or far", async (t) => {
  const page = await openPane(t, "swarm-feed", [...crowd(1000), ...TEAM]);
  for (const name of ["digger", "agent 900"]) {
    await page.evaluate((agentId) => (pane.selected = idOf(agentId)), name);
    await eventually(page, async () => (await inView(feed(page))).some(([text]) => text.startsWith(name)), true);
    assert.equal(await page.getByRole("treeitem", { selected: true }).getAttribute("aria-expanded"), "true");
  }
});
