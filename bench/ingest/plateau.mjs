// Memory while sessions come and go. Every round has new ids, so whatever outlives `prune` adds up.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { agentFields, bytesInUse, callHooks, hook, megabytes, printTable, verdict } from "./harness.mjs";
import { ingestAll } from "./race.mjs";
import { makeSession } from "./workload.mjs";

const MARKS = [1, 100, 500, 1000];

const swarm = await createSwarm();
const used = new Map();
for (let round = 1; round <= 1000; round++) {
  const owner = `pane-${round}`;
  ingestAll(swarm, makeSession(round), owner);
  // A live source too, left with a running agent and half a line.
  const agent = { ...agentFields(round), session_id: `live-${round}` };
  const hooks = hook("SubagentStart", agent) + callHooks(round, agent);
  swarm.ingest(hooks.slice(0, -20), { source: `hooks-${round}`, owner });
  assert.equal(swarm.getSnapshot().agents.length, 7);
  swarm.prune(owner);
  assert.equal(swarm.getSnapshot().agents.length, 0);
  if (MARKS.includes(round)) used.set(round, await bytesInUse());
}
const growth = (used.get(1000) - used.get(500)) / 500;
printTable([
  [...MARKS.map((round) => `Round ${round}`), "Growth in the second half", "Target"],
  [...[...used.values()].map(megabytes), `${Math.round(growth)} bytes a round`, verdict(growth < 500, "under 500")],
]);
