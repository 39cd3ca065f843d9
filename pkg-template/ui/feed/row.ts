// What each kind of row in the feed holds.
import { type TemplateResult, html, nothing } from "lit";
import type { Agent, Entry, EntryKind, SubagentSegment, ToolChain, ToolPair } from "../../model/rows.js";
import { formatDuration, formatPlural } from "../../text/figures.js";
import { callLine } from "../shared/call-line.js";
import { twisty } from "../shared/icons.js";
import type { Roster } from "../shared/roster.js";
import { lookOf, statusIcon, toolMark } from "../shared/status.js";
import type { Texts } from "../shared/texts.js";
import { formatClock } from "../shared/times.js";
import type { FeedRow } from "./rows.js";

const ENTRY_LABELS: Partial<Record<EntryKind, string>> = { prompt: "Prompt", notice: "Notice", error: "Error" };
const CAUSE_TAGS = { spawn: null, retry: "retry", continuation: "continued" };

function subagentHead(segment: SubagentSegment, agent: Agent | undefined, open: boolean): TemplateResult {
  const { startTime, endTime, toolCount, cause, attribution } = segment;
  // The agent's row is newer than a segment that is still open.
  const status = segment.stopEvent ? segment.status : (agent?.status ?? segment.status);
  const look = lookOf(status);
  const facts = [
    formatPlural(toolCount, "tool"),
    ...(startTime !== null && endTime !== null ? [formatDuration(endTime - startTime)] : []),
  ];
  const outcome = status === agent?.status ? (agent.error ?? agent.resultPreview) : null;
  const gist = outcome ?? agent?.taskPreview;
  return html`<div class="line">
      ${twisty(open)}${statusIcon(status)}
      <span class="name clip">${agent?.name ?? segment.name}</span>
      ${CAUSE_TAGS[cause] ? html`<span class="tag">${CAUSE_TAGS[cause]}</span>` : nothing}
      ${
        attribution === "window"
          ? html`<span class="tag" title="These records name no agent, so they are matched by time alone."
              >by time</span
            >`
          : nothing
      }
      <span class="grow"></span>
      <span class="aside">${facts.join(" · ")}</span>
    </div>
    <div class="gist clip">
      <span class=${look.tone === "completed" ? "" : look.tone}>${look.label}</span>${gist && !open ? ` · ${gist}` : ""}
    </div>`;
}

function entryRow(entry: Entry, open: boolean | null, texts: Texts): TemplateResult {
  const label = ENTRY_LABELS[entry.kind];
  return html`<div class="message ${entry.kind}-entry">
    ${label ? html`<div class="caption ${entry.kind === "error" ? "failed" : ""}">${label}</div>` : nothing}
    ${open ? texts.entry(entry) : html`<div class="text">${entry.preview}${open === false ? html`… <span class="more">More</span>` : nothing}</div>`}
  </div>`;
}

/** The result of a call that was made in an earlier segment. */
function lateResultRow(result: Entry, open: boolean, texts: Texts): TemplateResult {
  const name = `${result.toolName ?? "A tool"} returned`;
  const pair = { id: result.toolUseId, name, status: result.toolStatus ?? "ok", durationMs: null, call: null, result };
  return callRow(pair, open, texts);
}

const callRow = (pair: ToolPair, open: boolean, texts: Texts): TemplateResult =>
  html`<div class="call-line">${callLine(pair, open)}</div>
    ${open ? texts.call(pair.call, pair.result) : nothing}`;

const chainRow = ({ status, summary, pairs, durationMs }: ToolChain, open: boolean): TemplateResult =>
  html`<div class="call-line">
    ${twisty(open)}${toolMark(status)}
    <span class="tool">${formatPlural(pairs.length, "call")}</span>
    <span class="clip grow muted">${summary}</span>
    <span class="aside">${durationMs === null ? "" : formatDuration(durationMs)}</span>
  </div>`;

export function rowContent(row: FeedRow, roster: Roster, texts: Texts): TemplateResult {
  const { segment, open } = row;
  switch (row.kind) {
    case "head":
      if (segment.type === "subagent") return subagentHead(segment, roster.agents.get(segment.agentRef), open === true);
      return html`<div class="line divider">
        <span class="caption">Main agent</span><span class="aside">${formatClock(segment.startTime)}</span>
      </div>`;
    case "earlier":
      return html`<div class="more">Show earlier entries</div>`;
    case "entry":
      return row.entry.kind === "tool-result"
        ? lateResultRow(row.entry, open === true, texts)
        : entryRow(row.entry, open, texts);
    case "chain":
      return chainRow(row.chain, open === true);
    case "call":
      return callRow(row.pair, open === true, texts);
  }
}
