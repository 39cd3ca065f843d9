// What each kind of row in the transcript holds.
import { type TemplateResult, html, nothing } from "lit";
import type { Json } from "../../model/api.js";
import type { Agent, Dispatch, Entry, ToolPair } from "../../model/rows.js";
import { formatDuration, formatExact, formatPlural } from "../../text/figures.js";
import { ICONS, icon, twisty } from "../shared/icons.js";
import { type Roster, isAgent } from "../shared/roster.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { errorText, resultText, runOutcome, taskText } from "../shared/text/agent-texts.js";
import { callParts, inputOf } from "../shared/text/call.js";
import { gistOf } from "../shared/text/plain.js";
import { type Texts, note } from "../shared/text/texts.js";
import { formatClock, formatElapsed } from "../shared/times.js";
import type { TranscriptRow } from "./rows.js";

const GIST_CHARACTERS = 300;

export interface RowContext {
  roster: Roster;
  texts: Texts;
  /** The agent or workflow on show. */
  subject: Agent | Dispatch;
  result: Json | undefined;
  now: () => number;
  /** What the reader has opened or closed, by the row's key. */
  open: ReadonlyMap<string, boolean>;
  setOpen: (key: string, open: boolean) => void;
  choose: (id: string) => void;
}

const heading = (label: string, at: number | null, tone = ""): TemplateResult =>
  html`<div class="line">
    <span class="caption grow ${tone}">${label}</span><span class="aside">${formatClock(at)}</span>
  </div>`;

/** Thinking and a client's notices are one line until they are opened. */
function foldedEntry(key: string, entry: Entry, label: string, { texts, open, setOpen }: RowContext): TemplateResult {
  const isOpen = open.get(key) ?? false;
  return html`<button class="call-line" aria-expanded=${isOpen} @click=${() => setOpen(key, !isOpen)}>
      ${twisty(isOpen)}<span class="caption">${label}</span>
      <span class="clip grow">${isOpen ? "" : gistOf(entry.preview)}</span>
    </button>
    ${isOpen ? html`<div class="folded muted">${texts.entry(entry)}</div>` : nothing}`;
}

function entryRow(key: string, entry: Entry, context: RowContext): TemplateResult {
  const { texts } = context;
  switch (entry.kind) {
    case "text":
      return html`<div class="said" part="message message-text">${texts.entry(entry)}</div>`;
    case "prompt":
      return html`<div class="card prompt" part="message message-prompt">
        ${heading("Prompt", entry.at)}${texts.entry(entry)}
      </div>`;
    case "error":
      return html`<div class="card error" part="message message-error">
        ${heading("Error", entry.at, "failed")}${texts.entry(entry, "plain")}
      </div>`;
    default:
      return foldedEntry(key, entry, entry.kind === "thinking" ? "Thinking" : "Notice", context);
  }
}

/** Commands, edits and failures are open from the start. What only reads or looks up is one line. */
function callRow(key: string, pair: ToolPair, { texts, open, setOpen }: RowContext): TemplateResult {
  const input = pair.call && inputOf(texts, pair.call);
  const isOpen = open.get(key) ?? (pair.status === "error" || Boolean(input?.command || input?.edits.length));
  const [line, body] = callParts(texts, pair, isOpen);
  return html`<button class="call-line" part="call" aria-expanded=${isOpen} @click=${() => setOpen(key, !isOpen)}>
      ${line}
    </button>
    ${body}`;
}

function childRow(child: Agent | Dispatch, { choose, now }: RowContext): TemplateResult {
  const look = lookOf(child.status);
  const gist = isAgent(child)
    ? gistOf((child.error ?? child.resultPreview ?? child.taskPreview ?? "").slice(0, GIST_CHARACTERS))
    : (child.error?.slice(0, GIST_CHARACTERS) ??
      `${child.membersDone} of ${formatPlural(child.memberCount, "member")} done`);
  return html`<button class="child" part="child" title="Read its transcript" @click=${() => choose(child.id)}>
    ${statusIcon(child.status)}
    <span class="grow">
      <span class="line">
        <span class="name clip grow">${child.name}</span>
        <span class="aside">${formatPlural(child.toolCount, "tool")} · ${formatElapsed(child, now)}</span>
      </span>
      <span class="gist clip"
        ><span class=${look.tone === "completed" ? "" : look.tone}>${look.label}</span>${gist && ` · ${gist}`}</span
      >
    </span>
    ${icon(ICONS.chevron)}
  </button>`;
}

function outcomeRow(
  { run, said }: TranscriptRow & { kind: "outcome" },
  agent: Agent,
  context: RowContext,
): TemplateResult {
  const { texts, result } = context;
  const { status } = run ?? agent;
  const lastText = () => [
    agent.error === null ? nothing : errorText(texts, agent, agent.error),
    result == null ? nothing : resultText(texts, agent, result),
  ];
  const { label, tone } = lookOf(status);
  const took = !run
    ? `${formatElapsed(agent, context.now)} in all`
    : run.startTime === null || run.endTime === null
      ? ""
      : formatDuration(run.endTime - run.startTime);
  return html`<div class="outcome ${status === "failed" ? "card error" : ""}" part="outcome">
    <div class="line">
      ${statusIcon(status)}<strong class="grow ${tone}">${label}</strong>
      <span class="aside">${agent.startedAt === null ? "" : took}</span>
    </div>
    ${said ? nothing : run ? runOutcome(texts, run) : lastText()}
  </div>`;
}

export function rowContent(row: TranscriptRow, context: RowContext): unknown {
  const { subject, roster, texts } = context;
  if (row.kind === "child") {
    const child = roster.subject(row.key);
    return child ? childRow(child, context) : nothing;
  }
  if (!isAgent(subject)) return nothing;
  switch (row.kind) {
    case "run":
      return html`<div class="line divider">
        <span class="caption">${row.title}</span><span class="aside">${formatClock(row.run.startTime)}</span>
      </div>`;
    case "task":
      return html`<div class="card prompt" part="message message-prompt">
        ${heading("Task", subject.startedAt)}${taskText(texts, subject)}
      </div>`;
    case "dropped":
      return note(`Its oldest ${formatExact(subject.droppedEventCount)} entries were not kept.`);
    case "entry":
      return entryRow(row.key, row.entry, context);
    case "call":
      return callRow(row.key, row.pair, context);
    case "outcome":
      return outcomeRow(row, subject, context);
  }
}

export function isFailure(row: TranscriptRow, { subject, roster }: Pick<RowContext, "subject" | "roster">): boolean {
  if (row.kind === "call") return row.pair.status === "error";
  if (row.kind === "entry") return row.entry.kind === "error";
  if (row.kind === "outcome") return (row.run ?? subject).status === "failed" && !row.said;
  return row.kind === "child" && roster.subject(row.key)?.status === "failed";
}
