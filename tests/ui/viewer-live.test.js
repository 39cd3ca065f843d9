// The viewer as the command serves it: what it says of its inputs, and the history that was not replayed.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { serve } from "../live/support/command.js";
import { put, tempFolder } from "../live/support/files.js";
import { hook, lines } from "../live/support/run.js";
import { MODEL, SessionFiles, writeSources } from "../support/transcript.js";
import { assertAccessible, eventually, openViewer, press, textOf, treeNames, treeRow } from "./support.js";
import { NEWER, OLDER, header, session, sessionNames, twoSessions } from "./viewer-support.js";

async function served(t, args) {
  const server = await serve(t, args);
  return { ...server, page: await openViewer(t, { url: server.url.href }) };
}

async function restart(t, { command, url }, args) {
  await command.stop();
  return serve(t, [...args, "--port", url.port], { home: command.home });
}

const notice = (page) => textOf(page.getByRole("alert"));
const running = (page) => page.locator("[role=row][data-status=running]").count();

test("when the pipe has ended the page says so, and its agents stop", async (t) => {
  const { page, command } = await served(t, ["-"]);
  command.process.stdin.write(lines(hook("UserPromptSubmit"), hook("SubagentStart", "a1")));
  await eventually(page, () => running(page), 2);
  assert.equal(await header(page), "Live standard input");
  command.process.stdin.end();
  await eventually(page, () => header(page), /^Ended Standard input has ended/);
  assert.match(await notice(page), /^Standard input has ended/);
  await eventually(page, () => running(page), 0);
});

test("--prices reaches the page", async (t) => {
  const prices = put(tempFolder(t), "prices.json", JSON.stringify({ [MODEL]: { input: 0, output: 35_000 } }));
  const { page } = await served(t, [twoSessions(t), "--prices", prices]);
  await eventually(page, () => textOf(treeRow(page, "Read prices")), /\$7\.00/);
});

test("an ended pipe beside a folder leaves the page partly live", async (t) => {
  const { page, command } = await served(t, ["-", twoSessions(t)]);
  command.process.stdin.end();
  await eventually(page, () => header(page), /^Partly live Standard input has ended/);
});

test("a feed that refuses is named, and the page is not called live", async (t) => {
  const feed = http.createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
  t.after(() => feed.close());
  await once(feed, "listening");
  const { page } = await served(t, [`http://127.0.0.1:${feed.address().port}/event`]);
  await eventually(page, () => header(page), /^(Feed stopped|Connecting) .*404/);
});

test("when the model is full, the page says so and what to do", async (t) => {
  const { page } = await served(t, [twoSessions(t)]);
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      if (message.name === "open") message.args[0].options.maxMemoryBytes = 1;
      postMessage.call(this, message);
    };
  });
  await page.reload();
  await eventually(page, () => header(page), /^Stopped .* full .* Reload the page/);
  assert.match(await notice(page), /Reload the page/);
});

for (const [what, args, names] of [
  ["with --session", (folder) => [folder, "--session", "old"], [OLDER[0]]],
  ["on a pipe", () => ["-"], []],
]) {
  test(`an open page drops the sessions that a new one lacks when the command comes back ${what}`, async (t) => {
    const folder = twoSessions(t);
    const first = await served(t, [folder]);
    const count = () =>
      first.page.locator("swarm-view").evaluate(({ swarm }) => swarm?.getSnapshot().sessions.map(({ name }) => name));
    await eventually(first.page, count, [OLDER[0], NEWER[0]]);
    await restart(t, first, args(folder));
    await eventually(first.page, count, names);
  });
}

test("a mistyped --session is named", async (t) => {
  const { page } = await served(t, [twoSessions(t), "--session", "odl"]);
  await eventually(page, () => textOf(page.locator("#blank-text")), /^Nothing of the session odl has turned up/);
  assert.match(await header(page), /^No such session/);
});

test("a folder that is made later is no longer said not to exist", async (t) => {
  const home = tempFolder(t);
  const { url } = await serve(t, [], { home });
  const page = await openViewer(t, { url: url.href });
  await page.getByText("These do not exist").waitFor();
  fs.mkdirSync(path.join(home, ".claude", "projects"), { recursive: true });
  await page.getByRole("heading", { name: "Waiting for an agent" }).waitFor();
});

test("with --backfill 0 every session is in reach by its title, plain logs too", async (t) => {
  const folder = twoSessions(t);
  put(folder, "logs/run.jsonl", session("plain", 0, "Rotate the keys", [])[0].bytes);
  const { page } = await served(t, [folder, "--backfill", "0"]);
  await page.getByRole("button", { name: "Choose an older session" }).click();
  const choices = page.getByRole("dialog").getByRole("button", { name: "shop · claude-code" });
  const titles = await choices.evaluateAll((buttons) => buttons.map(({ firstChild }) => firstChild.data));
  assert.deepEqual(titles.toSorted(), [NEWER[0], "Rotate the keys", OLDER[0]]);
  await choices.filter({ hasText: "Rotate the keys" }).click();
  await eventually(page, () => treeNames(page), ["Rotate the keys"]);
});

test("a session that was left out is not listed on the strength of its workflow's journal", async (t) => {
  const folder = tempFolder(t);
  const audit = new SessionFiles("audit");
  audit.main.prompt(-9000, "Audit the books");
  audit.workflow(-8000, "call", "sweep")("a1", "scan", "Scan").prompt(-7000, "Scan it");
  for (const { source, bytes } of audit.sources()) put(folder, source, bytes, { minutesAgo: 120 });
  writeSources(folder, session("new", 0, NEWER[0], [NEWER[1]]));
  const { page } = await served(t, [folder, "--backfill", "1"]);
  await page.getByRole("button", { name: "Older sessions" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Audit the books shop" }).waitFor();
  assert.deepEqual(await sessionNames(page), [NEWER[0]]);
});

test("the search for a session finds unread ones, and Enter opens the first", async (t) => {
  const { page } = await served(t, [twoSessions(t), "--backfill", "0"]);
  await page.getByLabel("Find a session").fill("SHOP claude tidy");
  await eventually(page, () => sessionNames(page), [OLDER[0]]);
  assert.match(await textOf(page.getByRole("option")), /^Tidy the docs shop .* Not read yet$/);
  await assertAccessible(page);
  await press(page, "Enter");
  await eventually(page, () => treeNames(page), OLDER);
});

test("a search of texts offers to read the rest, and then covers it", async (t) => {
  const { page } = await served(t, [twoSessions(t), "--backfill", "0"]);
  await page.getByRole("button", { name: "Search", exact: true }).click();
  await page.getByLabel("Words to find").fill("is fine");
  await press(page, "Enter");
  await page.getByRole("button", { name: "Read the rest" }).click();
  await page.getByText("3 hits in 2 sessions.").waitFor();
  assert.equal(await page.getByText("only part of the history").count(), 0);
});

test("older sessions are listed while the command is away, and one that was chosen comes when it is back", async (t) => {
  const args = [twoSessions(t), "--backfill", "0"];
  const first = await served(t, args);
  const { page } = first;
  await page.getByRole("button", { name: "Older sessions" }).waitFor();
  await first.command.stop();
  await eventually(page, () => header(page), /^Reconnecting/);
  await page.getByRole("button", { name: "Older sessions" }).click();
  await page.getByRole("button", { name: OLDER[0] }).click();
  await restart(t, first, args);
  await eventually(page, () => treeNames(page), OLDER);
  assert.equal(await page.getByRole("alert").count(), 0);
});
