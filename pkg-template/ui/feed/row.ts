// What each kind of row in the feed holds.
import { type TemplateResult, html, nothing } from "lit";
import type { Agent, Entry, EntryKind, SubagentSegment, ToolChain, ToolPair } from "../../model/rows.js";
import { formatDuration, formatExact, formatPlural } from "../../text/figures.js";
import { loneResult } from "../shared/call-line.js";
import { twisty } from "../shared/icons.js";
import type { Roster } from "../shared/roster.js";
import { lookOf, statusIcon, toolMark } from "../shared/status.js";
import { hasRunAgain } from "../shared/text/agent-texts.js";
import { callParts } from "../shared/text/call.js";
import { gistOf } from "../shared/text/plain.js";
import type { Texts } from "../shared/text/texts.js";
import { formatClock } from "../shared/times.js";
import type { FeedRow } from "./rows.js";

const ENTRY_LABELS: Partial<Record<EntryKind, string>> = { prompt: "Prompt", notice: "Notice", error: "Error" };
const GIST_CHARACTERS = 400;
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
  // The agent's row tells only of its first task and its last ending.
  const onlyRun = agent && !hasRunAgain(agent) ? agent : undefined;
  const outcome = onlyRun?.error ?? (segment.stopEvent?.preview || onlyRun?.resultPreview);
  const gist = gistOf(
    (outcome ?? (cause === "continuation" ? null : agent?.taskPreview))?.slice(0, GIST_CHARACTERS) ?? "",
  );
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

function entryRow(entry: Entry, open: boolean | null, texts: Texts, label = ENTRY_LABELS[entry.kind]): TemplateResult {
  const start = html`<div>${gistOf(entry.preview)}… <span class="more">More</span></div>`;
  return html`<div class="message ${entry.kind}-entry" part="message message-${entry.kind}">
    ${label ? html`<div class="caption ${entry.kind === "error" ? "failed" : ""}">${label}</div>` : nothing}
    ${open === false ? start : texts.entry(entry, entry.kind === "error" ? "plain" : "prose")}
  </div>`;
}

function callRow(pair: ToolPair, open: boolean, texts: Texts): TemplateResult {
  const [line, body] = callParts(texts, pair, open);
  return html`<div class="call-line">${line}</div>
    ${body}`;
}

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
    case "later":
      return html`<div class="more">Show ${formatExact(row.count)} later entries</div>`;
    case "outcome": {
      const ended = segment.type === "subagent" ? segment.status : "completed";
      return ended === "completed"
        ? entryRow({ ...row.entry, kind: "text" }, open, texts, "Result")
        : entryRow({ ...row.entry, kind: ended === "failed" ? "error" : "notice" }, open, texts);
    }
    case "entry":
      return row.entry.kind === "tool-result"
        ? callRow(loneResult(row.entry), open === true, texts)
        : entryRow(row.entry, open, texts);
    case "chain":
      return chainRow(row.chain, open === true);
    case "call":
      return callRow(row.pair, open === true, texts);
  }
}
