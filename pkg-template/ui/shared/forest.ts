// The nesting of sessions, agents, workflows and phases. Nodes hold ids only, so they outlast most snapshots.
import type { Agent, Dispatch, Session } from "../../model/rows.js";
import { Memo } from "./memo.js";
import type { Roster } from "./roster.js";

export interface ForestNode {
  /** For an agent or a workflow, its `id`. A session with a main agent is that agent's node. */
  readonly key: string;
  readonly kind: "session" | "agent" | "workflow" | "phase";
  /** The id of its session, agent or workflow. For a phase, its name. */
  readonly ref: string;
  parent: ForestNode | null;
  readonly children: ForestNode[];
}

export interface Forest {
  /** By session id, the newest first. */
  readonly roots: ReadonlyMap<string, ForestNode>;
  readonly nodes: ReadonlyMap<string, ForestNode>;
  readonly anyDismissed: boolean;
}

function attach(child: ForestNode, parent: ForestNode | undefined): void {
  if (!parent || child.parent || child === parent) return;
  child.parent = parent;
  parent.children.push(child);
}

function grow(roster: Roster): Forest {
  const { sessions, agents, dispatches } = roster.snapshot;
  const nodes = new Map<string, ForestNode>();
  const nodeFor = (kind: ForestNode["kind"], key: string, ref = key): ForestNode => {
    let node = nodes.get(key);
    if (!node) nodes.set(key, (node = { key, kind, ref, parent: null, children: [] }));
    return node;
  };

  const roots = new Map<string, ForestNode>();
  for (const { id, mainId } of newestFirst(sessions)) {
    roots.set(id, mainId === null ? nodeFor("session", `\0session ${id}`, id) : nodeFor("agent", mainId));
  }
  const parentOf = ({ parentId, sessionId }: Agent | Dispatch): ForestNode | undefined =>
    parentId !== null && roster.agents.has(parentId) ? nodeFor("agent", parentId) : roots.get(sessionId);
  const phaseOf = (workflow: ForestNode, name: string): ForestNode => {
    const phase = nodeFor("phase", `\0phase ${workflow.key} ${name}`, name);
    attach(phase, workflow);
    return phase;
  };

  const workflows = new Map(dispatches.filter(({ kind }) => kind === "workflow").map((row) => [row.id, row]));
  for (const { id, phases } of workflows.values()) {
    const node = nodeFor("workflow", id);
    for (const { name } of phases) phaseOf(node, name);
  }

  let anyDismissed = false;
  for (const agent of agents) {
    anyDismissed ||= agent.retired;
    const node = nodeFor("agent", agent.id);
    const workflow = agent.dispatchId === null ? undefined : workflows.get(agent.dispatchId);
    if (!workflow) {
      attach(node, parentOf(agent));
      continue;
    }
    // A workflow takes the place of its first member among its siblings.
    const run = nodeFor("workflow", workflow.id);
    attach(run, parentOf(workflow));
    attach(node, agent.phase === null ? run : phaseOf(run, agent.phase));
  }
  for (const workflow of workflows.values()) {
    anyDismissed ||= workflow.retired;
    attach(nodeFor("workflow", workflow.id), parentOf(workflow));
  }
  return { roots, nodes, anyDismissed };
}

/** Undated sessions stay last. */
export function newestFirst(sessions: readonly Session[]): Session[] {
  const dated = sessions.filter(({ startedAt }) => startedAt !== null);
  return [...dated.toReversed(), ...sessions.slice(dated.length)];
}

const forests = new WeakMap<Roster, Memo<Forest>>();

export function forestOf(roster: Roster): Forest {
  let memo = forests.get(roster);
  if (!memo) forests.set(roster, (memo = new Memo()));
  return memo.get([roster.shapeVersion], () => grow(roster));
}

export function* ancestorsOf(node: ForestNode | undefined): Generator<ForestNode> {
  for (let above = node?.parent; above; above = above.parent) yield above;
}

/** The row that a node stands for. A phase has none. */
export function subjectOf(node: ForestNode, roster: Roster): Agent | Dispatch | Session | undefined {
  if (node.kind === "agent") return roster.agents.get(node.ref);
  if (node.kind === "workflow") return roster.dispatches.get(node.ref);
  return node.kind === "session" ? roster.sessions.get(node.ref) : undefined;
}

export const isSelectable = (node: ForestNode): boolean => node.kind === "agent" || node.kind === "workflow";
