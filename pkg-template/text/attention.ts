// Who needs a person, in what order, and in what words.
import type { Agent } from "../model/rows.js";

export type Needy = Agent & { attention: NonNullable<Agent["attention"]> };

const ASKS = 0;
/** A newer model may have other kinds, which count as asking. */
const rankOf = ({ attention: { kind } }: Needy): number => (kind === "failed" ? 2 : kind === "stalled" ? 1 : ASKS);

export const isNeedy = (agent: Agent): agent is Needy => agent.attention !== null;

/** Whether its work is held up until a person answers. */
export const isAsking = (agent: Agent): boolean => isNeedy(agent) && rankOf(agent) === ASKS;

/** Those that ask, the longest wait first. Then the stalled and the failed, the latest first. */
export function needyAmong(agents: readonly Agent[]): Needy[] {
  const timeOf = (agent: Needy): number => (agent.attention.since ?? 0) * (isAsking(agent) ? 1 : -1);
  return agents.filter(isNeedy).toSorted((a, b) => rankOf(a) - rankOf(b) || timeOf(a) - timeOf(b));
}

/** It tells what was asked, and not that nobody has answered, which some sources cannot show. */
export function needOf({ attention: { kind, tool } }: Needy): string {
  const words: Record<typeof kind, string> = {
    permission: tool ? `Asked to use ${tool}` : "Asked for permission",
    question: "Asked a question",
    plan: "Asked to have a plan approved",
    stalled: "Stalled",
    failed: "Failed",
  };
  return words[kind] ?? "Needs a look";
}
