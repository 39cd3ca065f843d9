// The report as a table for a terminal. Names come last, so that their length and width disturb no column.
import { durationOf, outlinesOf, type Outline, type OutlineRow } from "../export/outline.js";
import { labelOf, totalsOf } from "../export/summary.js";
import type { Session, Snapshot } from "../model/rows.js";
import { formatCost, formatDuration, formatExact, formatTokens, formatUtc } from "../text/figures.js";
import { inertLine } from "../text/inert.js";
import { tableLines } from "./table.js";

const HEADINGS = ["STATUS", "TIME", "TOOLS", "INPUT", "OUTPUT", "CACHE", "COST", "AGENT"];

function branchOf(row: OutlineRow): string {
  if (!row.parent) return "";
  let branch = row.last ? "└─ " : "├─ ";
  for (let above = row.parent; above.parent; above = above.parent) branch = (above.last ? "   " : "│  ") + branch;
  return branch;
}

function cellsOf(row: OutlineRow): string[] {
  const { status, toolCount, tokens, cost } = row.of;
  const { name, notes } = labelOf(row);
  const error = row.type === "agent" && row.of.error ? `: ${row.of.error}` : "";
  return [
    status,
    formatDuration(durationOf(row.of)),
    formatExact(toolCount),
    formatTokens(tokens, ({ input }) => input),
    formatTokens(tokens, ({ output }) => output),
    formatTokens(tokens, ({ cacheRead, cacheWrite }) => cacheRead + cacheWrite),
    formatCost(cost),
    branchOf(row) + inertLine(`${name}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}${error}`),
  ];
}

function renderSession({ session, rows }: Outline, findings: string[]): string {
  const table = tableLines([HEADINGS, ...rows.map(cellsOf)], (column) => column > 0 && column < HEADINGS.length - 1);
  const { id, name, cwd, startedAt } = session;
  const facts = [id !== name && id, cwd, startedAt !== null && formatUtc(startedAt)].filter(Boolean);
  const heading = [name, facts.join(" · ")].map(inertLine).filter(Boolean);
  return [...heading, ...[...table, ...findings.map(inertLine)].map((line) => `  ${line}`)].join("\n");
}

export function renderReport(snapshot: Snapshot, findingsOf: (session: Session) => string[]): string {
  const outlines = outlinesOf(snapshot);
  return [
    ...outlines.map((outline) => renderSession(outline, findingsOf(outline.session))),
    totalsOf(outlines).map(inertLine).join("\n"),
  ].join("\n\n");
}
