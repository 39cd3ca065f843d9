// A snapshot in reading order: what the report and every export walk.
import type { Agent, Dispatch, Session, Snapshot, Status } from "../model/rows.js";

interface Place {
  parent: OutlineRow | null;
  /** Zero at the top of its session. */
  level: number;
  /** Whether it is the last among its siblings. */
  last: boolean;
}

type Subject = { type: "agent"; of: Agent } | { type: "workflow"; of: Dispatch };

export type OutlineRow = Subject & Place;

export interface Outline {
  session: Session;
  /** Each row comes before those below it. */
  rows: OutlineRow[];
}

const keyOf = (type: Subject["type"], id: string | null): string => `${type} ${id}`;

const byStart = (a: Subject, b: Subject): number =>
  (a.of.startedAt ?? Number.MAX_VALUE) - (b.of.startedAt ?? Number.MAX_VALUE);

/** Every session, with its agents under the agent or the workflow that started them. */
export function outlinesOf({ sessions, agents, dispatches }: Snapshot): Outline[] {
  const subjects: Subject[] = [
    ...dispatches.filter(({ kind }) => kind === "workflow").map((of) => ({ type: "workflow" as const, of })),
    ...agents.map((of) => ({ type: "agent" as const, of })),
  ].toSorted(byStart);
  const below = new Map(subjects.map(({ type, of }) => [keyOf(type, of.id), [] as Subject[]]));
  const tops = new Map(sessions.map(({ id }) => [id, [] as Subject[]]));
  for (const subject of subjects) {
    const workflow = subject.type === "agent" ? below.get(keyOf("workflow", subject.of.dispatchId)) : undefined;
    (workflow ?? below.get(keyOf("agent", subject.of.parentId)) ?? tops.get(subject.of.sessionId))?.push(subject);
  }

  return sessions.map((session) => {
    const rows: OutlineRow[] = [];
    const visit = (siblings: Subject[], parent: OutlineRow | null): void => {
      for (const subject of siblings) {
        const row = { ...subject, parent, level: parent ? parent.level + 1 : 0, last: subject === siblings.at(-1) };
        rows.push(row);
        visit(below.get(keyOf(subject.type, subject.of.id)) ?? [], row);
      }
    };
    visit(tops.get(session.id) ?? [], null);
    return { session, rows };
  });
}

export const isAtWork = (status: Status): boolean =>
  status === "running" || status === "waiting" || status === "stalled";

/** From its start to its end, or to the last that was heard of it. */
export function durationOf({ startedAt, endedAt, lastEventAt }: Agent | Dispatch): number | null {
  const end = endedAt ?? lastEventAt;
  return startedAt === null || end === null ? null : end - startedAt;
}

/** Where to draw the end of something of this row's that is still open. Never the clock, so exports repeat. */
export function openEndOf({ of }: OutlineRow, session: Session, start: number): number {
  return Math.max(start, (isAtWork(of.status) ? session.lastEventAt : of.lastEventAt) ?? start);
}
