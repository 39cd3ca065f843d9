import assert from "node:assert/strict";
import { test } from "node:test";
import { exportSwarm } from "swarmlens";
import { hexId } from "../support/transcript.js";
import { hookSources, modelOf, runSources } from "./run.js";

function traceOf(swarm, options) {
  const { traceEvents: events, otherData } = JSON.parse(exportSwarm(swarm, "trace", options));
  const threads = new Map(events.filter(({ name }) => name === "thread_name").map(({ tid, args }) => [tid, args.name]));
  return { events, threads, otherData, slices: events.filter(({ ph }) => ph === "X") };
}

/** Replays each thread's stack as a viewer does. Only an agent may hold another slice. */
function assertNests(slices) {
  const stacks = new Map();
  for (const slice of slices) {
    const stack = (stacks.get(slice.tid) ?? []).filter(({ ts, dur }) => ts + dur > slice.ts);
    const outer = stack.at(-1);
    assert.ok(slice.dur >= 0);
    if (outer) {
      assert.ok(outer.ts <= slice.ts && slice.ts + slice.dur <= outer.ts + outer.dur, "slices cross");
      assert.ok(outer.cat === "agent" || slice.dur === 0, "one call lies inside another");
    }
    stacks.set(slice.tid, [...stack, slice]);
  }
}

const swarm = await modelOf(runSources());

test("a call lies inside its agent, and one that overlaps it moves to a thread of its own", () => {
  const { slices, threads, otherData } = traceOf(swarm);
  const placeOf = (name) =>
    slices.filter((slice) => slice.name === name).map(({ tid, ts, dur }) => [threads.get(tid), ts, dur]);
  assert.deepEqual(placeOf("Read"), [["Find the bug", 2_000_000, 1_000_000]]);
  assert.deepEqual(placeOf("Bash"), [["Find the bug (parallel calls)", 2_500_000, 1_500_000]]);
  assert.deepEqual(placeOf("Check the tests"), [["Check the tests", 1_200_000, 2_000_000]]);
  assert.equal(otherData.origin, "2026-03-01T14:00:00.000Z");
  assertNests(slices);
});

test("an arrow leads from each spawning call or workflow to its agent", () => {
  const { events, threads } = traceOf(swarm);
  const arrows = events
    .filter(({ ph }) => ph === "s")
    .map((from) => [from, events.find(({ ph, id }) => ph === "f" && id === from.id)])
    .map(([from, to]) => `${threads.get(from.tid).replace(" (parallel calls)", "")} > ${threads.get(to.tid)}`);
  assert.deepEqual(arrows.toSorted(), [
    "Find the bug > Read the logs",
    "audit > fix:cart",
    "audit > scan:cart",
    "main > Check the tests",
    "main > Find the bug",
    "main > audit",
  ]);
});

test("calls that overlap in any way are all kept, and always nest", async () => {
  for (let seed = 0; seed < 50; seed++) {
    const draw = (index, below) => parseInt(hexId(seed * 1000 + index, 16).slice(8), 16) % below;
    const events = [
      ["SubagentStart", 0],
      ["SubagentStop", 30],
      ["SubagentStart", 30],
      ["SubagentStop", 60],
    ];
    for (let call = 0; call < 30; call++) {
      const [start, fields] = [draw(call, 55), { tool_name: "Read", tool_use_id: `t${call}` }];
      events.push(["PreToolUse", start, fields]);
      if (draw(call + 100, 10) > 0) events.push(["PostToolUse", start + draw(call + 200, 12), fields]);
    }
    const { slices } = traceOf(await modelOf(hookSources(events.toSorted((a, b) => a[1] - b[1]))));
    assert.equal(slices.filter(({ cat }) => cat === "tool").length, 30, `seed ${seed}`);
    assertNests(slices);
  }
});

test("slices hold content only when it is asked for", () => {
  assert.doesNotMatch(JSON.stringify(traceOf(swarm).slices), /SECRET/);
  const { args } = traceOf(swarm, { includeContent: true }).slices.find(({ name }) => name === "Find the bug");
  assert.deepEqual([args.task, args.result], ["SECRET search", "SECRET answer"]);
});
