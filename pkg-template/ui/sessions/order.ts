import type { Session } from "../../model/rows.js";
import { isActive } from "../../model/status.js";

const NEEDS_A_PERSON = 0;
const AT_WORK = 1;
const AT_REST = 2;

const rankOf = ({ status }: Session): number =>
  status === "waiting" ? NEEDS_A_PERSON : isActive(status) ? AT_WORK : AT_REST;

/** Sessions at work go by their start, or they would change places under the pointer with every event. */
const timeOf = (session: Session): number =>
  (isActive(session.status) ? session.startedAt : session.lastEventAt) ?? Number.MIN_SAFE_INTEGER;

/** Those that need a person, then those at work, then the rest by their latest activity. */
export const mostUrgentFirst = (sessions: readonly Session[]): Session[] =>
  sessions.toSorted((a, b) => rankOf(a) - rankOf(b) || timeOf(b) - timeOf(a));
