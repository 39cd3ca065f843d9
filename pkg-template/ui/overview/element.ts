import { type TemplateResult, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import type { Agent, Snapshot, UsageRow } from "../../model/rows.js";
import { formatExact } from "../../text/figures.js";
import type { SwarmModel, UnreadSession } from "../api.js";
import { acrossStyles, coverageNote, projectsOf } from "../shared/across.js";
import { SwarmElement, define } from "../shared/element.js";
import { twisty } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { Read } from "../shared/read.js";
import { statusMark } from "../shared/status.js";
import { displayName } from "../shared/roster.js";
import { sharedStyles } from "../shared/styles.js";
import { formatMoment } from "../shared/times.js";
import { dayChart, dayOf, formatDate } from "./chart.js";
import {
  COST,
  type Figures,
  type Grouping,
  type Measure,
  TOKENS,
  dearestAmong,
  failureRate,
  figuresOf,
  largestFirst,
  startOfLast,
  usageOf,
} from "./figures.js";
import { overviewStyles } from "./styles.js";

const RANGES = [7, 30, null];
const ROWS_AT_FIRST = 8;
/** The sums are over everything, so a busy model is not asked at each change. */
const REFRESH_MS = 1000;

const TABLES = {
  project: { title: "By project", column: "Project", none: "No project" },
  model: { title: "By model", column: "Model", none: "Not named" },
  type: { title: "By subagent type", column: "Type", none: "No type" },
} as const;
type Table = keyof typeof TABLES;

/** What one drawing goes by. */
interface Scope {
  model: SwarmModel;
  from: number | undefined;
  measure: Measure;
}

/** `<swarm-overview>`: cost and tokens by day, project, model and subagent type, each leading to its sessions. */
export class SwarmOverview extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, acrossStyles, overviewStyles];

  /** How many days it covers, today included. Null means all time. */
  @property({ type: Number }) days: number | null = null;
  /** Sessions that the model lacks. The element says so, and fires `swarm-read` when the user asks for them. */
  @property({ attribute: false }) unread: readonly UnreadSession[] = [];

  readonly #figures = new Read<Figures>(this.redraw);
  readonly #openSessions = new Read<UsageRow[]>(this.redraw);
  readonly #dearest = new Memo<Agent[]>();
  #sampled: { model: SwarmModel | null; snapshot?: Snapshot; at: number } = { model: null, at: 0 };
  #measure = COST;
  /** The day or row whose sessions are listed. */
  #open: { by: Grouping; value: string | null } | null = null;
  readonly #shownInFull = new Set<Table>();

  /** @internal */
  protected override willUpdate(): void {
    const [{ model }, { snapshot }, at] = [this, this.roster, performance.now()];
    if (snapshot === this.#sampled.snapshot) return;
    const waitMs = model === this.#sampled.model ? this.#sampled.at + REFRESH_MS - at : 0;
    if (waitMs > 0) this.redrawIn(waitMs);
    else this.#sampled = { model, snapshot, at };
  }

  /** @internal */
  protected override render(): TemplateResult {
    const { model, days } = this;
    const from = days ? startOfLast(days, this.now()) : undefined;
    const figures = model && this.#figures.get([model, from], [this.#sampled], () => figuresOf(model, from));
    const [total] = figures?.all ?? [];
    const measure = total?.cost ? this.#measure : TOKENS;
    const unread = this.unread.filter(({ modifiedAt }) => modifiedAt >= (from ?? -Infinity));
    const choice = (label: string, pressed: boolean, act: () => unknown, disabled = false) =>
      html`<button aria-pressed=${pressed} ?disabled=${disabled} @click=${() => this.#change(act)}>${label}</button>`;
    const none = html`<p class="empty">No use is recorded${days ? ` in the last ${days} days` : ""}.</p>`;
    return html`<div class="head">
        <div class="choices" role="group" aria-label="Period">
          ${RANGES.map((each) => choice(each ? `${each} days` : "All time", each === days, () => (this.days = each)))}
        </div>
        <div class="choices" role="group" aria-label="Measure">
          ${[COST, TOKENS].map((each) => choice(each.name, each === measure, () => (this.#measure = each), each === COST && !total?.cost))}
        </div>
      </div>
      <slot></slot>
      ${coverageNote(this, unread)}
      ${model && figures && total?.tokens ? this.#renderFigures(figures, total, { model, from, measure }) : figures === undefined ? nothing : none}`;
  }

  #renderFigures(figures: Figures, total: UsageRow, scope: Scope): TemplateResult {
    const { from, measure } = scope;
    const totals = {
      "Estimated cost": COST.format(total),
      Tokens: TOKENS.format(total),
      Sessions: formatExact(figures.session.length),
      Agents: formatExact(total.agents),
      Failed: `${formatExact(total.failed)} (${failureRate(total)})`,
    };
    const day = this.#open?.by === "day" ? this.#open.value : null;
    return html`<div class="scroller">
      <dl class="totals">
        ${Object.entries(totals).map(
          ([name, figure]) =>
            html`<div>
              <dt class="minor">${name}</dt>
              <dd>${figure}</dd>
            </div>`,
        )}
      </dl>
      <h2>${measure.name} by day</h2>
      ${dayChart({
        rows: figures.day,
        measure,
        range: from === undefined ? [] : [dayOf(from), dayOf(this.now())],
        widthPx: this.widthPx,
        chosen: day,
        choose: (chosen) => this.#toggle("day", chosen),
      })}
      ${
        day
          ? html`<h2>Sessions of ${formatDate(day)}</h2>
              ${this.#renderSessions("day", day, scope)}`
          : nothing
      }
      <div class="tables">
        ${(Object.keys(TABLES) as Table[]).map((by) => this.#renderTable(by, figures[by], scope))}
        ${this.#renderDearest(scope)}
      </div>
    </div>`;
  }

  #renderTable(by: Table, given: readonly UsageRow[], scope: Scope): TemplateResult {
    const { title, column, none } = TABLES[by];
    const rows = largestFirst(given, scope.measure);
    const shown = this.#shownInFull.has(by) ? rows : rows.slice(0, ROWS_AT_FIRST);
    const renderRow = (row: UsageRow): TemplateResult => {
      const value = row.key[by] ?? null;
      const isOpen = this.#open?.by === by && this.#open.value === value;
      const name =
        by === "project"
          ? projectsOf(this, this.roster, this.unread)({ cwd: value })
          : by === "type" && value === "main"
            ? "Main agents"
            : (value ?? none);
      return html`<tr>
          <th scope="row" .style=${shareOf(row, rows[0]!, scope.measure)}>
            <button aria-expanded=${isOpen} title=${value ?? nothing} @click=${() => this.#toggle(by, value)}>
              ${twisty(isOpen)}<span class="clip">${name}</span>
            </button>
          </th>
          <td class="wide">${formatExact(row.agents)}</td>
          <td class=${row.failed > 0 ? "failed" : "muted"} title="${row.failed} of ${row.agents}">
            ${failureRate(row)}
          </td>
          <td>${TOKENS.format(row)}</td>
          <td>${COST.format(row)}</td>
        </tr>
        ${
          isOpen
            ? html`<tr>
                <td colspan=${this.widthPx < 480 ? 4 : 5}>${this.#renderSessions(by, value, scope)}</td>
              </tr>`
            : nothing
        }`;
    };
    return html`<section>
      <h2>${title}</h2>
      <table aria-label=${title}>
        <thead>
          <tr>
            <th>${column}</th>
            <th class="wide">Agents</th>
            <th>Failed</th>
            <th>Tokens</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          ${shown.map(renderRow)}
        </tbody>
      </table>
      <button
        class="link more"
        ?hidden=${shown.length === rows.length}
        @click=${() => this.#change(() => this.#shownInFull.add(by))}
      >
        Show all ${formatExact(rows.length)}
      </button>
    </section>`;
  }

  /** Each with what it spent within the day or row. */
  #renderSessions(by: Grouping, value: string | null, { model, from, measure }: Scope): TemplateResult {
    const rows =
      this.#openSessions.get([model, from, by], [this.#sampled], () => usageOf(model, from, by, "session")) ?? [];
    const renderRow = (row: UsageRow): unknown => {
      const session = this.roster.sessions.get(row.key.session ?? "");
      if (!session) return nothing;
      return html`<li>
        <button class="item" @click=${() => this.choose(null, session.id)}>
          <span class="line">
            <span class="clip grow">${session.name}</span>
            <span class="minor">${formatMoment(session.lastEventAt, this.now())}</span>
            <span class="share">${measure.format(row)}</span>
          </span>
        </button>
      </li>`;
    };
    return html`<ul class="sessions" aria-label="Its sessions">
      ${largestFirst(
        rows.filter(({ key }) => (key[by] ?? null) === value),
        measure,
      ).map(renderRow)}
    </ul>`;
  }

  #renderDearest({ from, measure }: Scope): TemplateResult {
    const find = () => dearestAmong(this.roster.snapshot.agents, from, measure, ROWS_AT_FIRST);
    const agents = this.#dearest.get([this.#sampled, from, measure], find);
    const renderRow = (agent: Agent): TemplateResult =>
      html`<tr>
        <th scope="row" .style=${shareOf(agent, agents[0]!, measure)}>
          <button @click=${() => this.choose(agent.id, agent.sessionId)}>
            ${statusMark(agent.status)}<span class="clip">${displayName(agent)}</span>
            <span class="clip minor">${this.roster.sessions.get(agent.sessionId)?.name}</span>
          </button>
        </th>
        <td>${TOKENS.format(agent)}</td>
        <td>${COST.format(agent)}</td>
      </tr>`;
    return html`<section>
      <h2>Dearest agents</h2>
      <table aria-label="Dearest agents">
        <thead>
          <tr>
            <th>Agent</th>
            <th>Tokens</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          ${agents.map(renderRow)}
        </tbody>
      </table>
      <p class="minor" ?hidden=${from === undefined}>Those at work in this period, each with all that it ever used.</p>
    </section>`;
  }

  #toggle(by: Grouping, value: string | null): void {
    this.#change(() => (this.#open = this.#open?.by === by && this.#open.value === value ? null : { by, value }));
  }

  #change(act: () => unknown): void {
    act();
    this.requestUpdate();
  }
}

const shareOf = (row: Agent | UsageRow, largest: Agent | UsageRow, measure: Measure): string =>
  `--share:${(measure.of(row) / (measure.of(largest) || 1)) * 100}%`;

define("swarm-overview", SwarmOverview);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-overview": SwarmOverview;
  }
}
