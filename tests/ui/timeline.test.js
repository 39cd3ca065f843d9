import assert from "node:assert/strict";
import { test } from "node:test";
import { OVERHANG_PX } from "../../pkg/ui/timeline/paint.js";
import { TEAM, call, end, openCall, say, start } from "./events.js";
import { eventually, feedTo, frames, onBothModels, openPane, press, setClock, textOf } from "./support.js";

const lane = (page, name) => page.getByRole("option", { name: new RegExp(`^${name},`) });
const plot = (page) => page.locator(".window canvas");
const isOn = async (page, name) => (await page.getByRole("button", { name }).getAttribute("aria-pressed")) === "true";

/** The first and last second on screen. */
async function range(page) {
  const times = (await textOf(page.locator(".range"))).matchAll(/14:(\d\d):(\d\d)/g);
  return [...times].map(([, minutes, seconds]) => minutes * 60 + Number(seconds));
}

/** The tooltip at a share of the plot's width. */
async function hover(page, name, share) {
  const [{ x, width }, { y }] = [await plot(page).boundingBox(), await lane(page, name).boundingBox()];
  await page.mouse.move(x + (width - OVERHANG_PX) * share, y + 10);
  await frames(page, 2);
  return (await page.getByRole("tooltip").count()) ? textOf(page.getByRole("tooltip")) : null;
}

/** Where a second of `TEAM` lies when its minute is fitted. */
const shareOf = (seconds) => 0.02 + (0.93 * seconds) / 60;

/** How many pixels of a lane are mostly of one channel: 0 for red, 1 for green. */
async function pixelsOf(page, name, channel) {
  const row = Number(await lane(page, name).getAttribute("data-index"));
  return plot(page).evaluate(
    (canvas, [index, wanted]) => {
      const { data } = canvas.getContext("2d").getImageData(0, index * 20 + 6, canvas.width, 1);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        const others = [0, 1, 2].filter((other) => other !== wanted).map((other) => data[at + other]);
        if (data[at + wanted] > Math.max(...others) + 4) count++;
      }
      return count;
    },
    [row, channel],
  );
}

onBothModels("hovering tells of the call or the span under the pointer", async (t) => {
  const page = await openPane(t, "swarm-timeline", TEAM);
  await eventually(page, () => hover(page, "writer", shareOf(17)), "Edit Succeeded · 4.0s · from 14:00:15 input");
  assert.equal(await hover(page, "writer", shareOf(10.5)), "writer Completed · 10s · from 14:00:10");
  assert.equal(await hover(page, "writer", shareOf(30)), null);
  assert.equal(await hover(page, "planner", shareOf(55)), "Bash Running · 20s · from 14:00:40 npm test");
  assert.match(await hover(page, "planner", shareOf(30)), /It has not ended\.$/);
});

test("retries, continuations and inferred ends are told apart", async (t) => {
  const again = [
    start(0, "a"),
    end(10, "a"),
    start(11, "a"),
    end(30, "a"),
    start(40, "a", { continuation: true }),
    end(60, "a"),
  ];
  const page = await openPane(t, "swarm-timeline", [...again, start(0, "lost"), say(30, "Bye", { agentId: "lost" })]);
  assert.match(await hover(page, "a", shareOf(20)), /A retry\./);
  assert.match(await hover(page, "a", shareOf(50)), /Continued after it had finished\./);
  await page.evaluate(() => swarm.setParentState("s1", "idle"));
  await eventually(page, () => hover(page, "lost", shareOf(20)), /^lost Abandoned · 30s .* No end was reported/);
});

test("a day of idleness does not crush the work around it", async (t) => {
  const work = (seconds, id) => [start(seconds, id), end(seconds + 20, id)];
  const page = await openPane(t, "swarm-timeline", [...work(0, "early"), ...work(86_400, "late")], { seconds: 86_420 });
  const { width } = await plot(page).boundingBox();
  for (const name of ["early", "late"]) assert.ok((await pixelsOf(page, name, 1)) > width * 0.4, name);
});

test("the mouse zooms about the pointer, pans, frames a lane and fits", async (t) => {
  const page = await openPane(t, "swarm-timeline", TEAM);
  await hover(page, "writer", shareOf(17));
  await page.keyboard.down("Control");
  for (let notch = 0; notch < 4; notch++) await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await eventually(page, () => range(page), [12, 28]);
  assert.match(await hover(page, "writer", shareOf(17)), /^Edit/);

  await page.mouse.down();
  await hover(page, "writer", shareOf(17) + 0.5);
  await page.mouse.up();
  await eventually(page, () => range(page), [4, 20]);
  assert.deepEqual(await page.evaluate(() => selections), []);

  await lane(page, "writer").dblclick();
  await eventually(page, () => range(page), [9, 21]);
  await page.getByRole("button", { name: "Fit" }).click();
  await eventually(page, () => isOn(page, "Fit"), true);
});

test("the keyboard alone selects, frames, pans, zooms and fits", async (t) => {
  const page = await openPane(t, "swarm-timeline", TEAM);
  await page.getByRole("listbox").focus();
  await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "f");
  assert.equal(await page.evaluate(() => swarm.agent(pane.selected).name), "writer");
  assert.deepEqual(await range(page), [9, 21]);
  await press(page, "ArrowRight");
  assert.deepEqual(await range(page), [10, 22]);
  await press(page, "+");
  assert.deepEqual(await range(page), [13, 20]);
  await press(page, "0");
  assert.equal(await isOn(page, "Fit"), true);
});

test("following keeps the present in view, and a panned view stays put", async (t) => {
  const page = await openPane(t, "swarm-timeline", TEAM);
  await page.getByRole("button", { name: "Follow" }).click();
  await eventually(page, () => range(page), [3, 63]);
  await setClock(page, 90);
  await eventually(page, () => range(page), [33, 93]);
  await page.getByRole("listbox").press("a");
  await eventually(page, () => range(page), [24, 84]);
  await setClock(page, 99);
  await feedTo(page, call(95, 99, "checker", "Read"));
  await frames(page);
  assert.deepEqual([await range(page), await isOn(page, "Follow")], [[24, 84], false]);
});

test("the canvas follows the theme's variables", async (t) => {
  const page = await openPane(t, "swarm-timeline", TEAM);
  assert.equal(await pixelsOf(page, "writer", 0), 0);
  await page.evaluate(() => pane.style.setProperty("--swarm-completed", "red"));
  await eventually(page, async () => (await pixelsOf(page, "writer", 0)) > 100, true);
});

test("input without times says so", async (t) => {
  const page = await openPane(t, "swarm-timeline", [start(null, "a"), end(null, "a")], { ingest: { live: false } });
  await page.getByText("These records carry no times").waitFor();
});

onBothModels("calls that are drawn as one name the call that failed, not the first", async (t) => {
  const quick = [
    ...call(20, 20.001, "a", "Read", { input: "fine.ts" }),
    ...call(20.002, 24, "a", "Edit", { input: "broken.ts", status: "error" }),
  ];
  const page = await openPane(t, "swarm-timeline", [start(0, "a"), ...quick, end(60, "a")]);
  const expected = "2 calls, starting with Read 1 of 2 failed · 4.0s · from 14:00:20 Edit broken.ts";
  await eventually(page, () => hover(page, "a", shareOf(22)), expected);
});

test("a range of under a second is told in milliseconds", async (t) => {
  const page = await openPane(t, "swarm-timeline", [...TEAM, start(41.2, "brief"), end(41.7, "brief")]);
  await lane(page, "brief").dblclick();
  await eventually(page, () => textOf(page.locator(".range")), /^14:00:41\.1[45]\d – 14:00:41\.7[45]\d$/);
});

test("a command that has run for 20 minutes takes its share of the axis", async (t) => {
  const page = await openPane(t, "swarm-timeline", [start(0, "a"), openCall(30, "a", "Bash", "make")], {
    seconds: 1230,
  });
  for (const share of [0.1, 0.9]) assert.match(await hover(page, "a", share), /^Bash Running · 20m 00s/);
});

test("so does one that ran for 20 minutes", async (t) => {
  const events = [start(0, "a"), ...call(30, 1230, "a", "Bash"), end(1240, "a")];
  const page = await openPane(t, "swarm-timeline", events, { seconds: 1240 });
  for (const share of [0.1, 0.9]) assert.match(await hover(page, "a", share), /^Bash Succeeded · 20m 00s/);
});
