// The cells of the tree.
import { type TemplateResult, html, nothing } from "lit";
import { formatCost, formatCount, formatExact, formatPlural, formatTokens } from "../../text/figures.js";
import { ICONS, icon, twisty } from "../shared/icons.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { FLAGGED, type Summary, type Usage } from "./summary.js";

export const headerCells = html`
  <span role="columnheader" class="agent">Agent</span>
  <span role="columnheader" class="state">Status</span>
  <span role="columnheader" class="time">Time</span>
  <span role="columnheader" class="own tools" title="Its own tool calls">Tools</span>
  <span role="columnheader" class="own tokens" title="Its own tokens, cached ones included">Tokens</span>
  <span role="columnheader" class="own cost" title="Its own cost, estimated">Est. cost</span>
  <span role="columnheader" class="total tools" title="Tool calls with all its subagents">Σ Tools</span>
  <span role="columnheader" class="total tokens" title="Tokens with all its subagents">Σ Tokens</span>
  <span role="columnheader" class="total cost" title="Estimated cost with all its subagents">Σ Cost</span>
`;

function flag(status: (typeof FLAGGED)[number], count: number): TemplateResult | typeof nothing {
  if (count === 0) return nothing;
  const label = `${formatExact(count)} ${status} below`;
  return html`<span class="flag ${status}" role="img" aria-label=${label} title=${label}>
    ${statusIcon(status)}${formatCount(count)}
  </span>`;
}

function nameCell({ name, tag, status, flags, dismissible }: Summary, open: boolean | null): TemplateResult {
  return html`<span role="gridcell" class="agent">
    ${twisty(open)}${status ? statusIcon(status) : nothing}
    <span class="name clip" title=${name}>${name}</span>
    ${tag ? html`<span class="tag">${tag}</span>` : nothing} ${FLAGGED.map((kind) => flag(kind, flags[kind]))}
    ${
      dismissible
        ? html`<button class="dismiss square" tabindex="-1" aria-label="Dismiss ${name}" title="Dismiss (Delete)">
            ${icon(ICONS.close)}
          </button>`
        : nothing
    }
  </span>`;
}

function stateCell({ status, activity }: Summary): TemplateResult {
  const look = status && lookOf(status);
  return html`<span role="gridcell" class="state">
    ${look ? html`<span class=${look.tone === "completed" ? "muted" : look.tone}>${look.label}</span>` : nothing}
    <span class="activity clip" title=${activity}>${activity}</span>
  </span>`;
}

const usageCells = (usage: Usage | null, scope: "own" | "total"): TemplateResult =>
  html`<span role="gridcell" class="${scope} tools">${usage ? formatCount(usage.toolCount) : ""}</span>
    <span role="gridcell" class="${scope} tokens">${usage ? formatTokens(usage.tokens) : ""}</span>
    <span role="gridcell" class="${scope} cost">${usage ? formatCost(usage.cost) : ""}</span>`;

/** In a narrow pane the numbers are one phrase, which leaves out the unknown ones. */
function usagePhrase({ own, total }: Summary): string {
  const usage = own ?? total;
  if (!usage) return "";
  const parts = [formatPlural(usage.toolCount, "tool")];
  if (usage.tokens) parts.push(formatTokens(usage.tokens));
  if (usage.cost) parts.push(formatCost(usage.cost));
  if (own && total?.cost) parts.push(`Σ ${formatCost(total.cost)}`);
  else if (own && total?.tokens) parts.push(`Σ ${formatTokens(total.tokens)}`);
  return parts.join(" · ");
}

export const rowCells = (summary: Summary, open: boolean | null, compact: boolean): TemplateResult =>
  html`${nameCell(summary, open)}${stateCell(summary)}
    <span role="gridcell" class="time">${summary.elapsed}</span>
    ${
      compact
        ? html`<span role="gridcell" class="phrase clip">${usagePhrase(summary)}</span>`
        : [usageCells(summary.own, "own"), usageCells(summary.total, "total")]
    }`;
