// What a row of the tree says about its agent, workflow, phase or session.
import type { Agent, Cost, Dispatch, Session, Status, Tokens } from "../../model/rows.js";
import { isActive, isEnded } from "../../model/status.js";
import { formatExact } from "../../text/figures.js";
import { type ForestNode, subjectOf } from "../shared/forest.js";
import { type Roster, isAgent } from "../shared/roster.js";
import { type Timed, formatElapsed } from "../shared/times.js";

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
  dismissed: boolean;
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

/** A main agent's row stands for its session. */
export const nameOf = (subject: Agent | Dispatch | Session, roster: Roster): string =>
  (isAgent(subject) && subject.kind === "main" && roster.sessions.get(subject.sessionId)?.name) || subject.name;

/** A phase's members together, with all below them, from the first start to the last end. */
export function phaseTotals(phase: ForestNode, roster: Roster): Usage & Timed {
  const sum: Usage & Timed = {
    toolCount: 0,
    tokens: null,
    cost: null,
    status: "completed",
    startedAt: null,
    endedAt: null,
    lastEventAt: null,
  };
  let [exact, partial] = [true, false];
  for (const { ref } of phase.children) {
    const member = roster.agents.get(ref);
    if (!member) continue;
    const {
      status,
      startedAt,
      endedAt,
      lastEventAt,
      rollup: { toolCount, tokens, cost },
    } = member;
    sum.toolCount += toolCount;
    if (tokens) {
      sum.tokens ??= { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, exact };
      for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) sum.tokens[kind] += tokens[kind];
    }
    // A sum with an estimated share in it is such a share too.
    const basis = sum.cost?.basis ?? (cost?.basis === "share" ? cost.basis : undefined);
    if (cost) sum.cost = { usd: (sum.cost?.usd ?? 0) + cost.usd, partial, basis };
    exact &&= tokens?.exact ?? false;
    partial ||= cost?.partial ?? true;
    if (isActive(status)) sum.status = "running";
    if (startedAt === null) continue;
    sum.startedAt = Math.min(sum.startedAt ?? Infinity, startedAt);
    sum.endedAt = Math.max(sum.endedAt ?? -Infinity, endedAt ?? lastEventAt ?? startedAt);
  }
  return { ...sum, tokens: sum.tokens && { ...sum.tokens, exact }, cost: sum.cost && { ...sum.cost, partial } };
}

/** What it asks of a person, or else its open call. */
function activityOf({ status, attention, currentTool }: Agent): string {
  if (attention?.kind === "permission") return `for permission${attention.tool ? `: ${attention.tool}` : ""}`;
  if (attention?.kind === "question") return "for an answer";
  if (attention?.kind === "plan") return "for approval of a plan";
  return isActive(status) ? (currentTool ?? "") : "";
}

export function summarise(node: ForestNode, roster: Roster, now: () => number): Summary {
  const subject = subjectOf(node, roster);
  if (!subject) {
    const phase = roster.dispatches.get(node.parent!.ref)?.phases.find(({ name }) => name === node.ref);
    const totals = node.children.length > 0 ? phaseTotals(node, roster) : null;
    return {
      name: node.ref,
      tag: "phase",
      status: null,
      activity: phase?.memberCount ? `${progress(phase)} done` : "Not started",
      elapsed: totals ? formatElapsed(totals, now) : "",
      own: null,
      total: totals,
      flags: flagsBelow(node, roster),
      dismissible: false,
      dismissed: false,
    };
  }

  const common = {
    status: subject.status,
    elapsed: formatElapsed(subject, now),
    dismissed: node.retired,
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

  const { kind, attempts, background } = subject;
  const tags = [
    kind === "internal" && "internal",
    attempts > 1 && `attempt ${attempts}`,
    background && node.parent?.kind === "agent" && "background",
  ];
  return {
    ...common,
    name: nameOf(subject, roster),
    tag: tags.find((tag) => tag !== false) ?? null,
    activity: activityOf(subject),
    own: subject,
    total: node.children.length > 0 ? subject.rollup : null,
    flags: subject.rollup,
  };
}
