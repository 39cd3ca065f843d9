import { type TemplateResult, css, html } from "lit";
import type { Session } from "../../model/rows.js";
import { formatCost, formatPlural, formatTokens } from "../../text/figures.js";
import { SwarmElement, define } from "../shared/element.js";
import { newestFirst } from "../shared/forest.js";
import { Memo } from "../shared/memo.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { formatMoment } from "../shared/times.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";

const LAYOUT: ListLayout = { rowPx: 72 };

const styles = css`
  .row {
    height: var(--row);
    padding: 8px 12px 0;
    border-bottom: 1px solid var(--_border);
    cursor: default;
    user-select: none;
  }
  .name {
    font-weight: 500;
  }
  .line {
    display: flex;
    align-items: center;
    gap: 5px;
    color: var(--_muted);
    font-size: 12px;
    line-height: 18px;
    white-space: nowrap;
  }
  .icon {
    width: 13px;
    height: 13px;
  }
  .cost {
    color: var(--_text);
  }
`;

const projectOf = ({ cwd }: Session): string => cwd?.split(/[\\/]/).findLast(Boolean) ?? "No project";

/** `<swarm-sessions>`: every session, the newest first, with its project, time, status and cost. */
export class SwarmSessions extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, styles];

  readonly #list = new VirtualList<{ key: string }>(this);
  readonly #rows = new Memo<{ key: string }[]>();
  #revealed: string | undefined;

  /** @internal */
  protected override willUpdate(): void {
    const { roster } = this;
    const list = () => newestFirst(roster.snapshot.sessions).map(({ id }) => ({ key: id }));
    this.#list.setRows(this.#rows.get([roster, roster.arrangement], list), LAYOUT);
    const shown = this.shownSession?.id;
    if (shown !== undefined && shown !== this.#revealed) this.#list.reveal(shown);
    this.#revealed = shown;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const list = this.#list;
    if (list.rows.length === 0) return html`<p class="empty">No sessions yet.</p>`;
    return html`<div
      class="scroller"
      role="listbox"
      tabindex="0"
      aria-label="Sessions"
      aria-activedescendant=${list.cursorId}
      @click=${(event: Event) => this.#open(list.rowAt(event)?.key)}
      @keydown=${(event: KeyboardEvent) => this.#open(list.move(event)?.key)}
    >
      ${list.render(({ key }, index) => this.#renderRow(this.roster.sessions.get(key)!, index))}
    </div>`;
  }

  #renderRow(session: Session, index: number): TemplateResult {
    const { id, name, status, cost, subagentCount } = session;
    return html`<div
      class="row ${id === this.#list.cursor ? "cursor" : ""}"
      role="option"
      id=${rowId(index)}
      data-index=${index}
      data-status=${status}
      aria-posinset=${index + 1}
      aria-setsize=${this.#list.rows.length}
      aria-selected=${id === this.#revealed}
    >
      <div class="name clip" title=${name}>${name}</div>
      <div class="line">
        <span class="clip grow" title=${session.cwd ?? ""}>${projectOf(session)}</span>
        <span>${formatMoment(session.startedAt, this.now())}</span>
      </div>
      <div class="line">
        ${statusIcon(status)}
        <span class="clip grow">
          ${lookOf(status).label}${subagentCount > 0 ? ` · ${formatPlural(subagentCount, "agent")}` : ""}
        </span>
        <span class="cost" title=${cost ? "Estimated cost" : "Tokens"}>
          ${cost ? formatCost(cost) : formatTokens(session.tokens)}
        </span>
      </div>
    </div>`;
  }

  #open(id: string | undefined): void {
    if (id === undefined) return;
    this.session = id;
    this.choose(null, id);
  }
}

define("swarm-sessions", SwarmSessions);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-sessions": SwarmSessions;
  }
}
