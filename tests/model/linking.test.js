// When an agent exists, and how it finds the call that started it, in every layout of a transcript.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, assertHas, openModel } from "../support/model.js";
import { SessionFiles, Transcript, toolUse } from "../support/transcript.js";
import {
  answer,
  failure,
  fileOf,
  orders,
  post,
  postFailure,
  pre,
  prompt,
  receipt,
  spawn,
  start,
  stop,
  turnEnd,
} from "./records.js";

const FIRST_SIGNS = {
  "a start": [start("a"), "hooks"],
  "a tool call of its own": [pre("t", "Read", "a"), "hooks"],
  "a launch receipt": [receipt("c", "a"), "hooks"],
  "a sidecar": [{ agentType: "Explore" }, "p/s/subagents/agent-a.meta.json"],
  "a sidecar at a Windows path": [{ agentType: "Explore" }, "C:\\p\\s\\subagents\\agent-a.meta.json"],
  "a line of its transcript": [JSON.parse(new Transcript("s", "a").prompt(0, "Dig").lines[0]), "agent-a.jsonl"],
};
for (const [what, [record, source]] of Object.entries(FIRST_SIGNS)) {
  test(`${what} is enough to make an agent exist`, async (t) => {
    const model = await openModel(t);
    model.feed(0, record, source);
    assertHas(model.agent("a"), { kind: "subagent", sessionId: "s", depth: 1, status: "running" });
    assert.equal(model.parentOf("a"), "s");
  });
}

test("a spawning call alone makes no agent", async (t) => {
  const model = await openModel(t);
  model.feed(0, spawn("c", { description: "Search" }));
  assert.deepEqual(model.subagents(), []);
});

test("a guessed link gives way to a certain one, and ids stay", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c1", { description: "First" }), spawn("c2", { description: "Second" })]);
  model.feed(10, [start("b"), start("a")]);
  const { id } = model.agent("a");
  assertHas(model.agent("a"), { spawnToolUseId: "c2", linkInferred: true, name: "Second" });
  model.feed(20, [stop("a"), answer("c1", "a", "Done")]);
  assertHas(model.agent("a"), { id, spawnToolUseId: "c1", linkInferred: false, name: "First" });
  assertHas(model.agent("b"), { spawnToolUseId: "c2", linkInferred: true, name: "Second", status: "running" });
  assert.equal(model.fired("subagent:spawned").length, 2);
});

test("the call that returns is taken to be that of the twin that has ended", async (t) => {
  const model = await openModel(t);
  model.feed(0, [spawn("c1", {}), spawn("c2", {}), start("b"), start("a")]);
  model.feed(10, [failure("a"), postFailure("c1", "Agent")]);
  assertHas(model.agent("b"), { status: "running", spawnToolUseId: "c2" });
  model.feed(9000, [stop("b"), post("c2", "Agent")]);
  assertHas(model.agent("a"), { status: "failed", spawnToolUseId: "c1" });
  assertHas(model.agent("b"), { status: "completed", spawnToolUseId: "c2" });
});

test("a call that an earlier turn left open is not taken for a later agent's", async (t) => {
  const model = await openModel(t);
  model.feed(0, [prompt(), spawn("c1", {}), turnEnd()]);
  model.feed(9000, [prompt(), spawn("c2", {}), start("a")]);
  assert.equal(model.agent("a").spawnToolUseId, "c2");
});

test("agents that share a name, a task and a slug stay apart", async (t) => {
  const files = new SessionFiles("s");
  for (const id of ["a", "b"]) {
    const message = { role: "user", content: "Dig" };
    files.subagent(id, { agentType: "Explore", description: "Twin" }).add(0, { type: "user", slug: "same", message });
  }
  const model = await openModel(t);
  model.files(files.sources());
  assert.deepEqual(
    model.subagents().map(({ agentId, name }) => `${agentId} ${name}`),
    ["a Twin", "b Twin"],
  );
});

const dig = (child) =>
  child
    .prompt(1100, "Dig")
    .reply(1200, [toolUse("t", "Grep", { pattern: "cart" })])
    .result(1300, "t", "3 matches")
    .answer(1400, "Found it");
const asking = (name = "Task") =>
  new Transcript("s")
    .prompt(0, "Fix the cart")
    .reply(1000, [toolUse("c", name, { description: "Search", prompt: "Dig", subagent_type: "Explore" })]);
const told = (main, agentId) => {
  const details = { status: "completed", agentId, content: [{ type: "text", text: "Found it" }] };
  return main.result(1500, "c", "Found it", { details }).answer(1600, "Fixed");
};
const sidecar = (source, fields) => ({ source, bytes: Buffer.from(JSON.stringify(fields)) });

const LAYOUTS = {
  "inline sidechains": () => {
    const main = asking();
    main.lines.push(...dig(new Transcript("s", "a")).lines.map((line) => line.replace('"agentId":"a",', "")));
    return [fileOf("p/s.jsonl", told(main))];
  },
  "flat agent files": () => [
    fileOf("p/s.jsonl", told(asking(), "a")),
    fileOf("p/agent-a.jsonl", dig(new Transcript("s", "a"))),
  ],
  "a subagents folder": () => [
    fileOf("p/s.jsonl", told(asking(), "a")),
    fileOf("p/s/subagents/agent-a.jsonl", dig(new Transcript("s", "a"))),
  ],
  "a subagents folder with sidecars": () => [
    fileOf("p/s.jsonl", told(asking("Agent"), "a")),
    fileOf("p/s/subagents/agent-a.jsonl", dig(new Transcript("s", "a"))),
    sidecar("p/s/subagents/agent-a.meta.json", { agentType: "Explore", toolUseId: "c", finished: true }),
  ],
  "progress records beside the agent's file": () => {
    const [main, child] = [asking(), dig(new Transcript("s", "a"))];
    for (const message of child.lines.slice(0, 3).map((line) => JSON.parse(line))) {
      main.add(1350, {
        type: "progress",
        parentToolUseID: "c",
        data: { type: "agent_progress", agentId: "a", message },
      });
    }
    return [fileOf("p/s.jsonl", told(main, "a")), fileOf("p/s/subagents/agent-a.jsonl", child)];
  },
};

for (const [layout, write] of Object.entries(LAYOUTS)) {
  test(`${layout} give the same subagent in any reading order`, async (t) => {
    for (const sources of orders(write())) {
      const model = await openModel(t);
      model.at(HOUR);
      model.files(sources);
      const [child, ...others] = model.subagents();
      assert.deepEqual([others, model.problems()], [[], []]);
      assertHas(child, { name: "Search", type: "Explore", spawnToolUseId: "c", parentId: model.agent("s").id });
      assertHas(child, { status: "completed", resultPreview: "Found it", startedAt: T0 + 1100, endedAt: T0 + 1400 });
      assertHas(child, { taskPreview: "Dig", toolCount: 1, eventCount: 4 });
      assert.deepEqual([child.tokens.output, model.agent("s").tokens.output], [400, 400]);
    }
  });
}

test("while it runs, an agent's file is linked by its prompt, before or after the call is written", async (t) => {
  const child = fileOf("p/agent-a.jsonl", new Transcript("s", "a").prompt(1100, "Dig"));
  for (const sources of orders([fileOf("p/s.jsonl", asking()), child])) {
    const model = await openModel(t);
    model.at(1200);
    for (const { source, bytes } of sources) model.swarm.ingest(bytes, { source });
    assertHas(model.agent("a"), { status: "running", name: "Search", spawnToolUseId: "c", linkInferred: true });
  }
});

test("a grandchild hangs under its parent in any reading order", async (t) => {
  const files = new SessionFiles("s");
  files
    .subagent("a", { agentType: "Plan" })
    .prompt(0, "Plan")
    .reply(10, [toolUse("c", "Agent", { prompt: "Dig" })]);
  files.subagent("b", { agentType: "Explore", toolUseId: "c", parentAgentId: "a" }).prompt(20, "Dig");
  for (const sources of orders(files.sources().slice(1))) {
    const model = await openModel(t);
    model.files(sources);
    assert.deepEqual([model.parentOf("b"), model.agent("b").depth, model.agent("s").rollup.descendants], ["a", 2, 2]);
  }
});

test("warm-up and compaction helpers are internal, and are neither dispatched nor announced", async (t) => {
  const model = await openModel(t);
  const helpers = [
    new Transcript("s", "warm").prompt(0, "Warmup").answer(10, "Ready"),
    new Transcript("s", "greet").answer(10, "Hello"),
    new Transcript("s", "acompact-1").prompt(0, "Sum up").answer(10, "Summary"),
  ];
  for (const { agentId, lines } of helpers) model.swarm.ingest(lines, { source: `p/agent-${agentId}.jsonl` });
  model.at(HOUR);
  assert.deepEqual(
    model.subagents().map(({ kind }) => kind),
    ["internal", "internal", "internal"],
  );
  assert.deepEqual([model.swarm.getSnapshot().dispatches, model.news()], [[], []]);
  assertHas(model.session(), { hasSubagents: false, subagentCount: 0 });
  assert.equal(model.session().tokens.output, 600);
});

test("two agents that name one call both follow it", async (t) => {
  const model = await openModel(t);
  for (const agent of ["a", "b"])
    model.feed(0, { agentType: "Explore", toolUseId: "c" }, `s/subagents/agent-${agent}.meta.json`);
  model.swarm.getSnapshot();
  model.feed(10, spawn("c", {}, "p"));
  assert.deepEqual([model.agent("a").parentId, model.agent("b").parentId], ["s/p", "s/p"]);
});
