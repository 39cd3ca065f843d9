import type { Agent, Dispatch, Status } from "../../model/rows.js";

/** How many agents each choice of the filter would show. */
export interface Census {
  statuses: Map<Status, number>;
  internal: number;
  dismissed: number;
}

export const emptyCensus = (): Census => ({ statuses: new Map(), internal: 0, dismissed: 0 });

/** The census of each session, and under null that of all, kept up to date row by row. */
export class Censuses {
  readonly #bySession = new Map<string | null, Census>();

  of(sessionId: string | null): Census {
    return this.#bySession.get(sessionId) ?? emptyCensus();
  }

  count(row: Agent | Dispatch, by: 1 | -1): void {
    if (row.kind === "solo" || (row.kind === "workflow" && !row.retired)) return;
    for (const sessionId of [row.sessionId, null]) {
      const census = this.of(sessionId);
      const { statuses } = census;
      if (row.kind === "internal") census.internal += by;
      else if (row.retired) census.dismissed += by;
      else statuses.set(row.status, (statuses.get(row.status) ?? 0) + by);
      if (statuses.get(row.status) === 0) statuses.delete(row.status);
      if (statuses.size + census.internal + census.dismissed > 0) this.#bySession.set(sessionId, census);
      else this.#bySession.delete(sessionId);
    }
  }
}
