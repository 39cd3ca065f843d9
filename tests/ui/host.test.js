// Sorting and folding the tree, and what a host can add to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { TEAM, TEAM_ROWS, end, say, start, use } from "./events.js";
import {
  HANDS,
  assertAccessible,
  eventually,
  feedTo,
  onBothModels,
  openPane,
  press,
  tabTo,
  textOf,
  treeNames,
  treeRow,
} from "./support.js";

const showsRows = (page, names) => eventually(page, () => treeNames(page), names);
const heading = (page, name) => page.getByRole("button", { name, exact: true });

const SPENDERS = [
  say(0, "Go", { role: "user" }),
  start(1, "b"),
  use(1, "b", 200),
  end(4, "b"),
  start(2, "unpriced"),
  end(3, "unpriced", { status: "failed" }),
  start(3, "a"),
  use(3, "a", 100),
  start(4, "a 10", { parentId: "a" }),
  use(4, "a 10", 500),
  start(5, "a 9", { parentId: "a" }),
  use(5, "a 9", 700),
];
const AS_STARTED = ["Go", "b", "unpriced", "a", "a 10", "a 9"];

onBothModels("a heading sorts siblings one way, the other way and not at all, with the unknown last", async (t) => {
  const page = await openPane(t, "swarm-tree", SPENDERS);
  for (const [name, rows] of [
    ["Est. cost", ["Go", "b", "a", "a 9", "a 10", "unpriced"]],
    ["Est. cost", ["Go", "a", "a 10", "a 9", "b", "unpriced"]],
    ["Est. cost", AS_STARTED],
    ["Status", ["Go", "a", "a 10", "a 9", "unpriced", "b"]],
    ["Agent", ["Go", "a", "a 9", "a 10", "b", "unpriced"]],
    ["Time", ["Go", "a", "a 10", "a 9", "b", "unpriced"]],
    ["Σ Tokens", ["Go", "a", "a 9", "a 10", "b", "unpriced"]],
  ]) {
    await heading(page, name).click();
    await showsRows(page, rows);
  }
  await feedTo(page, [use(3.5, "b", 9000)]);
  await showsRows(page, ["Go", "b", "a", "a 9", "a 10", "unpriced"]);
});

test("the keyboard sorts by the headings, and by the menu of a narrow tree", async (t) => {
  const page = await openPane(t, "swarm-tree", SPENDERS);
  await press(page, "Tab", "Tab", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "Enter");
  await showsRows(page, ["Go", "b", "a", "a 9", "a 10", "unpriced"]);
  assert.equal(await textOf(page.locator("[aria-sort=descending]")), "Tokens");
  await page.setViewportSize({ width: 320, height: 600 });
  await page.getByRole("combobox", { name: "Sort by" }).selectOption("By Agent");
  await HANDS.keyboard(page.getByRole("button", { name: "Reverse the order" }));
  await showsRows(page, ["Go", "unpriced", "b", "a", "a 10", "a 9"]);
});

test("all rows collapse and expand at once, and a phase has its members' totals", async (t) => {
  const more = [
    use(23, "scanner", 300),
    start(24, "second", { workflow: { id: "w1", phase: "Scan" } }),
    use(25, "second", 400),
    end(32, "second"),
  ];
  const page = await openPane(t, "swarm-tree", [...TEAM, ...more]);
  assert.match(await textOf(treeRow(page, "Scan")), /2\/2 done 10s 0 700 \$0\.70$/);
  await page.getByRole("button", { name: "Collapse all" }).click();
  await showsRows(page, ["Ship the release", "planner", "writer", "audit"]);
  await press(page, "Enter");
  await showsRows(page, TEAM_ROWS.toSpliced(7, 0, "second"));
});

const addOwn = (page) =>
  page.evaluate(() => {
    window.ran = [];
    window.panes = { a: "<b>left</b>", b: "<b>bottom</b>" };
    pane.columns = [{ id: "pane", label: "Pane", width: 120, value: ({ name }) => panes[name] }];
    pane.actions = [
      { id: "stop", label: "Stop", when: ({ status }) => status === "running", run: ({ name }) => ran.push(name) },
    ];
  });

for (const width of [1440, 320]) {
  onBothModels(`a host's column and action work by mouse and by keyboard at ${width} px`, async (t) => {
    const page = await openPane(t, "swarm-view", SPENDERS, { width });
    await addOwn(page);
    await treeRow(page, "a").getByText("<b>left</b>").waitFor();
    await treeRow(page, "b").hover();
    assert.equal(await page.getByRole("button", { name: "Stop: b" }).count(), 0);
    await treeRow(page, "a 9").hover();
    await page.getByRole("button", { name: "Stop: a 9" }).click();
    assert.deepEqual(await page.evaluate(() => selections), []);
    await tabTo(page, page.getByRole("treegrid"));
    await press(page, "End", "ArrowUp");
    for (const tag of ["swarm-tree", "swarm-detail"])
      await HANDS.keyboard(page.locator(tag).getByRole("button", { name: "Stop: a 10" }));
    assert.deepEqual(await page.evaluate(() => ran), ["a 9", "a 10", "a 10"]);
    await assertAccessible(page);

    await page.evaluate(() => (pane.sort = { column: "pane" }));
    await showsRows(page, ["Go", "b", "a", "a 10", "a 9", "unpriced"]);
    await page.evaluate(() => {
      panes.b = "moved";
      pane.requestUpdate();
    });
    await treeRow(page, "b").getByText("moved").waitFor();
  });
}

test("a host's callback that throws is reported once, and costs only its own cells", async (t) => {
  const page = await openPane(t, "swarm-tree", SPENDERS);
  await page.evaluate(() => {
    window.reported = [];
    window.reportError = ({ message }) => reported.push(message);
    const value = ({ name }) => {
      if (name.startsWith("a")) throw new Error("No such pane");
      return name;
    };
    const render = (row) => Object.assign(document.createElement("kbd"), { textContent: value(row) });
    pane.columns = [{ id: "pane", label: "Pane", value, render }];
  });
  await eventually(page, () => page.locator("kbd").allInnerTexts(), ["Go", "b", "unpriced"]);
  assert.deepEqual([await treeNames(page), await page.evaluate(() => reported)], [AS_STARTED, ["No such pane"]]);
});

test("parts are styled from outside a view", async (t) => {
  const page = await openPane(t, "swarm-view", SPENDERS);
  await addOwn(page);
  const parts = [
    "toolbar",
    "tree",
    "row",
    "column-cost",
    "column-pane",
    "action-stop",
    "lane",
    "message-prompt",
    "section",
  ];
  await page.evaluate((names) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(
      names.map((name, index) => `swarm-view::part(${name}) { scroll-margin-top: ${index + 1}px }`).join(""),
    );
    document.adoptedStyleSheets = [sheet];
  }, parts);
  for (const [index, name] of parts.entries()) {
    const margin = await page
      .locator(`[part~=${name}]`)
      .first()
      .evaluate((part) => getComputedStyle(part).scrollMarginTop);
    assert.equal(margin, `${index + 1}px`, name);
  }
});
