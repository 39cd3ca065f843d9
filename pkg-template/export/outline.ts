// A snapshot in reading order: what the report and every export walk.
import type { Agent, Dispatch, Session, Snapshot } from "../model/rows.js";
import { isActive } from "../model/status.js";
import { buildTree, type TreeNode } from "../model/tree.js";

interface Place {
  parent: OutlineRow | null;
  /** Zero at the top of its session. */
  level: number;
  /** Whether it is the last under its parent. */
  last: boolean;
}

type Subject = { type: "agent"; of: Agent } | { type: "workflow"; of: Dispatch };

export type OutlineRow = Subject & Place;

export interface Outline {
  session: Session;
  /** Each row comes before those below it. */
  rows: OutlineRow[];
}

const subjectOf = (node: TreeNode): Subject =>
  node.type === "agent" ? { type: "agent", of: node.agent } : { type: "workflow", of: node.dispatch };

function addRows(rows: OutlineRow[], node: TreeNode, parent: OutlineRow | null, last: boolean): void {
  const row = { ...subjectOf(node), parent, level: parent ? parent.level + 1 : 0, last };
  rows.push(row);
  for (const child of node.children) addRows(rows, child, row, child === node.children.at(-1));
}

/** Every session, with its agents under the agent or the workflow that started them. */
export function outlinesOf(snapshot: Snapshot): Outline[] {
  const outlines = new Map<string, Outline>(snapshot.sessions.map((session) => [session.id, { session, rows: [] }]));
  for (const root of buildTree(snapshot)) {
    const outline = outlines.get(subjectOf(root).of.sessionId);
    if (outline) addRows(outline.rows, root, null, true);
  }
  return [...outlines.values()];
}

/** From its start to its end, or to the last that was heard of it. */
export function durationOf({ startedAt, endedAt, lastEventAt }: Agent | Dispatch): number | null {
  const end = endedAt ?? lastEventAt;
  return startedAt === null || end === null ? null : end - startedAt;
}

/** Where to draw the end of something of this row's that is still open. Never the clock, so exports repeat. */
export function openEndOf({ of }: OutlineRow, session: Session, start: number): number {
  return Math.max(start, (isActive(of.status) ? session.lastEventAt : of.lastEventAt) ?? start);
}
