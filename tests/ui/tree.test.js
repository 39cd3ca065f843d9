import assert from "node:assert/strict";
import { test } from "node:test";
import { TEAM, TEAM_ROWS, crowd, end, event, say, start, use } from "./events.js";
import {
  eventually,
  feedTo,
  frames,
  onBothModels,
  openPane,
  press,
  setClock,
  textOf,
  treeNames,
  treeRow,
} from "./support.js";

const cells = async (page, name) =>
  (await treeRow(page, name).getByRole("gridcell").allInnerTexts())
    .slice(1)
    .map((text) => text.replace(/\s+/g, " ").trim());
const without = (...names) => TEAM_ROWS.filter((name) => !names.includes(name));
const showsRows = (page, names) => eventually(page, () => treeNames(page), names);

test("agents nest under their parents, and a workflow's members under its phases", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await showsRows(page, TEAM_ROWS);
  const levels = await page.locator("[aria-level]").evaluateAll((rows) => rows.map((row) => Number(row.ariaLevel)));
  assert.deepEqual(levels, [1, 2, 3, 2, 2, 3, 4, 3, 4]);
});

test("a row shows status, current tool, time, context, and its own and rolled-up tools, tokens and cost", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  assert.deepEqual(await cells(page, "planner"), [
    "Running Bash",
    "58s",
    "2k",
    "1",
    "2k",
    "$2.00",
    "2",
    "2.5k",
    "$2.50",
  ]);
  assert.deepEqual(await cells(page, "writer"), ["Completed", "10s", "", "3", "–", "–", "", "", ""]);
});

test("elapsed time ticks on the given clock with no new event, but not for an agent that ended", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await page.evaluate(() => (clock.now += 5000));
  await eventually(page, async () => (await cells(page, "planner"))[1], "1m 03s");
  assert.equal((await cells(page, "writer"))[1], "10s");
});

test("failed and stalled agents are flagged on every ancestor, workflows and phases too", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await setClock(page, 400);
  const flags = (name) =>
    treeRow(page, name)
      .getByRole("img")
      .evaluateAll((marks) => marks.map((mark) => mark.ariaLabel));
  await eventually(page, () => flags("Ship the release"), ["1 stalled below", "1 failed below"]);
  assert.deepEqual(await flags("planner"), ["1 failed below"]);
  assert.deepEqual(await flags("audit"), ["1 stalled below"]);
  assert.deepEqual(await flags("Verify"), ["1 stalled below"]);
  assert.deepEqual(await flags("Scan"), []);
});

onBothModels("the mouse selects, folds and dismisses", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await treeRow(page, "digger").locator(".name").click();
  const [selections, id] = await page.evaluate(() => [window.selections, idOf("digger")]);
  assert.deepEqual(selections, [{ id, sessionId: "s1" }]);
  await treeRow(page, "audit").locator(".twisty").click();
  await showsRows(page, TEAM_ROWS.slice(0, 5));

  await treeRow(page, "planner").hover();
  assert.equal(await page.getByRole("button", { name: "Dismiss planner" }).count(), 0);
  await treeRow(page, "writer").hover();
  await page.getByRole("button", { name: "Dismiss writer" }).click();
  await showsRows(page, ["Ship the release", "planner", "digger", "audit"]);
  assert.equal(await page.evaluate(async () => (await swarm.agent(idOf("writer"))).retired), true);
});

onBothModels("the keyboard alone selects, folds and dismisses", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  const selected = () => page.getByRole("row", { selected: true }).locator(".name").innerText();
  await press(page, "Tab", "ArrowDown", "ArrowDown", "ArrowRight");
  assert.equal(await selected(), "digger");
  await press(page, "ArrowLeft", "ArrowLeft");
  await showsRows(page, without("digger"));
  await press(page, "Delete", "ArrowRight");
  await showsRows(page, TEAM_ROWS);
  await press(page, "ArrowDown", "ArrowDown", "Delete");
  await showsRows(page, without("writer"));
  await press(page, "Enter");
  assert.equal(await selected(), "audit");
  await press(page, "End");
  assert.equal(await selected(), "checker");
});

test("dismissing a parent hides its finished children, but never one that still works", async (t) => {
  const children = [
    start(2, "done", { parentId: "parent" }),
    end(3, "done"),
    start(4, "busy", { parentId: "parent", background: true }),
  ];
  const page = await openPane(t, "swarm-tree", [
    say(0, "Go", { role: "user" }),
    start(1, "parent"),
    ...children,
    end(5, "parent"),
  ]);
  await page.evaluate(() => swarm.retire(idOf("parent")));
  await showsRows(page, ["Go", "parent", "busy"]);
  await feedTo(page, [end(60, "busy")]);
  await showsRows(page, ["Go"]);
});

test("a large workflow starts as one row, and opens for a selection made elsewhere", async (t) => {
  const members = Array.from({ length: 300 }, (_, index) =>
    start(1 + index / 10, `member ${index}`, { workflow: { id: "w", name: "sweep" } }),
  );
  const page = await openPane(t, "swarm-tree", [say(0, "Go", { role: "user" }), ...members]);
  await showsRows(page, ["Go", "sweep"]);
  await page.evaluate(() => (pane.selected = idOf("member 250")));
  await eventually(page, async () => (await treeNames(page)).includes("member 250"), true);
});

test("agents take their places whether they arrive in order or late", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await feedTo(page, [start(50, "newest", { parentId: "planner" })]);
  await showsRows(page, TEAM_ROWS.toSpliced(3, 0, "newest"));
  await feedTo(page, [start(3, "oldest", { parentId: "planner" })]);
  await showsRows(page, TEAM_ROWS.toSpliced(2, 1, "oldest", "digger", "newest"));
});

test("every session is shown, the newest first, unless one is named", async (t) => {
  const page = await openPane(t, "swarm-tree", [...TEAM, say(50, "Another job", { role: "user", sessionId: "s2" })]);
  await showsRows(page, ["Another job", ...TEAM_ROWS]);
  await page.evaluate(() => pane.setAttribute("session", "s2"));
  await showsRows(page, ["Another job"]);
});

test("a narrow row keeps its figures", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM, { width: 320 });
  assert.match(await textOf(treeRow(page, "planner")), /Running Bash 58s 1 tool · 2k · \$2\.00 · Σ \$2\.50$/);
});

test("in a narrow pane, every row's second line starts under its name", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM, { width: 320 });
  await showsRows(page, TEAM_ROWS);
  const offsets = await page.getByRole("row").evaluateAll((rows) =>
    rows.map((row) => {
      const [name, state] = [".name", ".state > *"].map((part) => row.querySelector(part).getBoundingClientRect());
      return Math.round(state.left - name.left);
    }),
  );
  assert.deepEqual(new Set(offsets), new Set([0]));
});

test("no figure overflows its column, however small or large", async (t) => {
  const inputs = [1, 999_990, 99_999_000];
  const events = inputs.flatMap((input, index) => [
    start(index, `a${index}`, { parentId: index > 0 ? `a${index - 1}` : undefined }),
    use(index, `a${index}`, input),
  ]);
  const page = await openPane(t, "swarm-tree", events);
  await treeRow(page, "a2").waitFor();
  const overflowing = await page
    .getByRole("gridcell")
    .evaluateAll((all) => all.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.innerText));
  assert.deepEqual(overflowing, []);
});

test("the last of thousands of rows can be reached, and only a screenful is in the DOM", async (t) => {
  const page = await openPane(t, "swarm-tree", crowd(3000));
  await press(page, "Tab", "End");
  await treeRow(page, "agent 2999").waitFor();
  assert.ok((await page.getByRole("row").count()) < 60);
});

test("an element follows a new model, works again after a move, and outlives a disposed model", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await page.evaluate(async () => {
    pane.swarm = window.swarm = await swarmlens.createSwarm({ now: pane.now });
    document.body.append(pane);
  });
  await page.getByText("No agents yet.").waitFor();
  await feedTo(page, [say(0, "Fresh", { role: "user" }), event(1, "turn.end")]);
  await showsRows(page, ["Fresh"]);
  await page.evaluate(() => {
    swarm.dispose();
    pane.filter = { words: "fresh" };
  });
  await frames(page);
  await showsRows(page, ["Fresh"]);
});
