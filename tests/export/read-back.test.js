// The OTLP export, read as input, gives the agents that were exported.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exportOtlpRequests } from "swarmlens";
import { writeArawn, writeSwarmEvents } from "../formats/generated/runtimes.js";
import { makeScript } from "../formats/generated/script.js";
import { request, span } from "../formats/records/otlp.js";
import { T0, jsonl } from "../support/model.js";
import { START } from "../support/transcript.js";
import { NOW, hookSources, modelOf, runSources } from "./run.js";

const KEPT = ["sessionId", "kind", "type", "status", "tokens", "toolCount", "failedToolCount", "phase", "depth"];

function summary(swarm, more) {
  const { agents, dispatches, diagnostics } = swarm.getSnapshot();
  const rowOf = (agent) => JSON.stringify(Object.fromEntries([...KEPT, ...more].map((key) => [key, agent[key]])));
  return {
    agents: agents.map(rowOf).toSorted(),
    workflows: dispatches
      .filter(({ kind }) => kind === "workflow")
      .map(({ name, status, memberCount }) => [name, status, memberCount]),
    diagnostics,
  };
}

async function assertReadsBack(sources, now = NOW, more = ["id", "parentId"], context = undefined) {
  const original = await modelOf(sources, { now: () => now });
  for (const maxRequestBytes of [Infinity, 3000]) {
    const requests = [...exportOtlpRequests(original, { maxRequestBytes, includeContent: true })];
    const files = requests.map((text, index) => ({ source: `${index}.json`, bytes: Buffer.from(text) }));
    const copy = await modelOf(files.toReversed(), { now: () => now });
    assert.deepEqual({ context, ...summary(copy, more) }, { context, ...summary(original, more) });
    copy.dispose();
  }
  original.dispose();
}

const sourcesOf = (records) => [
  { source: "events.jsonl", bytes: Buffer.from(jsonl(records.map(({ record }) => record))) },
];

test("a Claude Code run reads back with its names, calls and results", () =>
  assertReadsBack(runSources(), NOW, [
    "id",
    "parentId",
    "spawnToolUseId",
    "startedAt",
    "endedAt",
    "resultPreview",
    "error",
  ]));

test("generated swarms read back, while they run and long after", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const steps = makeScript(seed, ["nesting", "background", "stops", "continuations", "workflows"]);
    const half = steps.slice(0, Math.ceil(steps.length / 2));
    for (const [told, wait] of [
      [steps, 86_400_000],
      [half, 86_400_000],
      [half, 1000],
    ]) {
      await assertReadsBack(
        sourcesOf(writeSwarmEvents(told)),
        T0 + told.at(-1).at + wait,
        undefined,
        `seed ${seed}, ${told.length} steps, ${wait} ms later`,
      );
    }
  }
});

test("agents that share a name and have no id stay apart", () =>
  assertReadsBack(sourcesOf(writeArawn(makeScript(2, ["background"]))), T0 + 86_400_000, []));

test("a waiting, a stalled and an undated agent read back", async () => {
  const start = ["SubagentStart", 0];
  await assertReadsBack(hookSources([start, ["PermissionRequest", 10, { tool_name: "Bash" }]]), START + 1000);
  await assertReadsBack(hookSources([start]), START + 6 * 60_000);
  await assertReadsBack(hookSources([["SubagentStart", null]]));
  await assertReadsBack(
    hookSources([
      ["SubagentStart", null],
      ["SubagentStop", null],
    ]),
  );
});

test("a main agent whose session ended in the middle of a call reads back", () => {
  const main = { agent_id: undefined, agent_type: undefined };
  const call = { ...main, tool_name: "Bash", tool_use_id: "t1" };
  return assertReadsBack(
    hookSources([
      ["PreToolUse", 0, call],
      ["SessionEnd", 10, main],
    ]),
  );
});

test("an export that is read beside its origin adds nothing", async () => {
  const sources = runSources();
  const original = await modelOf(sources);
  const exported = { source: "export.json", bytes: Buffer.from([...exportOtlpRequests(original)].join("")) };
  assert.deepEqual(summary(await modelOf([exported, ...sources]), ["id"]), summary(original, ["id"]));
});

test("a main agent's type, and what it waits for, read back", async () => {
  const planner = { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "planner" };
  await assertReadsBack(sourcesOf([{ record: request([span({ id: "root", from: 0, to: 10 }, planner)]) }]));
  for (const tool_name of ["AskUserQuestion", "ExitPlanMode"]) {
    const call = { agent_id: undefined, agent_type: undefined, tool_name, tool_use_id: "t1" };
    await assertReadsBack(hookSources([["PreToolUse", 0, call]]), START + 1000, ["reason"]);
  }
});
