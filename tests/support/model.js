// A model on a clock that the test owns, with short ways to feed it and to look at it.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { START } from "./transcript.js";

export const T0 = START;
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const iso = (time) => new Date(time).toISOString();
export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

const NOTIFICATIONS = [
  ...["spawned", "completed", "abandoned", "named", "updated", "validated"].map((what) => `subagent:${what}`),
  "dispatch:updated",
  "dispatch:activity",
  "backfill:status",
  "owner:pruned",
];

export async function openModel(t, options = {}) {
  let time = T0;
  const swarm = await createSwarm({ now: () => time, ...options });
  t.after(swarm.dispose);
  const notifications = [];
  for (const type of NOTIFICATIONS) swarm.on(type, (notification) => notifications.push(notification));
  const agents = () => swarm.getSnapshot().agents;
  const agent = (agentId) => agents().find((row) => row.agentId === agentId) ?? assert.fail(`no agent ${agentId}`);

  /** Moves the clock to this many milliseconds after `T0`. */
  function at(elapsed) {
    time = T0 + elapsed;
    swarm.tick();
  }

  return {
    swarm,
    at,
    agent,
    /** An agent's status and the reason for it, such as `stalled: silent`. */
    state: (agentId) => `${agent(agentId).status}: ${agent(agentId).reason}`,
    session: (id = "s") => swarm.getSnapshot().sessions.find((row) => row.id === id),
    workflows: () => swarm.getSnapshot().dispatches.filter(({ kind }) => kind === "workflow"),
    subagents: () => agents().filter(({ kind }) => kind !== "main"),
    parentOf: (agentId) => swarm.agent(agent(agentId).parentId)?.agentId,
    history: (agentId) => swarm.history(agent(agentId).id).items.map(({ kind, preview }) => `${kind}: ${preview}`),
    problems: () => swarm.getSnapshot().diagnostics.map(({ code }) => code),
    fired: (type) => notifications.filter((notification) => notification.type === type),
    /** The types of the notifications since the last call. It forgets them. */
    news: () => notifications.splice(0).map(({ type }) => type),
    /** Delivers records live, at a time after `T0`. */
    feed(elapsed, records, source = "feed") {
      at(elapsed);
      swarm.ingest(jsonl([records].flat()), { source });
    },
    /** Reads a whole source as history. */
    file(source, records) {
      swarm.ingest(jsonl(records), { source, live: false });
      swarm.end(source);
    },
    /** The same for sources that are bytes already. */
    files(sources, owner) {
      for (const { source, bytes } of sources) {
        swarm.ingest(bytes, { source, owner, live: false });
        swarm.end(source);
      }
    },
  };
}

/** Asserts the named fields of a row, and no others. */
export function assertHas(row, expected, message) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, row[key]])), expected, message);
}

export const tokens = (input, output, cacheRead = 0, cacheWrite = 0) => ({
  input,
  output,
  cacheRead,
  cacheWrite,
  exact: true,
});

/** Lets every promise that can settle do so. */
export const drained = () => new Promise((resolve) => setImmediate(resolve));
