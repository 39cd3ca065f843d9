// A summary to paste into a pull request.
import type { Agent } from "../model/rows.js";
import { formatCost, formatDuration, formatExact, formatTokens, formatUtc } from "../text/figures.js";
import { inertMarkdown } from "../text/inert.js";
import type { ExportContext } from "./content.js";
import { durationOf, type Outline, type OutlineRow } from "./outline.js";
import { labelOf, totalsOf } from "./summary.js";

const HEADER = ["| Agent | Status | Time | Tools | Tokens | Cost |", "| --- | --- | ---: | ---: | ---: | ---: |"];

function tableRow(row: OutlineRow): string {
  const { name, notes } = labelOf(row);
  const { status, toolCount, tokens, cost } = row.of;
  const indent = row.level > 0 ? `${"&emsp;".repeat(row.level - 1)}↳ ` : "";
  const cells = [
    indent + inertMarkdown(name) + (notes.length > 0 ? ` (${inertMarkdown(notes.join(", "))})` : ""),
    status === "failed" || status === "abandoned" ? `**${status}**` : status,
    formatDuration(durationOf(row.of)),
    formatExact(toolCount),
    formatTokens(tokens),
    inertMarkdown(formatCost(cost)),
  ];
  return `| ${cells.join(" | ")} |`;
}

function contentOf({ name, taskPreview, resultPreview, error }: Agent): string[] {
  const lines = Object.entries({ Task: taskPreview, Result: resultPreview, Error: error }).flatMap(([label, text]) =>
    text ? `- ${label}: ${inertMarkdown(text)}` : [],
  );
  return lines.length > 0 ? [`### ${inertMarkdown(name)}`, lines.join("\n")] : [];
}

const bullets = (lines: string[]): string => lines.map((line) => `- ${inertMarkdown(line)}`).join("\n");

function sectionOf(outline: Outline, { includeContent }: ExportContext): string[] {
  const { session, rows } = outline;
  const started = session.startedAt === null ? [] : [`Started ${formatUtc(session.startedAt)}`];
  const subagents = rows.flatMap((row) => (row.type === "agent" && row.of.kind === "subagent" ? row.of : []));
  return [
    `## ${inertMarkdown(session.name)}`,
    [...started.map((line) => `- ${line}`), bullets(totalsOf([outline]))].join("\n"),
    [...HEADER, ...rows.map(tableRow)].join("\n"),
    ...(includeContent ? subagents.flatMap(contentOf) : []),
  ];
}

export function toMarkdown(outlines: Outline[], context: ExportContext): string {
  const overall = outlines.length === 1 ? [] : ["## All sessions", bullets(totalsOf(outlines))];
  const legend = "An agent's figures are its own, and a workflow's are its members'. A + marks a lower bound.";
  return `${[...overall, ...outlines.flatMap((outline) => sectionOf(outline, context)), legend].join("\n\n")}\n`;
}
