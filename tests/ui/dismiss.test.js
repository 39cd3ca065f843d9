import assert from "node:assert/strict";
import { test } from "node:test";
import { TEAM, TEAM_ROWS, end, say, start } from "./events.js";
import { HANDS, eventually, onBothModels, openPane, press, textOf, treeNames, treeRow } from "./support.js";

const chips = (page) => textOf(page.locator(".chips"));

onBothModels("what is dismissed leaves the chips, with all below it, and is marked at any width", async (t) => {
  const family = [
    start(1, "parent", { background: true }),
    start(2, "child", { parentId: "parent" }),
    end(3, "child", { error: "No" }),
    end(4, "parent"),
  ];
  const page = await openPane(t, "swarm-view", [say(0, "Go", { role: "user" }), ...family], { width: 1000 });
  await eventually(page, () => chips(page), "1 running 1 failed 1 completed");
  await treeRow(page, "parent").click();
  await press(page, "Delete");
  await eventually(page, () => chips(page), "1 running Show 2 dismissed");
  await page.getByRole("button", { name: "Show 2 dismissed" }).click();
  for (const width of [1440, 1000, 320]) {
    await page.setViewportSize({ width, height: 700 });
    await treeRow(page, "parent").getByText("dismissed").waitFor();
  }
});

test("Backspace dismisses nothing", async (t) => {
  const page = await openPane(t, "swarm-tree", TEAM);
  await treeRow(page, "writer").locator(".name").click();
  await press(page, "Backspace");
  assert.deepEqual(await treeNames(page), TEAM_ROWS);
});

for (const [hand, use] of Object.entries(HANDS)) {
  onBothModels(`the focus stays in the tree when the last match is dismissed by ${hand}`, async (t) => {
    const page = await openPane(t, "swarm-view", TEAM);
    await page.getByRole("searchbox").fill("writer");
    await eventually(page, () => treeNames(page), ["Ship the release", "writer"]);
    await treeRow(page, "writer").click();
    await use(page.getByRole("button", { name: "Dismiss writer" }));
    await eventually(page, () => page.locator("swarm-tree :focus").allInnerTexts(), ["No agent matches the filter."]);
  });
}

for (const [hand, use] of Object.entries(HANDS)) {
  onBothModels(`a dismissed row is brought back by ${hand}`, async (t) => {
    const page = await openPane(t, "swarm-view", TEAM);
    await treeRow(page, "writer").click();
    await press(page, "Delete");
    await use(page.getByRole("button", { name: "Show 1 dismissed" }));
    await treeRow(page, "writer").getByText("dismissed").click();
    await use(page.getByRole("button", { name: "Restore writer" }));
    await page.getByRole("button", { name: "Show 1 dismissed" }).waitFor({ state: "detached" });
    await page.evaluate(() => (pane.filter = {}));
    await eventually(page, () => treeNames(page), TEAM_ROWS);
    assert.equal(await page.locator("swarm-tree :focus").count(), 1);
  });
}
