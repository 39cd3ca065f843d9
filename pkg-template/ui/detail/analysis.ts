// Where an agent's time went, and which files it touched.
import { type TemplateResult, html, nothing } from "lit";
import type { Agent, Dispatch, FileActivity, Timing } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { formatDuration, formatExact, formatPlural } from "../../text/figures.js";
import type { SwarmModel } from "../api.js";
import type { SwarmElement } from "../shared/element.js";
import { ancestorsOf, forestOf } from "../shared/forest.js";
import { Memo } from "../shared/memo.js";
import { Read } from "../shared/read.js";
import { statusIcon } from "../shared/status.js";
import { note } from "../shared/text/texts.js";
import { section } from "./sections.js";

const FIRST_FILES = 8;
const MORE_FILES = 100;
const MOST_NAMED = 6;

const SHARES = [
  ["modelMs", "Model", "running"],
  ["toolsMs", "Tools", "completed"],
  ["childrenMs", "Subagents", "stalled"],
  ["waitingMs", "Waiting on a person", "waiting"],
  ["idleMs", "Between runs", "muted"],
] as const;

function timeSplit(timing: Timing): TemplateResult {
  const shares = SHARES.filter(([field]) => timing[field] > 0);
  return html`<div class="split" aria-hidden="true">
      ${shares.map(([field, , tone]) => html`<i class=${tone} .style=${`flex-grow:${timing[field]}`}></i>`)}
    </div>
    <ul class="legend">
      ${shares.map(([field, label, tone]) => html`<li><i class=${tone}></i>${label} <b>${formatDuration(timing[field])}</b></li>`)}
    </ul>`;
}

interface Touched {
  path: string;
  reads: number;
  changes: number;
  /** Changes that were refused or cut short. They are not among `changes`. */
  failed: number;
  /** The ids of those that set out to change it at the same time. */
  rivals: string[];
}

/** Conflicts first, then what was changed. */
function touchedBy(files: readonly FileActivity[], isOwn: (id: string) => boolean): Touched[] {
  return files
    .map(({ path, uses, conflicts }) => {
      const own = uses.filter(({ agentRef }) => isOwn(agentRef));
      const reads = own.filter(({ action }) => action === "read").length;
      const failed = own.filter((use) => use.failed && use.action !== "read").length;
      const rivals = new Set(conflicts.flatMap(({ agentRefs }) => (agentRefs.some(isOwn) ? agentRefs : [])));
      return { path, reads, changes: own.length - reads - failed, failed, rivals: [...rivals] };
    })
    .filter(({ reads, changes, failed }) => reads + changes + failed > 0)
    .toSorted(
      (a, b) => Math.sign(b.rivals.length) - Math.sign(a.rivals.length) || Math.sign(b.changes) - Math.sign(a.changes),
    );
}

export class Analysis {
  readonly #host: SwarmElement;
  readonly #timing: Read<Timing | undefined>;
  readonly #files: Read<FileActivity[]>;
  readonly #touched = new Memo<Touched[]>();
  readonly #shown = new Memo<{ count: number }>();

  constructor(host: SwarmElement) {
    this.#host = host;
    this.#timing = new Read(host.redraw, host);
    this.#files = new Read(host.redraw, host);
  }

  time(model: SwarmModel, agent: Agent): unknown {
    const { swarm, roster, tickingNow } = this.#host;
    const second = isActive(agent.status) ? Math.floor(tickingNow() / 1000) : null;
    const version = [agent, second, agent.rollup.descendants > 0 && roster.sessions.get(agent.sessionId)];
    const timing = this.#timing.get([swarm, agent.id], version, () => model.timing(agent.id));
    return timing?.durationMs ? section("Where the time went", timeSplit(timing)) : nothing;
  }

  /** Those of the subject and of all below it. */
  files(model: SwarmModel, subject: Agent | Dispatch, link: (id: string) => unknown): unknown {
    const { swarm, roster, redraw } = this.#host;
    const { id, sessionId } = subject;
    const session = roster.sessions.get(sessionId);
    const files = this.#files.get([swarm, sessionId], [session], () => model.files(sessionId)) ?? [];
    const { nodes } = forestOf(roster);
    const isOwn = (other: string): boolean =>
      other === id || [...ancestorsOf(nodes.get(other))].some(({ key }) => key === id);
    const touched = this.#touched.get([files, id], () => touchedBy(files, isOwn));
    if (touched.length === 0) return nothing;

    const shown = this.#shown.get([swarm, id], () => ({ count: FIRST_FILES }));
    const showMore = (): void => {
      shown.count += MORE_FILES;
      redraw();
    };
    const folder = session?.cwd ?? "";
    const row = ({ path, reads, changes, failed, rivals }: Touched) => {
      const inside = folder !== "" && path.startsWith(folder) && /[\\/]/.test(path[folder.length] ?? "");
      const counts = [
        changes > 0 && formatPlural(changes, "change"),
        failed > 0 && formatPlural(failed, "failed change"),
        reads > 0 && formatPlural(reads, "read"),
      ];
      const others = rivals.length > MOST_NAMED ? `and ${formatExact(rivals.length - MOST_NAMED)} more` : "";
      return html`<li>
        <span class="code grow" title=${path}>${inside ? path.slice(folder.length + 1) : path}</span>
        <span class="aside">${counts.filter(Boolean).join(" · ")}</span>
        ${rivals.length > 0 ? html`<div class="conflict">${statusIcon("stalled")}<span class="stalled">In conflict between</span>${rivals.slice(0, MOST_NAMED).map(link)}${others}</div>` : nothing}
      </li>`;
    };
    const conflicts = touched.filter(({ rivals }) => rivals.length > 0).length;
    const scope = nodes.get(id)?.children.length ? ", subagents included" : "";
    const left = touched.length - shown.count;
    return section(`Files${scope}${conflicts > 0 ? ` (${formatPlural(conflicts, "conflict")})` : ""}`, [
      html`<ul class="files">
        ${touched.slice(0, shown.count).map(row)}
      </ul>`,
      left > 0
        ? html`<button class="link" @click=${showMore}>Show more files (${formatExact(left)} left)</button>`
        : nothing,
      note("Changes made by shell commands are not seen."),
    ]);
  }
}
