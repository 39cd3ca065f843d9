// The parts of the detail pane that are plain functions of a row.
import { type TemplateResult, html, nothing } from "lit";
import type { Agent, Dispatch, Validation } from "../../model/rows.js";
import { formatCost, formatCount, formatExact, formatPlural, formatTokens } from "../../text/figures.js";
import { isAgent } from "../shared/roster.js";
import { statusIcon } from "../shared/status.js";
import { formatElapsed } from "../shared/times.js";

export const section = (title: string, content: unknown): TemplateResult =>
  html`<div class="section" part="section">
    <h3 class="caption">${title}</h3>
    ${content}
  </div>`;

export function figures(subject: Agent | Dispatch, now: () => number): TemplateResult {
  const agent = isAgent(subject) ? subject : null;
  const total = agent?.rollup.descendants ? agent.rollup : null;
  const figure = (label: string, value: string, more?: string | null) =>
    html`<div>
      <dt class="caption">${label}</dt>
      <dd class="value">${value}</dd>
      ${more ? html`<dd class="aside">${more}</dd>` : nothing}
    </div>`;
  return html`<dl class="figures" part="figures">
    ${figure("Time", formatElapsed(subject, now), total && formatPlural(total.descendants, "subagent"))}
    ${figure("Tools", formatExact(subject.toolCount), total && `Σ ${formatExact(total.toolCount)}`)}
    ${figure("Tokens", formatTokens(subject.tokens), total?.tokens && `Σ ${formatTokens(total.tokens)}`)}
    ${figure("Est. cost", formatCost(subject.cost), total?.cost && `Σ ${formatCost(total.cost)}`)}
  </dl>`;
}

export const validationText = ({ passed, message }: Validation): TemplateResult =>
  html`<div class="verdict">
    ${statusIcon(passed ? "completed" : "failed")}
    <span class="text">${passed ? "Passed" : "Rejected"}${message ? `: ${message}` : ""}</span>
  </div>`;

const table = (headings: readonly string[], rows: readonly (readonly unknown[])[]): TemplateResult =>
  html`<table class="numbers">
    <tr>
      ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
    </tr>
    ${rows.map(
      ([name, ...cells]) =>
        html`<tr>
          <th scope="row">${name}</th>
          ${cells.map((cell) => html`<td>${cell}</td>`)}
        </tr>`,
    )}
  </table>`;

export function tokensByModel({ tokensByModel: models, tokens }: Agent): TemplateResult {
  if (!tokens) return html`<p class="note">No source tells this agent's tokens.</p>`;
  const count = (value: number) => html`<span title=${formatExact(value)}>${formatCount(value)}</span>`;
  const rows = models.map(({ model, tokens: used, cost }) => [
    model ?? "Unnamed model",
    ...[used.input, used.output, used.cacheRead, used.cacheWrite].map(count),
    formatCost(cost),
  ]);
  return html`${table(["Model", "In", "Out", "Cache read", "Cache write", "Cost"], rows)}
  ${tokens.exact ? nothing : html`<p class="note">Some counts are provisional or missing, so these are lower bounds.</p>`}
  ${models.every(({ cost }) => cost) ? nothing : html`<p class="note">No cost is estimated for a model whose price is not known.</p>`}`;
}

export const phasesTable = ({ phases }: Dispatch): TemplateResult =>
  table(
    ["Phase", "Members", "Done", "Failed"],
    phases.map((phase) => [
      phase.name,
      ...[phase.memberCount, phase.membersDone, phase.membersFailed].map(formatExact),
    ]),
  );
