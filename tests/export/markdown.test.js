import assert from "node:assert/strict";
import { test } from "node:test";
import { marked } from "marked";
import { exportSwarm } from "swarmlens";
import { modelOf, runSources } from "./run.js";

const tagsIn = (markdown) => new Set(marked.parse(markdown).match(/(?<=<)\w+/g));

function tableOf(markdown) {
  const { rows } = marked.lexer(markdown).find(({ type }) => type === "table");
  return rows.map((cells) => cells.map(({ text }) => text));
}

test("the summary has the totals, and a row for each agent and workflow", async () => {
  const markdown = exportSwarm(await modelOf(runSources()), "markdown");
  assert.match(markdown, /^- 1 session, 5 subagents \(4 completed, 1 failed\), 6 tool calls$/m);
  assert.match(markdown, /^- Tokens: 100 input, 2,000 output, 30,000 cache read, 4,000 cache write$/m);
  assert.match(markdown, /^- Estimated cost: \\\$0\.02$/m);
  const rows = tableOf(markdown);
  assert.deepEqual(
    rows.map(([name, status]) => [name, status]),
    [
      ["main", "idle"],
      ["↳ Find the bug (Explore)", "completed"],
      ["&emsp;↳ Read the logs (Explore)", "completed"],
      ["↳ Check the tests (Explore)", "**failed**"],
      ["↳ audit (workflow, 2 of 2 done)", "completed"],
      ["&emsp;↳ `scan:cart` (Scan)", "completed"],
      ["&emsp;↳ `fix:cart` (Fix)", "completed"],
    ],
  );
  assert.deepEqual(rows[1].slice(2), ["6.9s", "3", "14.4k", "\\$0.007"]);
});

test("tasks, results and errors are listed only when asked for", async () => {
  const swarm = await modelOf(runSources());
  assert.doesNotMatch(exportSwarm(swarm, "markdown"), /SECRET (?!request)/);
  assert.match(
    exportSwarm(swarm, "markdown", { includeContent: true }),
    /- Task: SECRET search\n- Result: SECRET answer/,
  );
});

for (const description of [
  "<img src=x onerror=alert(1)> <b>bold</b>",
  "a | b \\| c \\\\| d @x\\|y",
  "![x](http://example.com/x.png) [y](javascript:alert(1)) www.example.com me@example.com",
  "*em* _em_ ~~gone~~ `` ` @a`<i>`",
  "one\n\n# two\n- three",
]) {
  test(`a name stays text: ${JSON.stringify(description)}`, async () => {
    const markdown = exportSwarm(await modelOf(runSources({ description })), "markdown", { includeContent: true });
    const plain = exportSwarm(await modelOf(runSources()), "markdown", { includeContent: true });
    assert.deepEqual(tagsIn(markdown), tagsIn(plain));
    assert.deepEqual(
      tableOf(markdown).map((row) => row.slice(1)),
      tableOf(plain).map((row) => row.slice(1)),
    );
  });
}

test("mentions and issue numbers are set as code, so that they notify nobody", async () => {
  const markdown = exportSwarm(await modelOf(runSources({ description: "Ask @octocat, fixes #12" })), "markdown");
  assert.match(markdown, /Ask `@octocat,` fixes `#12`/);
});
