// The nesting of sessions, agents, workflows and phases. Nodes hold ids only, so they outlast most snapshots.
import type { Agent, Dispatch, Session } from "../../model/rows.js";
import { memoFor } from "./memo.js";
import type { Roster } from "./roster.js";

export interface ForestNode {
  /** For an agent or a workflow, its `id`. A session with a main agent is that agent's node. */
  readonly key: string;
  readonly kind: "session" | "agent" | "workflow" | "phase";
  /** The id of its session, agent or workflow. For a phase, its name. */
  readonly ref: string;
  parent: ForestNode | null;
  readonly children: ForestNode[];
  retired: boolean;
  internal: boolean;
}

function attach(child: ForestNode, parent: ForestNode | undefined): void {
  if (!parent || child.parent || child === parent) return;
  child.parent = parent;
  parent.children.push(child);
}

export class Forest {
  /** By session id, the newest first. */
  readonly roots = new Map<string, ForestNode>();
  readonly nodes = new Map<string, ForestNode>();
  anyDismissed = false;

  readonly #roster: Roster;
  readonly #workflows = new Map<string, Dispatch>();
  #arrivalsTaken: number;

  constructor(roster: Roster) {
    const { sessions, agents, dispatches } = roster.snapshot;
    this.#roster = roster;
    this.#arrivalsTaken = roster.arrivals.length;
    for (const { id, mainId } of newestFirst(sessions)) {
      this.roots.set(id, mainId === null ? this.#node("session", `\0session ${id}`, id) : this.#node("agent", mainId));
    }
    for (const dispatch of dispatches) {
      if (dispatch.kind !== "workflow") continue;
      this.#workflows.set(dispatch.id, dispatch);
      const run = this.#nodeOf("workflow", dispatch);
      for (const { name } of dispatch.phases) this.#phase(run, name);
    }
    for (const agent of agents) this.#add(agent);
    for (const workflow of this.#workflows.values())
      attach(this.#node("workflow", workflow.id), this.#parentOf(workflow));
  }

  /** Adds the agents that started since. */
  catchUp(): this {
    const { arrivals, agents } = this.#roster;
    for (const id of arrivals.slice(this.#arrivalsTaken)) this.#add(agents.get(id)!);
    this.#arrivalsTaken = arrivals.length;
    return this;
  }

  #add(agent: Agent): void {
    const node = this.#nodeOf("agent", agent);
    const workflow = agent.dispatchId === null ? undefined : this.#workflows.get(agent.dispatchId);
    if (!workflow) return attach(node, this.#parentOf(agent));
    // A workflow takes the place of its first member among its siblings.
    const run = this.#node("workflow", workflow.id);
    attach(run, this.#parentOf(workflow));
    attach(node, agent.phase === null ? run : this.#phase(run, agent.phase));
  }

  #node(kind: ForestNode["kind"], key: string, ref = key): ForestNode {
    let node = this.nodes.get(key);
    if (!node)
      this.nodes.set(key, (node = { key, kind, ref, parent: null, children: [], retired: false, internal: false }));
    return node;
  }

  #nodeOf(kind: "agent" | "workflow", subject: Agent | Dispatch): ForestNode {
    const node = this.#node(kind, subject.id);
    node.retired = subject.retired;
    node.internal = subject.kind === "internal";
    this.anyDismissed ||= subject.retired;
    return node;
  }

  #phase(workflow: ForestNode, name: string): ForestNode {
    const phase = this.#node("phase", `\0phase ${workflow.key} ${name}`, name);
    attach(phase, workflow);
    return phase;
  }

  #parentOf({ parentId, sessionId }: Agent | Dispatch): ForestNode | undefined {
    return parentId !== null && this.#roster.agents.has(parentId)
      ? this.#node("agent", parentId)
      : this.roots.get(sessionId);
  }
}

/** Undated sessions stay last. */
export function newestFirst(sessions: readonly Session[]): Session[] {
  const dated = sessions.filter(({ startedAt }) => startedAt !== null);
  return [...dated.toReversed(), ...sessions.slice(dated.length)];
}

const keptForest = memoFor<Roster, Forest>();

export const forestOf = (roster: Roster): Forest =>
  keptForest(roster)
    .get([roster.arrangement], () => new Forest(roster))
    .catchUp();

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
