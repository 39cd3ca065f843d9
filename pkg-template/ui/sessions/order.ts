import type { Session } from "../../model/rows.js";
import { isActive } from "../../model/status.js";

/** Of those that need a person, one that is held up goes before one that has only had a failure. */
const rankOf = ({ attentionCount, status }: Session): number =>
  (attentionCount > 0 ? 0 : 2) + (isActive(status) ? 0 : 1);

/** Sessions at work go by their start, or they would change places under the pointer with every event. */
const timeOf = (session: Session): number =>
  (isActive(session.status) ? session.startedAt : session.lastEventAt) ?? Number.MIN_SAFE_INTEGER;

/** Those that need a person, then those at work, then the rest by their latest activity. */
export const mostUrgentFirst = (sessions: readonly Session[]): Session[] =>
  sessions.toSorted((a, b) => rankOf(a) - rankOf(b) || timeOf(b) - timeOf(a));
