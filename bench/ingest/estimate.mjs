// The memory that a model really holds when its own estimate reaches `maxMemoryBytes`.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { agentFields, bytesInUse, callHooks, hook, megabytes, printTable, verdict } from "./harness.mjs";
import { makeSession } from "./workload.mjs";

const LIMIT = 64e6;
const MOST_ERROR = 1.5;

/** @typedef {(index: number) => { source: string, bytes: Uint8Array | string }[]} Shape What one step reads. */

/** @param {(index: number) => string} lines */
const inOneLog = (lines) => (/** @type {number} */ index) => [{ source: "hooks.jsonl", bytes: lines(index) }];

/** @type {Record<string, Shape>} */
const SHAPES = {
  "Transcripts with subagents": makeSession,
  "Many short sessions": inOneLog((index) => hook("SubagentStart", { ...agentFields(0), session_id: `s${index}` })),
  "Many short sessions, a file for each": (index) => [
    { source: `s${index}.jsonl`, bytes: hook("UserPromptSubmit", { session_id: `s${index}`, prompt: "Go on." }) },
  ],
  "Many agents in one session": inOneLog((index) => hook("SubagentStart", agentFields(index))),
  "Many calls by a hundred agents": inOneLog((index) => callHooks(index, agentFields(index % 100))),
};

/**
 * The snapshot is taken, since what the core derives for it counts. Its rows are in JavaScript's heap, which does not.
 * @param {Shape} shape
 */
async function bytesAtTheLimit(shape) {
  const wasmBytes = async () => (await bytesInUse()) - process.memoryUsage().heapUsed;
  const before = await wasmBytes();
  const swarm = await createSwarm({ maxMemoryBytes: LIMIT });
  const fill = () => {
    for (let index = 0; ; index++) {
      for (const { source, bytes } of shape(index)) swarm.ingest(bytes, { source, live: false });
    }
  };
  assert.throws(fill, { code: "memory-limit" });
  swarm.getSnapshot();
  const held = (await wasmBytes()) - before;
  swarm.dispose();
  return held;
}

const rows = [["Input", "Estimate", "Wasm memory", "Ratio", "Target"]];
for (const [name, shape] of Object.entries(SHAPES)) {
  const held = await bytesAtTheLimit(shape);
  const target = verdict(Math.max(held / LIMIT, LIMIT / held) <= MOST_ERROR, `within ${MOST_ERROR}x`);
  rows.push([name, megabytes(LIMIT), megabytes(held), `${(held / LIMIT).toFixed(2)}x`, target]);
}
printTable(rows);
