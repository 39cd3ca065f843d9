// The words and totals that the report and the Markdown export share.
import type { Cost, Session, Tokens } from "../model/rows.js";
import { formatCost, formatExact, formatPlural } from "../text/figures.js";
import type { Outline, OutlineRow } from "./outline.js";

/** A row's name, and what else sets it apart. Neither is escaped. */
export function labelOf(row: OutlineRow): { name: string; notes: string[] } {
  if (row.type === "workflow") {
    const { name, memberCount, membersDone, membersFailed } = row.of;
    const failed = membersFailed > 0 ? [`${membersFailed} failed`] : [];
    return { name, notes: ["workflow", `${membersDone} of ${memberCount} done`, ...failed] };
  }
  const { kind, name, type, phase, background, attempts, runs } = row.of;
  if (kind === "main") return { name: "main", notes: [] };
  const notes = [
    kind === "internal" && "internal",
    row.parent?.type === "workflow" ? phase : type !== name && type,
    background && row.parent?.type !== "workflow" && "background",
    attempts > 1 && `${attempts} attempts`,
    runs > 1 && `${runs} runs`,
  ];
  return { name, notes: notes.filter((note) => typeof note === "string") };
}

function sumTokens(sessions: Session[]): Tokens | null {
  const known = sessions.flatMap(({ tokens }) => tokens ?? []);
  if (known.length === 0) return null;
  const sum = (key: Exclude<keyof Tokens, "exact">): number => known.reduce((total, tokens) => total + tokens[key], 0);
  return {
    input: sum("input"),
    output: sum("output"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite"),
    exact: sessions.every(({ tokens, toolCount }) => tokens?.exact ?? toolCount === 0),
  };
}

export function sumCost(sessions: Session[]): Cost | null {
  const known = sessions.flatMap(({ cost }) => cost ?? []);
  if (known.length === 0) return null;
  const basis = (["share", "stated"] as const).find((each) => known.some((cost) => cost.basis === each));
  return {
    ...(basis && { basis }),
    usd: known.reduce((total, { usd }) => total + usd, 0),
    partial: sessions.some(({ cost, tokens, toolCount }) => cost?.partial ?? (tokens !== null || toolCount > 0)),
  };
}

function workLine(outlines: Outline[]): string {
  const byStatus = new Map<string, number>();
  let subagents = 0;
  for (const row of outlines.flatMap(({ rows }) => rows)) {
    if (row.type !== "agent" || row.of.kind !== "subagent") continue;
    subagents++;
    byStatus.set(row.of.status, (byStatus.get(row.of.status) ?? 0) + 1);
  }
  const statuses = [...byStatus].toSorted((a, b) => b[1] - a[1]).map(([status, n]) => `${formatExact(n)} ${status}`);
  const calls = outlines.reduce((total, { session }) => total + session.toolCount, 0);
  return [
    formatPlural(outlines.length, "session"),
    formatPlural(subagents, "subagent") + (subagents > 0 ? ` (${statuses.join(", ")})` : ""),
    formatPlural(calls, "tool call"),
  ].join(", ");
}

function tokensLine(tokens: Tokens | null): string {
  if (!tokens) return "Tokens: not recorded";
  const counts = [
    `${formatExact(tokens.input)} input`,
    `${formatExact(tokens.output)} output`,
    `${formatExact(tokens.cacheRead)} cache read`,
    `${formatExact(tokens.cacheWrite)} cache write`,
  ];
  return `Tokens: ${tokens.exact ? "" : "at least "}${counts.join(", ")}`;
}

function costLine(outlines: Outline[]): string {
  const unpriced = new Set<string>();
  for (const row of outlines.flatMap(({ rows }) => rows)) {
    if (row.type !== "agent") continue;
    for (const { model, cost } of row.of.tokensByModel) if (!cost) unpriced.add(model ?? "an unnamed model");
  }
  const cost = sumCost(outlines.map(({ session }) => session));
  const why = unpriced.size > 0 ? ` (no price for ${[...unpriced].toSorted().join(", ")})` : "";
  const source = cost?.basis ? ", using what the client states" : "";
  return `Estimated cost: ${cost ? formatCost(cost) : "unknown"}${source}${why}`;
}

/** The work, the tokens and the cost of these sessions together, a line each. They are not escaped. */
export const totalsOf = (outlines: Outline[]): string[] => [
  workLine(outlines),
  tokensLine(sumTokens(outlines.map(({ session }) => session))),
  costLine(outlines),
];
