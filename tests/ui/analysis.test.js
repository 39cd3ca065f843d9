// Edits, files, conflicts and where the time went, on a run whose answers are known.
import assert from "node:assert/strict";
import { Transcript, toolUse } from "../support/transcript.js";
import { HANDS, assertAccessible, eventually, frames, onBothModels, openPane, select, textOf } from "./support.js";

const CART = "/home/dev/shop/src/cart.js";
const ANN = "a1111111111111111";
const BOB = "a2222222222222222";

/** A question is open from 2 s to 12 s. Then Ann works until 30 s and Bob until 50 s, and both edit the cart, Bob in vain. */
function run() {
  const main = new Transcript("s1");
  main.prompt(0, "Mend the cart");
  main.reply(2000, [toolUse("ask", "AskUserQuestion", { questions: [{ question: "Which cart?" }] })]);
  main.result(12_000, "ask", "The new one");
  main.reply(
    14_000,
    ["Ann", "Bob"].map((name) => toolUse(name, "Agent", { description: name, prompt: `Go, ${name}` })),
  );
  const children = [
    ["Ann", ANN, 30_000],
    ["Bob", BOB, 50_000],
  ].map(([name, agentId, endsAt]) => {
    const child = new Transcript("s1", agentId);
    child.prompt(14_000, `Go, ${name}`);
    child.reply(16_000, [toolUse(`${name}-read`, "Read", { file_path: `/home/dev/shop/${name}.md` })]);
    child.result(17_000, `${name}-read`, "Notes");
    const edit = {
      file_path: CART,
      old_string: "let total;\nsum(<b>);\ndone();",
      new_string: `let total;\n${name}("x");\ndone();`,
    };
    child.reply(20_000, [toolUse(`${name}-edit`, "Edit", edit)]);
    child.result(21_000, `${name}-edit`, "Updated", { isError: name === "Bob" });
    child.answer(endsAt, "Done");
    main.result(endsAt, name, "Done", { details: { status: "completed", agentId } });
    return child;
  });
  main.answer(60_000, "Mended");
  return [main, ...children].flatMap(({ lines }) => lines.map((line) => JSON.parse(line)));
}

onBothModels("an edit is a diff in the transcript, open from the start", async (t) => {
  const page = await openPane(t, "swarm-transcript", run(), { asFile: true });
  await select(page, ANN);
  await eventually(page, () => page.locator(".diff > *").allTextContents(), [
    " let total;",
    "-sum(<b>);",
    '+Ann("x");',
    " done();",
  ]);
  assert.doesNotMatch(await textOf(page.getByRole("feed")), /old_string|\\n/);
  await assertAccessible(page);
});

for (const [hand, use] of Object.entries(HANDS)) {
  onBothModels(`the detail splits the time and shows a conflict, which leads to its agents by ${hand}`, async (t) => {
    const page = await openPane(t, "swarm-detail", run(), { asFile: true, width: 400 });
    await eventually(page, () => textOf(page.locator(".legend")), "Model 14s Subagents 36s Waiting on a person 10s");
    const conflict = "In conflict between Ann Bob";
    await eventually(
      page,
      () => textOf(page.locator(".files")),
      `src/cart.js 1 change · 1 failed change ${conflict} Ann.md 1 read Bob.md 1 read`,
    );
    await assertAccessible(page);
    await use(page.getByRole("button", { name: "Bob", exact: true }));
    await eventually(page, () => textOf(page.locator(".legend")), "Model 34s Tools 2.0s");
    await eventually(
      page,
      () => textOf(page.locator(".files")),
      `src/cart.js 1 failed change ${conflict} Bob.md 1 read`,
    );
  });

  onBothModels(`the timeline marks the critical path and waits on request, by ${hand}`, async (t) => {
    const page = await openPane(t, "swarm-timeline", run(), { asFile: true });
    const canvas = page.locator(".window canvas");
    const tooltipAt = async (name, seconds) => {
      const [{ x, width }, { y }] = [
        await canvas.boundingBox(),
        await page.getByRole("option", { name }).boundingBox(),
      ];
      await page.mouse.move(x + (width - 8) * (0.02 + (0.93 * seconds) / 60), y + 10);
      await frames(page, 2);
      return (await page.getByRole("tooltip").allInnerTexts()).join();
    };
    const picture = () => canvas.evaluate((plot) => plot.toDataURL());
    await eventually(page, () => tooltipAt(/^Bob/, 40), /from 14:00:14$/);
    const plain = await picture();
    await use(page.getByRole("button", { name: "Critical path" }));
    await eventually(page, () => tooltipAt(/^Bob/, 40), /On the critical path/);
    assert.notEqual(await picture(), plain);
    assert.doesNotMatch(await tooltipAt(/^Ann/, 25), /critical/);
    await use(page.getByRole("button", { name: "Waits" }));
    await eventually(page, () => tooltipAt(/^Main/, 7), /Waiting for an answer · 10s/);
  });
}
