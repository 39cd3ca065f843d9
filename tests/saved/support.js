import fs from "node:fs";
import { createSwarm } from "swarmlens";
import { createWorkerSwarm } from "swarmlens/worker";
import { START } from "../support/transcript.js";

export const MODELS = { "a model": createSwarm, "a worker's model": createWorkerSwarm };

export async function open(t, options, create = createSwarm) {
  const swarm = await create({ now: () => START + 20_000, ...options });
  t.after(swarm.dispose);
  return swarm;
}

export async function readAll(swarm, sources) {
  for (const { source, bytes } of sources) {
    await swarm.ingest(bytes, { source, live: false });
    await swarm.end(source);
  }
  return swarm;
}

/** The rows and the entries of a model of either kind. */
export async function contents(swarm) {
  const { sessions, agents, dispatches, diagnostics } = swarm.getSnapshot();
  const pages = await Promise.all(agents.map(({ id }) => swarm.history(id, { limit: 10_000 })));
  return {
    sessions: sessions.map((session) => ({ ...session, revision: 0 })),
    agents,
    dispatches,
    diagnostics,
    entries: pages.map(({ items }) => items),
  };
}

export const named = (swarm, name) => swarm.getSnapshot().agents.find((agent) => agent.name === name);

const SAMPLES = new URL("../fixtures/formats/", import.meta.url);

/** A short run in each format. All of them are of the session `s1`. */
export const samples = () =>
  fs.readdirSync(SAMPLES).map((file) => [file.replace(".jsonl", ""), fs.readFileSync(new URL(file, SAMPLES), "utf8")]);
