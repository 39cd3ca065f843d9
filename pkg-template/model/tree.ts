import { KINDS, check } from "./checks.js";
import type { Agent, Dispatch, Snapshot } from "./rows.js";

/** An agent with what it started, or a workflow with its members. */
export type TreeNode =
  | { type: "agent"; agent: Agent; children: TreeNode[] }
  | { type: "workflow"; dispatch: Dispatch; children: TreeNode[] };

const startOf = (node: TreeNode): number => (node.type === "agent" ? node.agent : node.dispatch).startedAt ?? Infinity;

/** Nests a snapshot's agents and workflows, in order of their start. The roots are those that have no parent. */
export function buildTree(snapshot: Pick<Snapshot, "agents" | "dispatches">): TreeNode[] {
  check(snapshot, KINDS.object, "The snapshot");
  const { agents, dispatches } = snapshot;
  check(agents, KINDS.list, "The snapshot's agents");
  check(dispatches, KINDS.list, "The snapshot's dispatches");
  const agentNodes = new Map<string | null, TreeNode>();
  const workflowNodes = new Map<string | null, TreeNode>();
  for (const agent of agents) agentNodes.set(agent.id, { type: "agent", agent, children: [] });
  for (const dispatch of dispatches) {
    if (dispatch.kind === "workflow") workflowNodes.set(dispatch.id, { type: "workflow", dispatch, children: [] });
  }
  const roots: TreeNode[] = [];
  const nodes = [...agentNodes.values(), ...workflowNodes.values()];
  for (const node of nodes.toSorted((a, b) => (startOf(a) === startOf(b) ? 0 : startOf(a) - startOf(b)))) {
    const parent =
      node.type === "agent"
        ? (workflowNodes.get(node.agent.dispatchId) ?? agentNodes.get(node.agent.parentId))
        : agentNodes.get(node.dispatch.parentId);
    (parent?.children ?? roots).push(node);
  }
  return roots;
}
