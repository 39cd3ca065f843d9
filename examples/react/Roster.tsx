import { memo, useSyncExternalStore } from "react";
import type { Agent, Swarm } from "swarmlens";

// An agent that has not changed is the same object, so its row is not rendered again.
const Row = memo(({ agent }: { agent: Agent }) => (
  <li>
    {agent.name}: {agent.status}
  </li>
));

export function Roster({ swarm }: { swarm: Swarm }) {
  const { agents } = useSyncExternalStore(swarm.subscribe, swarm.getSnapshot);
  const subagents = agents.filter((agent) => agent.kind === "subagent");
  return (
    <ul aria-label="Subagents">
      {subagents.map((agent) => (
        <Row key={agent.id} agent={agent} />
      ))}
    </ul>
  );
}
