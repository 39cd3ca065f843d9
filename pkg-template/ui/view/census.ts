import type { Status } from "../../model/rows.js";
import type { Roster } from "../shared/roster.js";

/** How many agents each choice of the filter would show. */
export interface Census {
  statuses: Map<Status, number>;
  internal: number;
  dismissed: number;
}

export function takeCensus({ snapshot }: Roster, sessionId: string | null): Census {
  const census: Census = { statuses: new Map(), internal: 0, dismissed: 0 };
  for (const agent of snapshot.agents) {
    if (sessionId !== null && agent.sessionId !== sessionId) continue;
    if (agent.kind === "internal") census.internal++;
    else if (agent.retired) census.dismissed++;
    else census.statuses.set(agent.status, (census.statuses.get(agent.status) ?? 0) + 1);
  }
  for (const dispatch of snapshot.dispatches) {
    if (dispatch.retired && dispatch.kind === "workflow" && (sessionId ?? dispatch.sessionId) === dispatch.sessionId) {
      census.dismissed++;
    }
  }
  return census;
}
