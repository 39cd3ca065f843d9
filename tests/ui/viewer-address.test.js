import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../live/support/command.js";
import { assertAccessible, detailTitle, eventually, frames, openViewer, press, treeNames, treeRow } from "./support.js";
import { NEWER, OLDER, pick, twoSessions, withFolder } from "./viewer-support.js";

const needsFiles = (page) => page.getByText("This link needs its files");

test("Back and Forward walk the selections, across sessions and pages", async (t) => {
  const page = await withFolder(t);
  await treeRow(page, "Read prices").click();
  await treeRow(page, "Read taxes").click();
  await treeRow(page, "Read taxes").click();
  await page.getByRole("option", { name: OLDER[0] }).click();
  await page.getByRole("button", { name: "Search", exact: true }).click();

  await page.goBack();
  await eventually(page, () => treeNames(page), OLDER);
  for (const title of ["Read taxes", "Read prices", "Main agent"]) {
    await page.goBack();
    await eventually(page, () => detailTitle(page), title);
  }
  assert.deepEqual(await treeNames(page), NEWER);
  await page.goForward();
  await eventually(page, () => detailTitle(page), "Read prices");
});

test("a held arrow key is one step of the history", async (t) => {
  const page = await openViewer(t);
  await treeRow(page, "Map the checkout flow").click();
  for (let repeats = 0; repeats < 3; repeats++) {
    await page.keyboard.down("ArrowDown");
    await frames(page);
  }
  await page.keyboard.up("ArrowDown");
  await eventually(page, () => detailTitle(page), "Compare settled payments");
  await page.goBack();
  await eventually(page, () => detailTitle(page), "Map the checkout flow");
});

test("a link says that it needs its files, and holds whatever is done in the sample meanwhile", async (t) => {
  const page = await withFolder(t);
  await page.getByRole("option", { name: OLDER[0] }).click();
  await treeRow(page, OLDER[1]).click();
  const link = page.url();
  await page.reload();
  await needsFiles(page).waitFor();
  await assertAccessible(page);

  await treeRow(page, "money-audit").hover();
  await page.mouse.wheel(0, 200);
  await treeRow(page, "Fix the rounding").click();
  await press(page, "ArrowUp");
  await pick(page, "Folder…", twoSessions(t));
  await eventually(page, () => detailTitle(page), OLDER[1]);
  assert.equal(page.url(), link);
  await needsFiles(page).waitFor({ state: "hidden" });
});

test("a link to a session that the command does not follow says so, until that is dismissed", async (t) => {
  const { url } = await serve(t, [twoSessions(t)]);
  const page = await openViewer(t, { url: `${url.href}#session=elsewhere` });
  await page.getByText("its session is not in what the swarmlens command follows").waitFor();
  await page.getByRole("button", { name: "Dismiss", exact: true }).click();
  await needsFiles(page).waitFor({ state: "hidden" });
});
