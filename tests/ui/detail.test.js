import assert from "node:assert/strict";
import { test } from "node:test";
import { TEAM, call, openCall, start } from "./events.js";
import { HANDS, eventually, feedTo, onBothModels, openPane, select, setClock, textOf } from "./support.js";

const shows = (page, expected) =>
  eventually(page, () => textOf(page.getByRole("group", { name: "Details" })), expected);
const LONG = `${"All work and no play. ".repeat(200)}The very end.`;

onBothModels("it shows the task, result, validation, error, tokens by model and tool calls", async (t) => {
  const page = await openPane(t, "swarm-detail", TEAM);
  await select(page, "writer");
  await shows(
    page,
    /Validation Passed .* Task The task of writer Result The notes are written .* Edit input 4\.0s Read input 1\.0s Read/,
  );
  await select(page, "digger");
  await shows(
    page,
    /^Failed\. .* Error The disk is full .* model-a 500 0 0 0 \$0\.50 Tool calls, latest first \(1 failed\)/,
  );
  await select(page, "scanner");
  await shows(page, /Result \{ "issues": 2 \}/);
  await page.getByRole("button", { name: "audit" }).click();
  await shows(page, /^Running\. 1 of 2 members has finished\. .* Scan 1 1 0 Verify 1 0 0/);
});

test("it says why an agent has its status, and that silence is an inference", async (t) => {
  const page = await openPane(t, "swarm-detail", TEAM);
  await select(page, "planner");
  await shows(page, /^Running\. Its call to Bash has not returned yet\./);
  await select(page, "checker");
  await setClock(page, 390);
  await shows(page, /^Stalled \(inferred\)\. Nothing has been heard from it for 6m 00s/);
  await setClock(page, 2430);
  await shows(page, /^Abandoned \(inferred\)\. It never reported an end/);
});

onBothModels("the full text is read from its file on demand, by keyboard alone", async (t) => {
  const page = await openPane(t, "swarm-detail", []);
  const lines = [start(0, "a"), ...call(1, 2, "a", "Read", { output: LONG })].map((line) => JSON.stringify(line));
  await page.evaluate((text) => swarm.load(new File([text], "run.jsonl")), lines.join("\n"));
  await select(page, "a");
  for (const name of ["Read", "Show all 4,413 characters"]) {
    assert.equal(await page.getByText("The very end.").count(), 0);
    await HANDS.keyboard(page.getByRole("button", { name }));
  }
  assert.equal(await page.getByText("The very end.").textContent(), LONG);
});

test("where the source is gone, the preview is shown and says so", async (t) => {
  const page = await openPane(t, "swarm-detail", [start(0, "a", { task: LONG })]);
  await select(page, "a");
  await shows(page, /Task All work and no play\. .* This is only a preview/);
});

test("a text that was out of reach is read again once its source is back", async (t) => {
  const page = await openPane(t, "swarm-detail", []);
  const text = [start(0, "a"), ...call(1, 2, "a", "Read", { output: LONG })]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("");
  await page.evaluate(async (file) => {
    const readSource = ({ offset, length }) => (window.reachable ? file.slice(offset, offset + length) : null);
    pane.swarm = window.swarm = await swarmlens.createSwarm({ now: pane.now, readSource });
    swarm.ingest(file, { source: "run.jsonl" });
    pane.selected = swarm.getSnapshot().agents.find(({ agentId }) => agentId === "a").id;
  }, text);
  await page.getByRole("button", { name: "Read" }).click();
  await shows(page, /This is only a preview/);
  await page.evaluate(() => (window.reachable = true));
  await setClock(page, 70);
  await shows(page, /Show all 4,413 characters/);
});

for (const later of [0, 600]) {
  test(`a task that only the parent's call holds is read from there, ${later} calls back`, async (t) => {
    const page = await openPane(t, "swarm-detail", []);
    const task = `First\n\n  of all: ${LONG}`;
    const lines = [
      openCall(1, undefined, "Delegate", { title: "First", instructions: task }),
      start(2, "a", { task, toolUseId: "undefined-1" }),
      ...Array.from({ length: later }, (_, index) => call(3 + index, 3.5 + index, undefined, "Read")).flat(),
    ].map((line) => JSON.stringify(line));
    await page.evaluate((text) => swarm.load(new File([text], "run.jsonl")), lines.join("\n"));
    await select(page, "a");
    await page.getByRole("button", { name: "Show all" }).click();
    await shows(page, new RegExp(`Task First of all: ${LONG} Show less`));
  });
}

onBothModels("new calls appear, and earlier ones come on request", async (t) => {
  const calls = (from, to) =>
    Array.from({ length: to - from }, (_, index) =>
      call(from + index, from + index + 0.5, "a", `Tool${from + index}`),
    ).flat();
  const page = await openPane(t, "swarm-detail", [start(0, "a"), ...calls(1, 40)]);
  await select(page, "a");
  await feedTo(page, calls(40, 50));
  await shows(page, /latest first Tool49 /);
  assert.equal(await page.getByText("Tool1", { exact: true }).count(), 0);
  await page.getByRole("button", { name: "Show earlier calls" }).click();
  await page.getByText("Tool1", { exact: true }).waitFor();
});
