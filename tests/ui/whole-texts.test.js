// Texts are searched and shown whole, each with the run that it belongs to, or the page says why not.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SessionFiles } from "../support/transcript.js";
import { end, event, openCall, say, start } from "./events.js";
import { HANDS, eventually, feedTo, onBothModels, openPane, select, textOf, treeNames } from "./support.js";

const long = (characters) => `${"All work and no play. ".repeat(characters / 22)}The very end.`;
const details = (page) => textOf(page.getByRole("group", { name: "Details" }));

const SEARCHED = [
  say(0, "Go", { role: "user" }),
  ...["ann", "bob", "cy"].flatMap((name, index) => [
    start(1 + index, name),
    say(5, `${long(600)} ${name === "bob" ? "Nothing more." : "The integration branch is main."}`, {
      agentId: name,
      role: "user",
    }),
    end(9, name, { status: name === "cy" ? "failed" : "completed" }),
  ]),
];

onBothModels("the filter finds words deep in a text, and the chips count only its matches", async (t) => {
  const page = await openPane(t, "swarm-view", SEARCHED, { asFile: true });
  await page.getByRole("searchbox").pressSequentially("integration branch");
  await eventually(page, () => treeNames(page), ["Go", "ann", "cy"]);
  await eventually(page, () => textOf(page.locator(".chips")), "1 failed 1 completed");
  await page.getByRole("status").waitFor({ state: "detached" });
});

onBothModels("the filter finds an agent whose task is only in the call that started it", async (t) => {
  const tasks = { ann: `${long(600)} Use the integration branch.`, bob: long(600) };
  const events = Object.entries(tasks).flatMap(([name, task], index) => [
    openCall(1 + index, undefined, "Delegate", { title: name, task }),
    start(1.5 + index, name, { task, toolUseId: `undefined-${1 + index}` }),
  ]);
  const page = await openPane(t, "swarm-view", [say(0, "Go", { role: "user" }), ...events], { asFile: true });
  await page.getByRole("searchbox").fill("integration branch");
  await eventually(page, () => treeNames(page), ["Go", "ann"]);
});

onBothModels("the filter says how many texts were out of reach", async (t) => {
  const page = await openPane(t, "swarm-view", SEARCHED);
  await page.getByRole("searchbox").fill("integration branch");
  await page.getByText("Only the start of 3 long texts was searched: the source is out of reach.").waitFor();
  await feedTo(page, [say(20, "On the integration branch", { agentId: "bob" })]);
  await page.getByText("Only the start of 2 long texts").waitFor();
});

for (const [field, length] of [
  ["error", 3700],
  ["result", 80_000],
]) {
  const events = [start(0, "a"), end(1, "a", { [field]: long(length) })];
  for (const tag of ["swarm-detail", "swarm-transcript"]) {
    onBothModels(`<${tag}> shows the whole of a long ${field}`, async (t) => {
      const page = await openPane(t, tag, events, { asFile: true });
      await select(page, "a");
      await HANDS.keyboard(
        page.getByRole("button", { name: `Show all ${long(length).length.toLocaleString("en")} characters` }),
      );
      assert.equal(await page.getByText("The very end.").textContent(), long(length));
    });
  }

  test(`a long ${field} whose source is gone says that it is cut`, async (t) => {
    const page = await openPane(t, "swarm-detail", events);
    await select(page, "a");
    await page.getByText(`The model keeps only this much of the ${field}`).waitFor();
  });
}

onBothModels("a main agent's task is read when many entries come before it", async (t) => {
  const notices = Array.from({ length: 30 }, (_, index) => say(index / 100, `Notice ${index}`, { role: "system" }));
  const page = await openPane(t, "swarm-detail", [...notices, say(1, long(600), { role: "user" })], { asFile: true });
  await eventually(page, () => details(page), /Task All work .* The very end\. Tokens/);
});

onBothModels("a workflow shows why its members failed", async (t) => {
  const workflow = { id: "w", name: "audit", phase: "Scan" };
  const members = [
    start(0, "a", { workflow }),
    end(1, "a", { error: "The disk is full" }),
    start(0, "b", { workflow }),
  ];
  const page = await openPane(t, "swarm-detail", members);
  await page.evaluate(() => (pane.selected = swarm.getSnapshot().dispatches[0].id));
  await eventually(page, () => details(page), /Failed members a The disk is full Phases/);
});

const AGAIN = [
  say(0, "Go", { role: "user" }),
  start(1, "a", { task: "Explain the cart" }),
  end(2, "a", { error: "Overloaded" }),
  start(2.5, "a"),
  say(3, "Looking", { agentId: "a" }),
  end(10, "a", { result: "It sums prices" }),
  start(20, "a", { continuation: true }),
  say(21, "And the tax?", { agentId: "a", role: "user" }),
  end(30, "a", { result: "A flat 20%" }),
  event(31, "turn.end"),
];

onBothModels("each run in the feed has its own outcome", async (t) => {
  const page = await openPane(t, "swarm-feed", AGAIN);
  await eventually(page, () => page.locator(".gist").allInnerTexts(), [
    "Failed · Overloaded",
    "Completed · It sums prices",
    "Completed · A flat 20%",
  ]);
  await page.getByRole("treeitem", { name: "Overloaded" }).click();
  await page.getByRole("treeitem", { name: "Error Overloaded" }).waitFor();
});

onBothModels("the detail keeps the outcomes of earlier runs", async (t) => {
  const page = await openPane(t, "swarm-detail", AGAIN);
  await select(page, "a");
  await eventually(
    page,
    () => details(page),
    /Result A flat 20% Earlier runs Run 1, attempt 1: Failed Overloaded Run 1, attempt 2: Completed It sums prices/,
  );
});

onBothModels("each run in the transcript has its own prompt and outcome", async (t) => {
  const page = await openPane(t, "swarm-transcript", AGAIN);
  await select(page, "a");
  await eventually(page, async () => Promise.all((await page.getByRole("article").all()).map(textOf)), [
    "Run 1, attempt 1 14:00:01",
    "Task 14:00:01 Explain the cart",
    "Failed 1.0s Overloaded",
    "Run 1, attempt 2 14:00:02",
    "Looking",
    "Completed 7.5s It sums prices",
    "Run 2 14:00:20",
    "Prompt 14:00:21 And the tax?",
    "Completed 29s in all A flat 20%",
  ]);
});

onBothModels("a failed workflow shows its cause", async (t) => {
  const files = new SessionFiles("s1");
  files.workflow(1000, "toolu_1", "audit");
  const { taskId } = JSON.parse(files.main.lines.at(-1)).toolUseResult;
  const fields = `<task-id>${taskId}</task-id><status>failed</status><summary>scan is not defined</summary>`;
  files.main.prompt(2000, `<task-notification>${fields}</task-notification>`);
  const page = await openPane(
    t,
    "swarm-detail",
    files.main.lines.map((line) => JSON.parse(line)),
    { asFile: true },
  );
  await page.evaluate(() => (pane.selected = swarm.getSnapshot().dispatches[0].id));
  await eventually(page, () => details(page), /^Failed\. .* Error scan is not defined/);
});
