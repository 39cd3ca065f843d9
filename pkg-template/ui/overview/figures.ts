// What the overview reads of a model, and how it measures it.
import type { Agent, Cost, Tokens, UsageRow } from "../../model/rows.js";
import { UNKNOWN, formatCost, formatCount, formatTokens, totalTokens } from "../../text/figures.js";
import type { SwarmModel } from "../api.js";
import { type Answer, allAnswered, whenAnswered } from "../shared/read.js";

export type Grouping = "day" | "project" | "model" | "type";
export type Figures = Record<Grouping | "all" | "session", UsageRow[]>;

interface Spent {
  tokens: Tokens | null;
  cost: Cost | null;
}

/** What is charted and sorted by. */
export interface Measure {
  name: string;
  of: (spent: Spent) => number;
  format: (spent: Spent) => string;
  formatAmount: (amount: number) => string;
}

export const COST: Measure = {
  name: "Cost",
  of: ({ cost }) => cost?.usd ?? 0,
  format: ({ cost }) => formatCost(cost),
  formatAmount: (usd) => formatCost({ usd, partial: false }),
};

export const TOKENS: Measure = {
  name: "Tokens",
  of: ({ tokens }) => (tokens ? totalTokens(tokens) : 0),
  format: ({ tokens }) => formatTokens(tokens),
  formatAmount: formatCount,
};

export const largestFirst = <Row extends Spent>(rows: readonly Row[], measure: Measure): Row[] =>
  rows.toSorted((a, b) => measure.of(b) - measure.of(a) || TOKENS.of(b) - TOKENS.of(a));

export function failureRate({ agents, failed }: UsageRow): string {
  if (agents === 0) return UNKNOWN;
  const percent = (failed / agents) * 100;
  return percent > 0 && percent < 1 ? "<1%" : `${percent < 100 ? Math.min(99, Math.round(percent)) : 100}%`;
}

/** Days are the local zone's. */
export function usageOf(
  model: SwarmModel,
  from: number | undefined,
  ...groupBy: (Grouping | "session")[]
): Answer<UsageRow[]> {
  return model.usage({ from, groupBy, timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone });
}

export function figuresOf(model: SwarmModel, from: number | undefined): Answer<Figures> {
  const by = (...groupBy: (Grouping | "session")[]) => usageOf(model, from, ...groupBy);
  const answers = allAnswered([by(), by("day"), by("project"), by("model"), by("type"), by("session")]);
  return whenAnswered(answers, ([all, day, project, models, type, session]) => ({
    all,
    day,
    project,
    model: models,
    type,
    session,
  }));
}

/** Of the agents that were at work since `from`, those that spent the most themselves. */
export function dearestAmong(
  agents: readonly Agent[],
  from: number | undefined,
  measure: Measure,
  count: number,
): Agent[] {
  const isInRange = ({ lastEventAt }: Agent): boolean => from === undefined || (lastEventAt ?? -Infinity) >= from;
  return largestFirst(
    agents.filter((agent) => isInRange(agent) && measure.of(agent) > 0),
    measure,
  ).slice(0, count);
}

/** The local midnight at which the last `days` days began, today included. */
export function startOfLast(days: number, now: number): number {
  const today = new Date(now);
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - days + 1).getTime();
}
