import assert from "node:assert/strict";
import { test } from "node:test";
import { Transcript } from "../support/transcript.js";
import { TEAM, call, calls, end, event, openCall, ramble, say, start } from "./events.js";
import {
  HANDS,
  assertAccessible,
  atRest,
  eventually,
  onBothModels,
  openPane,
  press,
  select,
  textOf,
} from "./support.js";

const open = (t, events, options) =>
  openPane(t, "swarm-transcript", [...events, event(59, "turn.end")], { asFile: true, ...options });
const title = (page) => page.getByRole("heading").innerText();
const marked = (page) => textOf(page.locator(".cursor"));

const MARKDOWN = `## Findings

The **cart** is in \`cart.js\`, under ~/src and ~/lib.

1. First
2. Second

| Name | Size |
| ---- | ---: |
| a    |    1 |

\`\`\`ts
const total = sum("prices");
\`\`\`
`;

const WORK = [
  say(0, "<command-name>/review</command-name>\n<command-args>the cart</command-args>", { role: "user" }),
  say(1, MARKDOWN),
  ...call(2, 3, undefined, "Bash", {
    input: { command: "npm test", timeout: 5 },
    output: "\x1b[32mok\x1b[0m 1\n10%\r100%\r\n",
  }),
  ...call(4, 5, undefined, "Read", { input: { file_path: "cart.js" }, output: "The whole file" }),
  say(6, "<local-command-stdout>\x1b[1mSet model\x1b[22m</local-command-stdout>", { role: "system" }),
];

onBothModels("Markdown and code are set, commands come with their output, and the rest is a line", async (t) => {
  const page = await open(t, WORK);
  await page.getByRole("cell", { name: "1" }).waitFor();
  assert.deepEqual(await page.locator(".prose :is(.heading, strong, code, li, del)").allInnerTexts(), [
    "Findings",
    "cart",
    "cart.js",
    "First",
    "Second",
  ]);
  assert.deepEqual(await page.locator(".prose pre span").allInnerTexts(), ["const", "sum", '"prices"']);
  await eventually(page, () => page.locator(".call-texts pre").allInnerTexts(), ["npm test", "ok 1\n100%"]);
  const text = await textOf(page.getByRole("feed"));
  assert.match(
    text,
    /^Prompt 14:00:00 Command name \/review Command args the cart .* Read cart\.js 1\.0s Notice Set model$/,
  );
  assert.doesNotMatch(text, /[<>\p{Cc}\ufffd]/u);
  await HANDS.keyboard(page.getByRole("button", { name: "Read" }));
  await page.getByText("The whole file").waitFor();
});

test("no Markdown makes an element that acts or loads", async (t) => {
  const hostile = [
    "![logo](https://example.invalid/a.png) [click](javascript:alert(1)) <https://example.invalid/b>",
    "<img src=https://example.invalid/c.png onerror=alert(1)>",
    "<script>alert(1)</script>",
    "[ref]: https://example.invalid/d 'title'",
    "- [x] <style>*{display:none}</style> done\u202e",
    '```"><iframe src=x>\n<b id=injected>code</b>\n```',
    "```html\n<a href=x onclick=alert(1)>link</a>\n```",
  ];
  const page = await open(
    t,
    hostile.map((text, index) => say(index, text)),
  );
  await eventually(
    page,
    () => textOf(page.getByRole("feed")),
    /^Image: logo \(https:\/\/example\.invalid\/a\.png\) click \(javascript:alert\(1\)\) .*<img src.*<script>.*\[ref\].*<style>.*done\ufffd <b id=injected>code<\/b> <a href/,
  );
  assert.equal(await page.locator("article").locator("a, img, script, style, iframe, input, b").count(), 0);
});

test("Markdown that is nested too deep to set is shown as it is written", async (t) => {
  const page = await open(t, [say(0, `${">".repeat(5000)} deep`)]);
  await page.getByText("> deep").waitFor();
});

const LONG_RUN = [
  ...ramble(150),
  ...call(1.6, 1.7, undefined, "Bash", { status: "error", output: "First trouble" }),
  ...calls(20, 120),
  openCall(13, undefined, "Delegate"),
  start(13.1, "digger", { toolUseId: "undefined-13" }),
  end(14, "digger", { error: "Second trouble" }),
  ...calls(150, 250),
];

onBothModels("the mouse jumps from failure to failure, to a child and back to where it was started", async (t) => {
  const page = await open(t, LONG_RUN, { height: 500 });
  for (const trouble of [/First trouble/, /Second trouble/]) {
    await page.getByRole("button", { name: "Next failure 2" }).click();
    await eventually(page, async () => (await atRest(page.getByRole("feed")))[0][0], trouble);
  }
  await page.getByRole("button", { name: "digger" }).click();
  await eventually(page, () => title(page), "digger");
  await page.getByRole("button", { name: "Back to Main agent" }).click();
  await eventually(page, async () => (await atRest(page.getByRole("feed")))[0]?.[0], /^digger/);
});

onBothModels("the keyboard alone does the same", async (t) => {
  const page = await open(t, LONG_RUN, { height: 500 });
  await page.getByRole("button", { name: "Next failure 2" }).waitFor();
  await page.getByRole("feed").focus();
  for (const [key, expected] of [
    ["s", /^helper 44/],
    ["f", /First trouble/],
    ["Shift+F", /^digger/],
  ]) {
    await press(page, key);
    await eventually(page, () => marked(page), expected);
  }
  await press(page, "Enter");
  await eventually(page, () => title(page), "digger");
  await press(page, "u");
  await eventually(page, () => title(page), "Main agent");
});

onBothModels("a match of findText opens the view's transcript at its entry, unfolded", async (t) => {
  const output = `${"A line\n".repeat(40)}The needle`;
  const events = [
    start(0, "a"),
    ...calls(1, 400, "a"),
    ...call(41, 42, "a", "Grep", { output }),
    ...calls(430, 500, "a"),
  ];
  const page = await openPane(t, "swarm-view", events, { asFile: true, width: 600 });
  await page.evaluate(async () => {
    for await (const { agentId, entry } of swarm.findText("needle")) Object.assign(pane, { selected: agentId, entry });
  });
  await eventually(page, () => textOf(page.locator("swarm-transcript .cursor")), /^Grep .* The needle Show less$/);
});

test("a workflow lists its members, and only a screenful of a long history is in the DOM", async (t) => {
  const page = await open(t, [...TEAM, start(50, "long"), ...calls(500, 3000, "long")]);
  await page.evaluate(
    () => (pane.selected = swarm.getSnapshot().dispatches.find(({ kind }) => kind === "workflow").id),
  );
  await eventually(page, () => page.locator(".name").allInnerTexts(), ["scanner", "checker"]);
  await select(page, "long");
  await page.locator("[aria-setsize='2502'], [aria-setsize='2501']").first().waitFor();
  assert.ok((await page.getByRole("article").count()) < 60);
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in ${colorScheme}, and nothing overflows 320 px`, async (t) => {
    const page = await open(t, [...WORK, ...TEAM.slice(2)], { colorScheme, width: 320, height: 1200 });
    await page.getByText("100%").waitFor();
    await assertAccessible(page);
    assert.equal(await page.getByRole("feed").evaluate((list) => list.scrollWidth - list.clientWidth), 0);
  });
}

onBothModels("thinking is folded away in its place, and opens whole", async (t) => {
  const main = new Transcript("s1");
  main.prompt(0, "Go");
  main.reply(1000, [{ type: "thinking", thinking: `${"Let me see. ".repeat(40)}That is **it**.` }]);
  main.answer(2000, "Done");
  const page = await openPane(
    t,
    "swarm-transcript",
    main.lines.map((line) => JSON.parse(line)),
    { asFile: true },
  );
  await eventually(page, () => textOf(page.getByRole("feed")), /^Prompt 14:00:00 Go Thinking Let me see\.[^*]* Done$/);
  assert.equal(await page.getByText("That is it.").count(), 0);
  await HANDS.keyboard(page.getByRole("button", { name: "Thinking" }));
  await page.getByText("That is it.").waitFor();
});
