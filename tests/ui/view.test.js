import assert from "node:assert/strict";
import { test } from "node:test";
import { SessionFiles, Transcript, toolUse } from "../support/transcript.js";
import { TEAM, TEAM_ROWS, call, crowd, end, event, say, start } from "./events.js";
import {
  assertAccessible,
  detailTitle,
  eventually,
  feedTo,
  frames,
  onBothModels,
  openPane,
  press,
  setClock,
  tabTo,
  textOf,
  treeNames,
  treeRow,
} from "./support.js";

const laneNames = (page) => page.locator("swarm-timeline .label").allInnerTexts();
const feedNames = (page) => page.locator("swarm-feed .name").allInnerTexts();
const selectedIn = (page, tag) => page.locator(`${tag} [aria-selected=true]`).locator(".name, .label").allInnerTexts();
const selection = async (page) => [
  ...(await selectedIn(page, "swarm-tree")),
  ...(await selectedIn(page, "swarm-timeline")),
  ...(await selectedIn(page, "swarm-feed")),
  await detailTitle(page),
];

test("importing the elements on a server does not throw", async () => {
  assert.equal(typeof (await import("swarmlens/ui")).SwarmView, "function");
});

test("a selection made in any pane shows in all four, and is announced once", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  const choices = {
    digger: treeRow(page, "digger"),
    writer: page.getByRole("option", { name: /^writer/ }),
    scanner: page.getByRole("treeitem", { name: /^scanner/ }),
  };
  for (const [name, row] of Object.entries(choices)) {
    await row.click();
    await eventually(page, () => selection(page), [name, name, name, name]);
  }
  assert.deepEqual(await page.evaluate(() => selections.map(({ id }) => swarm.agent(id).name)), Object.keys(choices));
  await press(page, "Escape");
  await eventually(page, () => selection(page), ["Main agent"]);
});

onBothModels("words match names, tasks, tools and previews, and a match keeps its ancestors", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  for (const words of ["DIGGER", "task of digger", "grep", "haystack needle"]) {
    await page.getByRole("searchbox").fill(words);
    await eventually(page, () => treeNames(page), ["Ship the release", "planner", "digger"]);
    await eventually(page, () => laneNames(page), ["Main agent", "planner", "digger"]);
    await eventually(page, () => feedNames(page), ["planner"]);
    await page.getByRole("searchbox").fill("");
    await eventually(page, () => treeNames(page), TEAM_ROWS);
  }
});

onBothModels("a filter with no match says so, and takes in a match that arrives later", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  await page.getByRole("searchbox").fill("zebra");
  await page.locator("swarm-tree").getByText("No agent matches the filter.").waitFor();
  await feedTo(page, [say(60, "I saw a zebra", { agentId: "checker" })]);
  await eventually(page, () => treeNames(page), ["Ship the release", "audit", "Verify", "checker"]);
});

test("the status filter works by keyboard, and follows changes of status", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  await tabTo(page, page.getByRole("button", { name: "1 failed" }));
  await press(page, "Enter");
  await eventually(page, () => treeNames(page), ["Ship the release", "planner", "digger"]);
  await feedTo(page, [end(60, "checker", { status: "failed" })]);
  await eventually(page, () => treeNames(page), [
    "Ship the release",
    "planner",
    "digger",
    "audit",
    "Verify",
    "checker",
  ]);
  await press(page, "Space");
  await eventually(page, () => treeNames(page), TEAM_ROWS);
});

test("internal and dismissed agents are hidden until asked for", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM);
  const helper = new SessionFiles("s1");
  helper.subagent("acompact-1", {}).prompt(45_000, "Warmup").answer(46_000, "Ready");
  for (const { source, bytes } of helper.sources()) {
    await page.evaluate(([text, name]) => swarm.ingest(text, { source: name }), [bytes.toString(), source]);
  }
  await page.evaluate(() => swarm.retire(idOf("writer")));
  await eventually(
    page,
    () => treeNames(page),
    TEAM_ROWS.filter((name) => name !== "writer"),
  );
  await page.getByRole("button", { name: "Show 1 dismissed" }).click();
  await page.getByRole("button", { name: "Show 1 internal" }).click();
  await eventually(page, () => treeNames(page), [...TEAM_ROWS, "Warmup"]);
});

test("in 320 px the panes are tabs, one click opens the details, and nothing overflows", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM, { width: 320, height: 640 });
  assert.equal(await page.locator("swarm-detail").isVisible(), false);
  await treeRow(page, "writer").click();
  await page.locator("swarm-detail").getByText("The notes are written").waitFor();
  await tabTo(page, page.getByRole("tab", { name: "Agents" }));
  for (const name of ["Timeline", "Feed", "Transcript", "Agents"]) {
    await press(page, "ArrowRight");
    await page.getByRole("tabpanel", { name }).locator("[aria-selected=true], article").first().waitFor();
    const overflows = await page
      .locator(".scroller:visible, .toolbar, .bar:visible")
      .evaluateAll((boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth));
    assert.deepEqual(new Set(overflows), new Set([0]));
  }
  await page.getByRole("button", { name: "Clear the selection" }).click();
  await page.locator("swarm-detail").waitFor({ state: "hidden" });
});

test("the panes are resized by dragging and by keyboard", async (t) => {
  const page = await openPane(t, "swarm-view", TEAM, { width: 1000 });
  const width = async () => Math.round((await page.locator("swarm-tree").boundingBox()).width);
  await page.mouse.move(await width(), 200);
  await page.mouse.down();
  await page.mouse.move(500, 200);
  await page.mouse.up();
  await eventually(page, width, 500);
  await tabTo(page, page.getByRole("separator", { name: "Resize the columns" }));
  await press(page, "ArrowRight");
  await eventually(page, width, 540);
});

test("the tree and the timeline take only the height of their rows, and the rest is for reading", async (t) => {
  const heights = (page) =>
    Promise.all(
      ["tree", "timeline", "feed"].map(async (name) => (await page.locator(`swarm-${name}`).boundingBox()).height),
    );
  const small = await openPane(t, "swarm-view", [say(0, "Go", { role: "user" }), start(1, "a")]);
  await eventually(small, async () => (await heights(small))[2] > 600, true);
  const overflows = await small
    .locator(".scroller:visible")
    .evaluateAll((all) => all.map((list) => list.scrollHeight - list.clientHeight));
  assert.deepEqual(new Set(overflows), new Set([0]));
  const large = await openPane(t, "swarm-view", crowd(100));
  await eventually(large, async () => (await heights(large)).every((height) => height > 250), true);
  await large.getByRole("button", { name: "Enlarge" }).click();
  await eventually(large, async () => (await large.locator("swarm-feed").boundingBox()).height > 850, true);
});

test("markup in any text of an agent shows as text", async (t) => {
  const text = (place) => `<img src=x onerror=alert(1)><b id=injected>${place}</b>`;
  const page = await openPane(t, "swarm-view", [
    say(0, text("prompt"), { role: "user" }),
    start(1, "a", {
      name: text("name"),
      task: text("task"),
      agentType: text("type"),
      workflow: { id: "w", name: text("workflow"), phase: text("phase") },
    }),
    ...call(2, 30, "a", text("tool"), { input: text("input"), output: text("output") }),
    say(31, text("message"), { agentId: "a" }),
    event(31, "usage", { agentId: "a", model: text("model"), tokens: { input: 1, output: 1 } }),
    end(32, "a", { result: text("result") }),
    start(32, "b"),
    end(33, "b", { error: text("error") }),
    event(32, "agent.validated", { agentId: "a", passed: false, message: text("verdict") }),
  ]);
  await treeRow(page, text("name")).click();
  await page.locator("swarm-detail .call-line").click();
  await page.getByRole("listbox").getByRole("option", { selected: true }).hover();
  await page.getByRole("tooltip").getByText(text("input")).waitFor();
  for (const place of "prompt name task type workflow phase tool input output message model result error verdict".split(
    " ",
  )) {
    await page.getByText(text(place)).first().waitFor({ state: "attached" });
  }
  assert.equal(await page.locator("img, #injected").count(), 0);
});

test("each status has a word and a shape of its own", async (t) => {
  const endings = ["completed", "failed", "stopped"].flatMap((status) => [
    start(1, status),
    end(2, status, { status }),
  ]);
  const page = await openPane(t, "swarm-view", endings);
  for (const [status, seconds] of Object.entries({ abandoned: 60, stalled: 1600, running: 2000 })) {
    await setClock(page, seconds);
    await feedTo(page, [start(seconds, status, { background: true })]);
  }
  await frames(page);
  const shapes = new Set();
  for (const status of ["completed", "failed", "stopped", "abandoned", "stalled", "running"]) {
    const row = treeRow(page, status).last();
    assert.equal((await textOf(row.locator(".state"))).toLowerCase(), status);
    shapes.add(await row.locator(".agent > svg path").getAttribute("d"));
  }
  assert.equal(shapes.size, 6);
});

test("the DOM is no larger for 3,000 agents than for 100", async (t) => {
  const sizes = [];
  for (const count of [100, 3000]) {
    const page = await openPane(t, "swarm-view", crowd(count));
    await frames(page, 10);
    sizes.push(await page.locator("*").count());
  }
  assert.ok(sizes[1] <= sizes[0] * 1.05, String(sizes));
});

for (const colorScheme of ["light", "dark"]) {
  for (const width of [1440, 320]) {
    test(`axe finds nothing serious at ${width} px in ${colorScheme}`, async (t) => {
      const page = await openPane(t, "swarm-view", TEAM, { width, colorScheme });
      await treeRow(page, "digger").click();
      await page.locator("swarm-detail .call-line").click();
      await assertAccessible(page);
      for (const tab of (await page.getByRole("tab").all()).slice(1)) {
        await tab.click();
        await frames(page);
        await assertAccessible(page);
      }
    });
  }
}

test("a wait says what it is for, in the tree and the detail", async (t) => {
  const main = new Transcript("s1");
  main.prompt(0, "Go");
  main.reply(1000, [toolUse("toolu_1", "AskUserQuestion", { questions: [{ question: "Which one?" }] })]);
  const page = await openPane(
    t,
    "swarm-view",
    main.lines.map((line) => JSON.parse(line)),
  );
  await eventually(page, () => textOf(treeRow(page, "Go")), /^Go Waiting for an answer/);
  await page.getByText("It asked a question. No record shows an answer yet.").waitFor();
});
