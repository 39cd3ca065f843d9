import fs from "node:fs";

export const FOLDER = new URL("../fixtures/saved/v1/", import.meta.url);
export const NOW = Date.UTC(2026, 5, 1);

export const readFixture = (name) => fs.readFileSync(new URL(name, FOLDER));
export const readSource = ({ source, offset, length }) => readFixture(source).subarray(offset, offset + length);

const pick = (row, keys) => Object.fromEntries(keys.map((key) => [key, row[key]]));
const AGENT = ["id", "parentId", "name", "status", "retired", "startedAt", "endedAt", "toolCount", "tokens"];

/** What no release may change of a saved model. Rows are free to gain fields. */
export async function essentials(swarm) {
  const { sessions, agents, diagnostics } = swarm.getSnapshot();
  const entryOf = async (entry) => [entry.kind, entry.at, entry.preview, await swarm.readText(entry)].join(" | ");
  const agentOf = async (agent) => ({
    ...pick(agent, AGENT),
    result: swarm.result(agent.id),
    entries: await Promise.all(swarm.history(agent.id).items.map(entryOf)),
  });
  return {
    sessions: sessions.map((session) => pick(session, ["id", "cwd", "producer"])),
    agents: await Promise.all(agents.map(agentOf)),
    diagnostics: diagnostics.map((row) => pick(row, ["code", "source", "line"])),
    positions: swarm.positions().map((position) => pick(position, ["source", "offset", "mark"])),
  };
}
