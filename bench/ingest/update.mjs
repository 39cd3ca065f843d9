// What one live event and one idle tick cost, in a small model and in a large one.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { START } from "../../tests/support/transcript.js";
import { agentFields, callHooks, hook, printTable, toolCallsIn, verdict } from "./harness.mjs";
import { elapsedMs, median } from "./race.mjs";

const BATCHES = 200;
const BATCH = 20;

/**
 * A model of running agents, and the step of it that is timed.
 * @param {{ agents: number, events: number, step: "event" | "tick" }} size
 */
async function prepare({ agents, events, step }) {
  let now = START;
  const swarm = await createSwarm({ now: () => now });
  for (let index = 0; index < agents; index++) swarm.ingest(hook("SubagentStart", agentFields(index)));
  let calls = 0;
  for (; calls < events / 2; calls++) swarm.ingest(callHooks(calls, agentFields(calls % agents)));
  // Past the deadlines that the events have set, and far short of a stall.
  now += 10_000;
  swarm.tick();
  const snapshot = swarm.getSnapshot();
  const ingestOne = () => {
    const call = { tool_name: "Read", tool_use_id: `t${++calls}` };
    swarm.ingest(hook("PreToolUse", { ...agentFields(calls % agents), ...call }));
  };
  return {
    step() {
      now++;
      if (step === "event") ingestOne();
      else swarm.tick();
      swarm.getSnapshot();
    },
    finish() {
      assert.equal(toolCallsIn(swarm), calls);
      assert.equal(swarm.getSnapshot() === snapshot, step === "tick");
      swarm.dispose();
    },
  };
}

/**
 * Gives the microseconds that a step takes in each model. They take turns.
 * @param {Parameters<typeof prepare>[0][]} sizes
 */
async function stepTimes(...sizes) {
  const models = await Promise.all(sizes.map(prepare));
  const batches = Array.from({ length: BATCHES }, () =>
    models.map(({ step }) =>
      elapsedMs(() => {
        for (let count = 0; count < BATCH; count++) step();
      }),
    ),
  );
  for (const { finish } of models) finish();
  return models.map((_, at) => (1000 / BATCH) * median(batches.map((ms) => ms[at] ?? NaN)));
}

/** @typedef {[text: string, isMet: (small: number, large: number) => boolean]} Target */

/** @type {Target} */
const FLAT = ["1.5x or less", (small, large) => large / small <= 1.5];

/**
 * @param {string} title
 * @param {Target} target
 * @param {Parameters<typeof prepare>[0][]} sizes The small one and the large one.
 */
async function compare(title, [target, isMet], ...sizes) {
  const [small = NaN, large = NaN] = await stepTimes(...sizes);
  const ratio = large / small;
  return [
    title,
    `${small.toFixed(1)} µs`,
    `${large.toFixed(1)} µs`,
    `${ratio.toFixed(2)}x`,
    verdict(isMet(small, large), target),
  ];
}

printTable([
  ["Step, with its snapshot", "Small", "Large", "Ratio", "Target"],
  await compare(
    "One event, after 10k and 1M events",
    FLAT,
    { agents: 100, events: 10_000, step: "event" },
    { agents: 100, events: 1_000_000, step: "event" },
  ),
  await compare(
    "One event, with 100 and 100,000 agents",
    ["under 1 ms", (_, large) => large < 1000],
    { agents: 100, events: 0, step: "event" },
    { agents: 100_000, events: 0, step: "event" },
  ),
  await compare(
    "One tick, with 100 and 10,000 quiet agents",
    FLAT,
    { agents: 100, events: 0, step: "tick" },
    { agents: 10_000, events: 0, step: "tick" },
  ),
]);
