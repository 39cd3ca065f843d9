import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../live/support/command.js";
import { put, tempFolder } from "../live/support/files.js";
import { Transcript, toolUse } from "../support/transcript.js";
import { end, event, say, start } from "./events.js";
import {
  assertAccessible,
  detailTitle,
  eventually,
  feedTo,
  openPane,
  openViewer,
  press,
  setClock,
  tabTo,
} from "./support.js";
import { header, sessionNames, textsOf } from "./viewer-support.js";

const QUESTION = { questions: [{ question: "Which <b>region</b>?", header: "Region", options: [{ label: "EU" }] }] };

/** The records of a session whose main agent waits on a call. */
const asking = (id, seconds, tool, input) =>
  new Transcript(id)
    .prompt(seconds * 1000 - 500, `Job ${id}`)
    .reply(seconds * 1000, [toolUse(`${id}-call`, tool, input)]);
const textFor = (transcript) => `${transcript.lines.join("\n")}\n`;

const FAILURES = [
  say(0, "Ship it", { role: "user" }),
  ...["digger", "writer"].flatMap((id, index) => [start(1, id), end(2 + index, id, { error: `No room for ${id}` })]),
  event(5, "turn.end"),
];

const rows = (page) => textsOf(page.locator("swarm-inbox .item"));

test("it lists those that ask, the longest wait first, then failures, each with what it asks and since when", async (t) => {
  const page = await openPane(t, "swarm-inbox", FAILURES);
  await feedTo(page, textFor(asking("plan", 40, "ExitPlanMode", { plan: "Move the orders" })));
  await feedTo(page, textFor(asking("region", 20, "AskUserQuestion", QUESTION)));
  await eventually(page, () => rows(page), [
    "Asked a question 40s ago Which <b>region</b>? shop · Job region",
    "Asked to have a plan approved 20s ago Move the orders shop · Job plan",
    "Failed 57s ago No room for writer No project · writer · Ship it",
    "Failed 58s ago No room for digger No project · digger · Ship it",
  ]);
  await assertAccessible(page);
  await setClock(page, 90);
  await page.getByText("1m 10s ago").waitFor();

  await page.getByRole("button", { name: "No room for digger" }).click();
  assert.deepEqual(await page.evaluate(() => selections), [
    { id: await page.evaluate(() => idOf("digger")), sessionId: "s1" },
  ]);
  await feedTo(page, textFor(new Transcript("region").result(80_000, "region-call", "EU")));
  await eventually(page, async () => (await rows(page)).length, 3);
});

test("failures are dismissed by keyboard, singly or all at once, and the focus stays in it", async (t) => {
  const page = await openPane(t, "swarm-inbox", [
    ...FAILURES,
    start(6, "tester", { background: true }),
    end(7, "tester", { error: "Red" }),
  ]);
  await tabTo(page, page.getByRole("button", { name: "Dismiss writer" }));
  await press(page, "Enter");
  await page.getByRole("button", { name: "Dismiss 2 failures" }).waitFor();
  await press(page, "Tab", "Enter");
  await page.getByText("Nothing needs you.").waitFor();
  assert.ok(await page.evaluate(() => pane.matches(":focus-within")));
});

for (const width of [1440, 320]) {
  test(`at ${width} px the count is in the header and the title, and one click leads to another session's question`, async (t) => {
    const page = await openViewer(t, { width });
    const button = page.getByRole("button", { name: "3 need you" });
    await button.waitFor();
    const { x, width: buttonWidth } = await button.boundingBox();
    assert.ok(x >= 0 && x + buttonWidth <= width);
    assert.match(await page.title(), /^\(3\) Some EU checkout/);
    await button.click();
    await page.getByRole("button", { name: "Asked to use Bash" }).getByText("npm run migrate").waitFor();
    await assertAccessible(page);
    await page.getByRole("button", { name: "4.2 drops Node 18" }).click();
    await eventually(page, () => detailTitle(page), "Main agent");
    assert.match(await page.title(), /^\(3\) Draft the release notes/);
    assert.equal(await page.locator("swarm-inbox").isVisible(), false);
  });
}

async function servedFolder(t, folder) {
  const page = await openViewer(t, { url: (await serve(t, [folder])).url.href });
  await eventually(page, () => header(page), /^Live /);
  return page;
}

test("an old session that needs a person goes before newer ones at work", async (t) => {
  const folder = tempFolder(t);
  put(folder, "old.jsonl", textFor(asking("old", -3600, "AskUserQuestion", QUESTION)));
  put(folder, "new.jsonl", textFor(asking("new", -10, "Bash", { command: "npm test" })));
  const page = await servedFolder(t, folder);
  await eventually(page, () => sessionNames(page), ["Job old", "Job new"]);
  await page.getByRole("option", { name: "Job old 1 needs you" }).waitFor();
});

test("notifications come only on request, lead to their agent, and go when the need is over", async (t) => {
  const folder = tempFolder(t);
  const page = await servedFolder(t, folder);
  await page.evaluate(() => {
    window.notifications = [];
    window.Notification = class extends EventTarget {
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        super();
        notifications.push(Object.assign(this, { title, body, closed: false }));
      }
      close = () => (this.closed = true);
    };
  });
  const shown = () => page.evaluate(() => notifications.map(({ title, body, closed }) => [title, body, closed]));
  put(folder, "a.jsonl", textFor(asking("a", -2, "AskUserQuestion", QUESTION)));
  await page.getByRole("button", { name: "1 needs you" }).click();
  await page.getByLabel("Desktop notifications").check();
  put(folder, "b.jsonl", textFor(asking("b", -1, "AskUserQuestion", QUESTION)));
  await eventually(page, shown, [["Asked a question", "Job b", false]]);
  put(folder, "b.jsonl", textFor(new Transcript("b").result(0, "b-call", "EU")), { append: true });
  await eventually(page, shown, [["Asked a question", "Job b", true]]);
  await page.evaluate(() => notifications[0].dispatchEvent(new Event("click")));
  assert.match(page.url(), /#session=b&select=./);
});

test("a dismissed failure stays dismissed after a reload", async (t) => {
  const folder = tempFolder(t);
  put(folder, "run.jsonl", FAILURES.map((each) => `${JSON.stringify(each)}\n`).join(""));
  const page = await servedFolder(t, folder);
  await page.getByRole("button", { name: "2 need you" }).click();
  await page.locator("swarm-inbox").getByRole("button", { name: "Dismiss writer" }).click();
  await page.getByRole("button", { name: "1 needs you" }).waitFor();
  await page.reload();
  await page.getByRole("button", { name: "1 needs you" }).waitFor();
});
