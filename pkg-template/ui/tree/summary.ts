// What a row of the tree says about its agent, workflow, phase or session.
import type { Cost, Status, Tokens } from "../../model/rows.js";
import { isActive, isEnded } from "../../model/status.js";
import { formatExact } from "../../text/figures.js";
import { type ForestNode, subjectOf } from "../shared/forest.js";
import { type Roster, isAgent } from "../shared/roster.js";
import { formatElapsed } from "../shared/times.js";

export const FLAGGED = ["waiting", "stalled", "failed"] as const;
type Flags = Record<(typeof FLAGGED)[number], number>;

export interface Usage {
  toolCount: number;
  tokens: Tokens | null;
  cost: Cost | null;
}

export interface Summary {
  name: string;
  tag: string | null;
  /** A phase has none. */
  status: Status | null;
  /** The open tool call, or a workflow's progress. */
  activity: string;
  elapsed: string;
  own: Usage | null;
  /** With everything below it. Null when nothing is. */
  total: Usage | null;
  /** How many agents below it need attention. */
  flags: Flags;
  dismissible: boolean;
}

/** The model rolls counts up for agents. Other rows add up their members'. */
function flagsBelow(node: ForestNode, roster: Roster, flags: Flags = { waiting: 0, stalled: 0, failed: 0 }): Flags {
  for (const child of node.children) {
    const agent = child.kind === "agent" ? roster.agents.get(child.ref) : undefined;
    if (!agent) flagsBelow(child, roster, flags);
    else if (agent.kind !== "internal") {
      for (const status of FLAGGED) flags[status] += agent.rollup[status] + Number(agent.status === status);
    }
  }
  return flags;
}

const progress = ({ membersDone, memberCount }: { membersDone: number; memberCount: number }): string =>
  `${formatExact(membersDone)}/${formatExact(memberCount)}`;

export function summarise(node: ForestNode, roster: Roster, now: () => number): Summary {
  const subject = subjectOf(node, roster);
  if (!subject) {
    const phase = roster.dispatches.get(node.parent!.ref)?.phases.find(({ name }) => name === node.ref);
    return {
      name: node.ref,
      tag: "phase",
      status: null,
      activity: phase?.memberCount ? `${progress(phase)} done` : "Not started",
      elapsed: "",
      own: null,
      total: null,
      flags: flagsBelow(node, roster),
      dismissible: false,
    };
  }

  const common = {
    status: subject.status,
    elapsed: formatElapsed(subject, now),
    dismissible: node.parent !== null && "retired" in subject && !subject.retired && isEnded(subject.status),
  };
  if (!isAgent(subject)) {
    const workflow = "phases" in subject;
    return {
      ...common,
      name: subject.name,
      tag: workflow ? "workflow" : null,
      activity: workflow ? progress(subject) : "",
      own: null,
      total: subject,
      flags: flagsBelow(node, roster),
    };
  }

  const { kind, retired, attempts, background } = subject;
  const tags = [
    retired && "dismissed",
    kind === "internal" && "internal",
    attempts > 1 && `attempt ${attempts}`,
    background && node.parent?.kind === "agent" && "background",
  ];
  return {
    ...common,
    name: (kind === "main" && roster.sessions.get(subject.sessionId)?.name) || subject.name,
    tag: tags.find((tag) => tag !== false) ?? null,
    activity: isActive(subject.status) ? (subject.currentTool ?? "") : "",
    own: subject,
    total: node.children.length > 0 ? subject.rollup : null,
    flags: subject.rollup,
  };
}
