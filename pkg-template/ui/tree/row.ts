// The cells of the tree.
import { type TemplateResult, html, nothing } from "lit";
import type { Agent, Dispatch } from "../../model/rows.js";
import { formatCost, formatCount, formatExact, formatPlural, formatTokens } from "../../text/figures.js";
import type { SwarmAction, SwarmColumn } from "../api.js";
import { contextFigure, contextText } from "../shared/context.js";
import { actionButtons, attempt } from "../shared/host.js";
import { ICONS, icon, twisty } from "../shared/icons.js";
import { isAgent } from "../shared/roster.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { HOST_COLUMN_PX } from "./columns.js";
import { FLAGGED, type Summary, type Usage } from "./summary.js";

/** What a row has beside its summary. */
export interface RowExtras {
  open: boolean | null;
  compact: boolean;
  /** Whether the keyboard is on it, so that Tab reaches its buttons. */
  current: boolean;
  /** Undefined for a phase, or a session with no main agent. */
  subject: Agent | Dispatch | undefined;
  columns: readonly SwarmColumn[];
  actions: readonly SwarmAction[];
  /** What the model can do. */
  can: { dismiss: boolean; restore: boolean };
}

function flag(status: (typeof FLAGGED)[number], count: number): TemplateResult | typeof nothing {
  if (count === 0) return nothing;
  const label = `${formatExact(count)} ${status} below`;
  return html`<span class="flag ${status}" role="img" aria-label=${label} title=${label}>
    ${statusIcon(status)}${formatCount(count)}
  </span>`;
}

function buttons({ name, dismissible, dismissed }: Summary, { current, subject, actions, can }: RowExtras): unknown {
  const own = (verb: string, title: string, path: string) =>
    html`<button
      class="${verb.toLowerCase()} square"
      tabindex=${current ? 0 : -1}
      aria-label="${verb} ${name}"
      title=${title}
    >
      ${icon(path)}
    </button>`;
  const all = subject ? actionButtons(actions, subject, current) : [];
  if (dismissible && can.dismiss) all.push(own("Dismiss", "Dismiss (Delete)", ICONS.close));
  if (dismissed && can.restore) all.push(own("Restore", "Restore", ICONS.restore));
  return all.length > 0 ? html`<span class="buttons">${all}</span>` : nothing;
}

function nameCell(summary: Summary, extras: RowExtras): TemplateResult {
  const { name, tag, status, flags, dismissed } = summary;
  return html`<span role="gridcell" class="agent" part="cell column-name">
    ${twisty(extras.open)}${status ? statusIcon(status) : nothing}
    <span class="name clip" part="name" title=${name}>${name}</span>
    ${dismissed ? html`<span class="tag dismissed">dismissed</span>` : nothing}
    ${tag ? html`<span class="tag">${tag}</span>` : nothing} ${FLAGGED.map((kind) => flag(kind, flags[kind]))}
    ${buttons(summary, extras)}
  </span>`;
}

function contextCell({ subject }: RowExtras): TemplateResult {
  const context = subject && isAgent(subject) ? subject.context : null;
  return html`<span
    role="gridcell"
    class="own context"
    part="cell column-context"
    title=${context ? contextText(context) : nothing}
    >${context ? contextFigure(context) : ""}</span
  >`;
}

const hostContent = (column: SwarmColumn, subject: Agent | Dispatch | undefined): unknown =>
  subject && attempt(column, () => (column.render ?? column.value)(subject));

const hostCell = (column: SwarmColumn, { subject }: RowExtras): TemplateResult =>
  html`<span
    role="gridcell"
    class="hosts clip"
    part="cell column-${column.id}"
    .style=${`width:${column.width ?? HOST_COLUMN_PX}px`}
    >${hostContent(column, subject)}</span
  >`;

function stateCell({ status, activity }: Summary): TemplateResult {
  const look = status && lookOf(status);
  return html`<span role="gridcell" class="state" part="cell column-status">
    ${look ? html`<span class=${look.tone === "completed" ? "muted" : look.tone}>${look.label}</span>` : nothing}
    <span class="activity clip" title=${activity}>${activity}</span>
  </span>`;
}

const usageCells = (
  usage: Usage | null,
  scope: "own" | "total",
  id = scope === "own" ? "column" : "column-total",
): TemplateResult =>
  html`<span role="gridcell" class="${scope} tools" part="cell ${id}-tools"
      >${usage ? formatCount(usage.toolCount) : ""}</span
    >
    <span role="gridcell" class="${scope} tokens" part="cell ${id}-tokens"
      >${usage ? formatTokens(usage.tokens) : ""}</span
    >
    <span role="gridcell" class="${scope} cost" part="cell ${id}-cost">${usage ? formatCost(usage.cost) : ""}</span>`;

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

/** In a narrow pane the host's cells are a line of their own, each after its column's name. */
function hostPhrase({ columns, subject }: RowExtras): unknown {
  const item = (column: SwarmColumn) => {
    const content = hostContent(column, subject) ?? "";
    return content === ""
      ? nothing
      : html`<span part="cell column-${column.id}"><span class="muted">${column.label}</span> ${content}</span>`;
  };
  return columns.length > 0
    ? html`<span role="gridcell" class="host-phrase clip">${columns.map(item)}</span>`
    : nothing;
}

export const rowCells = (summary: Summary, extras: RowExtras): TemplateResult =>
  html`${nameCell(summary, extras)}${stateCell(summary)}
    <span role="gridcell" class="time" part="cell column-time">${summary.elapsed}</span>
    ${
      extras.compact
        ? html`<span role="gridcell" class="phrase clip" part="cell">${usagePhrase(summary)}</span
            >${hostPhrase(extras)}`
        : [
            contextCell(extras),
            usageCells(summary.own, "own"),
            usageCells(summary.total, "total"),
            extras.columns.map((column) => hostCell(column, extras)),
          ]
    }`;
