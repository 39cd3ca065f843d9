import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { serve } from "../live/support/command.js";
import { put, tempFolder } from "../live/support/files.js";
import { serveFolder } from "../support/static-server.js";
import { START, writeSources } from "../support/transcript.js";
import { dragOver } from "./drag.js";
import {
  assertAccessible,
  detailTitle,
  eventually,
  openViewer,
  press,
  tabTo,
  textOf,
  treeNames,
  treeRow,
} from "./support.js";
import { NEWER, OLDER, pick, session, twoSessions, withFolder } from "./viewer-support.js";

async function countsByStatus(page) {
  return page.locator(".chips [aria-label]").evaluateAll((chips) => chips.map((chip) => chip.ariaLabel).join(", "));
}

test("the sample is labelled as made up, plays live, and ends with every agent accounted for", async (t) => {
  const page = await openViewer(t);
  await eventually(
    page,
    () => countsByStatus(page),
    /running, 1 waiting, 1 stalled, 1 failed, 1 abandoned, \d+ completed$/,
  );
  assert.match(await textOf(page.locator("#source")), /^Sample run Made up/);
  assert.match(await textOf(treeRow(page, "Migrate stored totals")), /Waiting for permission: Bash .* \$0\.\d\d$/);

  await page.clock.setFixedTime(START + 10_000);
  await treeRow(page, "verify:billing").waitFor();
  await page.clock.setFixedTime(START + 120_000);
  await eventually(page, () => countsByStatus(page), "1 failed, 1 abandoned, 1 stopped, 1 idle, 12 completed");
  assert.match(await textOf(treeRow(page, "money-audit")), /Completed 5\/5/);
  assert.equal(await page.getByRole("button", { name: "diagnostic" }).count(), 0);

  await page.getByRole("button", { name: "Play again" }).click();
  await eventually(page, () => countsByStatus(page), /1 waiting/);
});

test("the sample's full texts can be read", async (t) => {
  const page = await openViewer(t);
  await treeRow(page, "Fix the rounding").click();
  await page.locator("swarm-detail").getByText("brought up to date too.").waitFor();
});

test("the sample shows a conflict", async (t) => {
  const page = await openViewer(t);
  await treeRow(page, "Migrate stored totals").click();
  await page.clock.setFixedTime(START + 10_000);
  await page.locator("swarm-detail").getByText("1 conflict").waitFor();
});

test("a picked folder shows its agents, their full prompts, and its sessions with project, time, state and cost", async (t) => {
  const page = await withFolder(t);
  await eventually(page, () => treeNames(page), NEWER);
  await treeRow(page, "Read taxes").click();
  await page.locator("swarm-detail").getByText("Then stop.").waitFor();

  const sessions = page.getByRole("listbox", { name: "Sessions" }).getByRole("option");
  assert.match(await textOf(sessions.first()), /^Check the cart shop 13:00 Idle · 2 agents \$0\.0\d+$/);
  await sessions.last().click();
  await eventually(page, () => treeNames(page), OLDER);
  assert.equal(await detailTitle(page), "Main agent");
});

test("in a narrow window the session list is a drawer that works by keyboard", async (t) => {
  const page = await withFolder(t, { width: 320 });
  await tabTo(page, page.getByRole("button", { name: "Sessions", exact: true }));
  await press(page, "Enter");
  await tabTo(page, page.getByRole("listbox", { name: "Sessions" }));
  await press(page, "ArrowDown", "Enter");
  await page.getByRole("navigation").waitFor({ state: "hidden" });
  await eventually(page, () => treeNames(page), OLDER);
  assert.equal(await page.evaluate(() => document.body.scrollWidth), 320);
});

for (const [hosted, handles] of [
  [false, true],
  [true, true],
  [true, false],
]) {
  const how = `${hosted ? "a static host" : "file://"}, ${handles ? "with" : "without"} file system handles`;
  test(`a dropped folder is read on ${how}`, async (t) => {
    const host = await serveFolder(fileURLToPath(new URL("../../pkg", import.meta.url)));
    t.after(host.close);
    const page = await openViewer(t, hosted ? { url: `${host.url}viewer/index.html` } : {});
    await treeRow(page, "money-audit").waitFor();
    if (!handles) await page.evaluate(() => delete DataTransferItem.prototype.getAsFileSystemHandle);
    const drop = await dragOver(page, twoSessions(t));
    await page.getByText("Drop to open").waitFor();
    await drop();
    await eventually(page, () => treeNames(page), NEWER);
  });
}

test("the selection is in the URL, and comes back after a reload", async (t) => {
  const page = await openViewer(t);
  await treeRow(page, "Check the payment API").click();
  assert.match(page.url(), /#session=[\w-]+&select=./);
  await page.reload();
  await eventually(page, () => detailTitle(page), "Check the payment API");
  await page.evaluate(() => (location.hash = "session=gone&select=gone"));
  await eventually(page, () => detailTitle(page), "Main agent");
});

test("reading shows its progress, and cancelling keeps what was read and offers the rest", async (t) => {
  const page = await openViewer(t);
  const [first, second] = ["a", "b"].map((id) =>
    put(tempFolder(t), `${id}.jsonl`, session(id, 0, `Job ${id}`, [])[0].bytes),
  );
  // The second file never yields a byte.
  await page.evaluate(() => {
    const { arrayBuffer } = Blob.prototype;
    File.prototype.arrayBuffer = function () {
      return this.name === "b.jsonl" ? new Promise(() => {}) : arrayBuffer.call(this);
    };
  });
  await pick(page, "Files…", [first, second]);
  await page.getByText("1 of 2 files").waitFor();
  assert.equal(await page.getByRole("progressbar").evaluate(({ value }) => value), 0.5);
  await tabTo(page, page.getByRole("button", { name: "Cancel" }));
  await press(page, "Enter");
  await eventually(page, () => textOf(page.getByRole("alert")), "Reading was cancelled. What is shown is incomplete.");
  assert.deepEqual(await treeNames(page), ["Job a"]);
  assert.equal(await page.getByRole("progressbar").count(), 0);

  await page.evaluate(() => delete File.prototype.arrayBuffer);
  await page.getByRole("button", { name: "Overview" }).click();
  await page.getByRole("button", { name: "Read them all" }).click();
  await eventually(page, () => textOf(page.locator("#source")), "Opened 2 files · 2 sessions");
});

test("a file with nothing recognised says what it was, and offers a way on", async (t) => {
  const page = await openViewer(t);
  await pick(page, "Files…", put(tempFolder(t), "<b>notes.json", '{"shopping":["milk"]}'));
  await page.getByRole("heading", { name: "No agent sessions found" }).waitFor();
  assert.match(await textOf(page.locator("#blank-list")), /^<b>notes\.json.*JSON/);
  await assertAccessible(page);
  await page.getByRole("button", { name: "Play the sample" }).click();
  await treeRow(page, "money-audit").waitFor();
});

test("the diagnostics panel names a damaged line, and the rest is still shown", async (t) => {
  const page = await openViewer(t);
  const [first, ...rest] = session("s", 0, "Damaged", [])[0].bytes.toString().split("\n");
  await pick(page, "Files…", put(tempFolder(t), "run.jsonl", [first, '{"type":"user","mess', ...rest].join("\n")));
  await eventually(page, () => treeNames(page), ["Damaged"]);
  await tabTo(page, page.getByRole("button", { name: "1 diagnostic" }));
  await press(page, "Enter");
  assert.match(await textOf(page.getByRole("dialog")), /run\.jsonl, line 2 · broken-record/);
  await assertAccessible(page);
  await press(page, "Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
});

test("the export menu saves each format, with content and other sessions only when asked", async (t) => {
  const page = await withFolder(t);
  const save = async (format, ...options) => {
    await page.getByRole("button", { name: "Export" }).click();
    for (const option of options) await page.getByLabel(option).check();
    await tabTo(page, page.getByRole("button", { name: format }));
    const [file] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
    return [file.suggestedFilename(), fs.readFileSync(await file.path(), "utf8")];
  };
  const mentions = ([name, text]) => [
    name,
    ...["Read taxes", "Proofread", "is fine"].map((words) => text.includes(words)),
  ];
  assert.deepEqual(mentions(await save("Markdown")), ["swarmlens-new.md", true, false, false]);
  assert.deepEqual(mentions(await save("Chrome trace")), ["swarmlens-new.trace.json", true, false, false]);
  const everything = await save("OpenTelemetry", "Every session", "Include prompts");
  assert.deepEqual(mentions(everything), ["swarmlens-sessions.otlp.json", true, true, true]);
});

test("served by the command, the page tells the state of its connection", async (t) => {
  const folder = tempFolder(t);
  const { url, command } = await serve(t, [folder]);
  const page = await openViewer(t, { url: url.href });
  await page.getByRole("heading", { name: "Waiting for an agent" }).waitFor();
  assert.match(await textOf(page.locator("#source")), /^Live /);
  writeSources(folder, session("new", -9000, NEWER[0], NEWER.slice(1)));
  await eventually(page, () => treeNames(page), NEWER);

  const stranger = await openViewer(t, { url: url.origin });
  await stranger.getByText("Open the full URL that the swarmlens command printed.").waitFor();

  command.process.kill("SIGINT");
  await eventually(page, () => textOf(page.locator("#source")), /^Reconnecting/);
  assert.deepEqual(await treeNames(page), NEWER);
});

/** The command replays one agent of the newer session, and nothing of the older. */
async function withPartialReplay(t) {
  const folder = tempFolder(t);
  for (const { source, bytes } of session("old", -7_200_000, OLDER[0], OLDER.slice(1)))
    put(folder, source, bytes, { minutesAgo: 120 });
  writeSources(folder, session("new", -3_600_000, NEWER[0], NEWER.slice(1)));
  const page = await openViewer(t, { url: (await serve(t, [folder, "--backfill", "1"])).url.href });
  await eventually(page, () => textOf(page.locator("#show-older")), "Older sessions… 3 files not read yet");
  return page;
}

test("a session that the command left out of its replay can be opened, and its address brings it back", async (t) => {
  const page = await withPartialReplay(t);
  await page.getByRole("button", { name: "Older sessions" }).click();
  await page.getByLabel("Filter by title").fill("old");
  await assertAccessible(page);
  await page.getByRole("dialog").getByRole("button", { name: "shop" }).click();
  await eventually(page, () => treeNames(page), OLDER);
  await treeRow(page, OLDER[1]).click();
  await page.reload();
  await eventually(page, () => detailTitle(page), OLDER[1]);
});

test("a session that was replayed in part is read in full once it is chosen", async (t) => {
  const page = await withPartialReplay(t);
  await page.getByRole("option", { name: NEWER[0] }).click();
  await eventually(page, () => textOf(page.locator("#show-older")), "Older sessions… 2 files not read yet");
  await eventually(page, () => treeNames(page), NEWER);
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the sample and its menus, in ${colorScheme}`, async (t) => {
    const page = await openViewer(t, { colorScheme });
    await treeRow(page, "Migrate stored totals").click();
    await page.getByRole("button", { name: "Export" }).click();
    await assertAccessible(page);
  });
}
