import { type TemplateResult, css, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import type { Session } from "../../model/rows.js";
import { formatCost, formatPlural, formatTokens } from "../../text/figures.js";
import { holdsWords } from "../../text/projects.js";
import type { UnreadSession } from "../api.js";
import { acrossStyles, projectsOf, searchField } from "../shared/across.js";
import { SwarmElement, define } from "../shared/element.js";
import { Memo } from "../shared/memo.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { formatMoment } from "../shared/times.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { mostUrgentFirst } from "./order.js";

const LAYOUT: ListLayout = { rowPx: 72 };

const styles = css`
  .row {
    height: var(--row);
    padding: 8px 12px 0;
    border-bottom: 1px solid var(--_border);
    cursor: default;
    user-select: none;
  }
  .row .icon {
    width: 13px;
    height: 13px;
  }
  .needy {
    min-width: 17px;
    padding: 0 5px;
    border-radius: 9px;
    background: var(--_waiting);
    color: var(--_bg);
    font-size: 11px;
    font-weight: 600;
    line-height: 17px;
    text-align: center;
  }
  .cost {
    color: var(--_text);
  }
`;

type Row = { key: string; project: string } & ({ session: Session } | { unread: UnreadSession });

/** `<swarm-sessions>`: every session, the most urgent first, with its project, time, status and cost, and a search. */
export class SwarmSessions extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, acrossStyles, styles];

  /** Each must occur in a session's title, project or producer, or begin its id. */
  @property() words = "";
  /** Sessions that the model lacks. A search finds them too. */
  @property({ attribute: false }) unread: readonly UnreadSession[] = [];

  readonly #list = new VirtualList<Row>(this);
  readonly #rows = new Memo<Row[]>();
  #revealed: string | undefined;

  /** @internal */
  protected override willUpdate(): void {
    const { roster, words, unread } = this;
    const rows = this.#rows.get([roster.snapshot.sessions, words, unread], () => this.#findRows());
    this.#list.setRows(rows, LAYOUT);
    const shown = this.shownSession?.id;
    if (shown !== undefined && shown !== this.#revealed) this.#list.reveal(shown);
    this.#revealed = shown;
  }

  #findRows(): Row[] {
    const { roster, unread } = this;
    const words = this.words.trim();
    const projectOf = projectsOf(this, roster, unread);
    const read = mostUrgentFirst(roster.snapshot.sessions)
      .filter((each) => !words || holdsWords(words, [each.name, each.cwd, each.producer], each.id))
      .map((session) => ({ key: session.id, project: projectOf(session), session }));
    if (!words) return read;
    const older = unread
      .filter(({ id }) => !roster.sessions.has(id))
      .filter((each) => holdsWords(words, [each.title, each.cwd ?? each.project, each.producer], each.id))
      .toSorted((a, b) => b.modifiedAt - a.modifiedAt)
      .map((each) => ({ key: each.id, project: projectOf(each), unread: each }));
    return [...read, ...older];
  }

  /** @internal */
  protected override render(): TemplateResult {
    const search = (words: string): void => {
      this.words = words;
      this.#list.scroller?.scrollTo(0, 0);
    };
    return html`<div class="head" role="search" aria-label="Sessions" @keydown=${this.#onSearchKey}>
        ${searchField("Find a session by title, project or producer", "Find a session", this.words, search)}
      </div>
      <span class="spoken" role="status"
        >${this.words ? formatPlural(this.#list.rows.length, "session") : nothing}</span
      >
      ${this.#renderList()}`;
  }

  #renderList(): TemplateResult {
    const list = this.#list;
    if (list.rows.length === 0) {
      return html`<p class="empty">${this.words.trim() ? "No session matches." : "No sessions yet."}</p>`;
    }
    const hasCosts = this.roster.snapshot.sessions.some(({ cost }) => cost);
    return html`<div
      class="scroller"
      role="listbox"
      tabindex="0"
      aria-label="Sessions"
      aria-activedescendant=${list.cursorId}
      @click=${(event: Event) => this.#open(list.rowAt(event))}
      @keydown=${this.#onListKey}
    >
      ${list.render(
        (row, index) =>
          html`<div
            class="row ${row.key === list.cursor ? "cursor" : ""}"
            role="option"
            id=${rowId(index)}
            data-index=${index}
            data-status=${"session" in row ? row.session.status : nothing}
            aria-posinset=${index + 1}
            aria-setsize=${list.rows.length}
            aria-selected=${row.key === this.#revealed}
          >
            ${"session" in row ? this.#renderSession(row.session, row.project, hasCosts) : this.#renderUnread(row.unread, row.project)}
          </div>`,
      )}
    </div>`;
  }

  #renderHeading(
    name: string,
    project: string,
    about: readonly unknown[],
    at: number | null,
    needy = 0,
  ): TemplateResult {
    const needs = `${needy} ${needy === 1 ? "needs" : "need"} you`;
    return html`<div class="line">
        <span class="name clip grow" title=${name}>${name}</span>
        ${needy > 0 ? html`<span class="needy" role="img" aria-label=${needs} title=${needs}>${needy}</span>` : nothing}
      </div>
      <div class="line minor">
        <span class="clip grow" title=${about.filter(Boolean).join(" · ")}>${project}</span>
        <span title="Latest activity">${formatMoment(at, this.now())}</span>
      </div>`;
  }

  /** The last figure is in dollars for every session, or in tokens for every session. */
  #renderSession(session: Session, project: string, hasCosts: boolean): TemplateResult {
    const { name, status, cost, subagentCount } = session;
    const tokens = session.tokens ? `${formatTokens(session.tokens)} tokens` : "";
    const about = cost ? "Estimated cost" : tokens && `No price is known for its ${tokens}`;
    return html`${this.#renderHeading(name, project, [session.cwd, session.producer], session.lastEventAt, session.attentionCount)}
      <div class="line minor">
        ${statusIcon(status)}
        <span class="clip grow">
          ${lookOf(status).label}${subagentCount > 0 ? ` · ${formatPlural(subagentCount, "agent")}` : ""}
        </span>
        <span class="cost" title=${about}>${hasCosts ? formatCost(cost) : tokens}</span>
      </div>`;
  }

  #renderUnread({ id, title, cwd, producer, modifiedAt }: UnreadSession, project: string): TemplateResult {
    return html`${this.#renderHeading(title ?? `Session ${id}`, project, [cwd, producer], modifiedAt)}
      <div class="line minor">Not read yet</div>`;
  }

  #onSearchKey(event: KeyboardEvent): void {
    const [first] = this.#list.rows;
    if (!first || event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    this.#list.reveal(first.key);
    this.#list.scroller?.focus();
    if (event.key === "Enter") this.#open(first);
  }

  /** Passing over an unread session does not have it read. */
  #onListKey(event: KeyboardEvent): void {
    if (event.key === "Enter") return this.#open(this.#list.cursorRow);
    const row = this.#list.move(event);
    if (row && "session" in row) this.#open(row);
  }

  #open(row: Row | undefined): void {
    if (!row) return;
    this.session = row.key;
    this.choose(null, row.key);
  }
}

define("swarm-sessions", SwarmSessions);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-sessions": SwarmSessions;
  }
}
