import assert from "node:assert/strict";
import { test } from "node:test";
import { holdsWords, projectNames } from "../../pkg/text/projects.js";
import { event, say } from "./events.js";
import { assertAccessible, eventually, feedTo, frames, openPane, press } from "./support.js";
import { sessionNames } from "./viewer-support.js";

const begin = (seconds, sessionId) => say(seconds, sessionId, { role: "user", sessionId });
const finish = (seconds, sessionId) => event(seconds, "turn.end", { sessionId });
const spend = (sessionId, model) => event(1, "usage", { sessionId, model, tokens: { input: 2000, output: 0 } });
const lastColumn = (page) => page.locator(".cost").allInnerTexts();

test("sessions at work come first and keep their places, and the rest go by their latest activity", async (t) => {
  const page = await openPane(t, "swarm-sessions", [
    ...["early worker", "resumed", "late worker", "brief"].map((id, index) => begin(index, id)),
    finish(5, "brief"),
    finish(50, "resumed"),
  ]);
  const order = ["late worker", "early worker", "resumed", "brief"];
  await eventually(page, () => sessionNames(page), order);
  await feedTo(page, [say(55, "Still here", { sessionId: "early worker" })]);
  await frames(page);
  assert.deepEqual(await sessionNames(page), order);
});

test("one session of hundreds is found by its words, and chosen by keyboard", async (t) => {
  const page = await openPane(
    t,
    "swarm-sessions",
    Array.from({ length: 325 }, (_, index) => begin(index / 10, `Job ${index}.`)),
  );
  await page.getByLabel("Find a session").fill("41. JOB");
  await eventually(page, () => sessionNames(page), ["Job 241.", "Job 141.", "Job 41."]);
  await assertAccessible(page);
  await press(page, "ArrowDown", "End");
  assert.deepEqual(await page.evaluate(() => selections), [{ id: null, sessionId: "Job 41." }]);
  await page.getByLabel("Find a session").fill("nothing like it");
  await page.getByText("No session matches.").waitFor();
});

test("the last column is in dollars, or else in tokens that are called so", async (t) => {
  const page = await openPane(t, "swarm-sessions", [begin(0, "a"), spend("a", "unpriced")]);
  await eventually(page, () => lastColumn(page), ["2k tokens"]);
  await feedTo(page, [begin(1, "b"), spend("b", "model-a")]);
  await eventually(page, () => lastColumn(page), ["$2.00", "–"]);
});

test("an id is found by its start, and a number in its middle finds nothing", () => {
  assert.deepEqual(
    ["5F1B", "41"].map((words) => holdsWords(words, ["Job"], "5f1b6a41-def1")),
    [true, false],
  );
});

test("a project has one name however it is known, and no two share one", () => {
  const expected = [
    [{ cwd: "/home/dev/web-shop" }, "web-shop"],
    [{ cwd: "/home/dev/web-shop/" }, "web-shop"],
    [{ cwd: null, project: "-home-dev-web-shop" }, "web-shop"],
    [{ cwd: "C:\\work\\one\\api" }, "one/api"],
    [{ cwd: "/srv/two/api" }, "two/api"],
    [{ cwd: "/" }, "/"],
    [{ cwd: null }, "No project"],
  ];
  const nameOf = projectNames(expected.map(([session]) => session));
  assert.deepEqual(
    expected.map(([session]) => [session, nameOf(session)]),
    expected,
  );
});
