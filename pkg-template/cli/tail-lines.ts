// The lines that `swarmlens tail` prints.
import { type Agent, type Notification, type Swarm, hookContext } from "../index.js";
import { inertJson } from "../text/inert.js";

/** How long a start waits for its task. A client writes an agent's first record a moment after its sidecar. */
const TASK_WAIT_MS = 2000;

type Spawned = Extract<Notification, { type: "subagent:spawned" }>;

const print = (line: unknown): void => void process.stdout.write(`${inertJson(line)}\n`);

/** Prints a line as each subagent starts and completes. Gives the function that prints the starts that still wait. */
export function printSubagents(swarm: Swarm, isWanted: (agent: Agent) => boolean, withCost: boolean): () => void {
  const waiting = new Map<string, { spawned: Spawned; timer: NodeJS.Timeout }>();
  const release = (id: string, latest?: Agent): void => {
    const held = waiting.get(id);
    if (!held) return;
    waiting.delete(id);
    clearTimeout(held.timer);
    const agent = latest ?? swarm.getSnapshot().agents.find((each) => each.id === id) ?? held.spawned.agent;
    print(hookContext({ ...held.spawned, agent }));
  };

  swarm.on("subagent:spawned", (spawned) => {
    const { agent } = spawned;
    if (!isWanted(agent)) return;
    release(agent.id);
    if (agent.taskPreview) print(hookContext(spawned));
    else waiting.set(agent.id, { spawned, timer: setTimeout(() => release(agent.id), TASK_WAIT_MS) });
  });
  swarm.subscribe(() => {
    if (waiting.size === 0) return;
    for (const agent of swarm.getSnapshot().agents) if (agent.taskPreview) release(agent.id, agent);
  });
  swarm.on("subagent:completed", (completed) => {
    if (!isWanted(completed.agent)) return;
    release(completed.agent.id, completed.agent);
    print({ ...hookContext(completed), ...(withCost && { cost: completed.agent.cost }) });
  });
  return () => {
    for (const id of waiting.keys()) release(id);
  };
}

/** Prints a line for each change of an agent's status or attention, main agents included. */
export function printStatuses(swarm: Swarm, isWanted: (agent: Agent) => boolean): void {
  swarm.on("agent:status", ({ agent, from, to }) => {
    if (!isWanted(agent)) return;
    const { sessionId, agentId, kind, name, reason, attention } = agent;
    const who = { session_id: sessionId, agent_id: agentId, kind, name };
    print({ event: "StatusChanged", time: new Date().toISOString(), ...who, from, to, reason, attention });
  });
}
