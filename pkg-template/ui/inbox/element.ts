import { type TemplateResult, css, html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Needy, needOf, needyAmong } from "../../text/attention.js";
import { formatDuration, formatExact, formatPlural } from "../../text/figures.js";
import type { SwarmModel } from "../api.js";
import { acrossStyles, projectsOf } from "../shared/across.js";
import { SwarmElement, define } from "../shared/element.js";
import { ICONS, icon } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { type Answer, Read, unlessDisposed, whenAnswered } from "../shared/read.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { plainLine } from "../shared/text/plain.js";
import { formatDateTime, formatMoment } from "../shared/times.js";

const ROWS_AT_A_TIME = 50;
/** A call that waits is among the last things that its agent did. */
const ENTRIES_SEARCHED = 100;
const HOUR_MS = 3_600_000;

const styles = css`
  li {
    display: flex;
    align-items: center;
    border-bottom: 1px solid var(--_border);
  }
  li:hover {
    background: var(--_hover);
  }
  button.item {
    flex: 1;
    min-width: 0;
    padding-block: 9px;
  }
  .item > :not(:first-child) {
    padding-left: 20px;
  }
  .ask {
    display: -webkit-box;
    margin: 2px 0;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
  }
  .square {
    margin-right: 8px;
  }
  .bar {
    gap: 8px;
    height: auto;
    min-height: 36px;
    flex-wrap: wrap;
  }
`;

/** The preview of the call that an agent waits on. */
function previewOf(model: SwarmModel, { id, attention }: Needy): Answer<string | undefined> {
  return whenAnswered(
    model.history(id, { reverse: true, limit: ENTRIES_SEARCHED }),
    ({ items }) =>
      items.findLast(({ kind, toolUseId }) => kind === "tool-call" && toolUseId === attention.toolUseId)?.preview,
  );
}

/** `<swarm-inbox>`: every agent that needs a person, in any session, with what it asks and since when. */
export class SwarmInbox extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, acrossStyles, styles];

  readonly #needy = new Memo<Needy[]>();
  #previews = new Map<string, Read<string | undefined>>();
  #limit = ROWS_AT_A_TIME;

  /** @internal */
  protected override render(): TemplateResult {
    const { agents } = this.roster.snapshot;
    const needy = this.#needy.get([agents], () => needyAmong(agents));
    const shown = needy.slice(0, this.#limit);
    const failed = this.model?.retire ? needy.filter(({ attention }) => attention.kind === "failed") : [];
    this.#previews = new Map(shown.map(({ id }) => [id, this.#previews.get(id) ?? new Read(this.redraw)]));
    const showMore = (): void => {
      this.#limit += ROWS_AT_A_TIME;
      this.redraw();
    };
    return html`<div class="bar">
        <h2 class="grow" tabindex="-1">Needs you</h2>
        <button ?hidden=${failed.length < 2} @click=${() => this.#dismiss(failed)}>
          Dismiss ${formatPlural(failed.length, "failure")}
        </button>
        <slot></slot>
      </div>
      ${
        needy.length === 0
          ? html`<p class="empty">Nothing needs you. Agents that ask, stall or fail appear here.</p>`
          : html`<div class="scroller">
              <ul aria-label="Agents that need you">
                ${repeat(
                  shown,
                  ({ id }) => id,
                  (agent) => this.#renderRow(agent),
                )}
              </ul>
              <button class="link more" ?hidden=${shown.length === needy.length} @click=${showMore}>
                Show more of the ${formatExact(needy.length)}
              </button>
            </div>`
      }`;
  }

  #renderRow(agent: Needy): TemplateResult {
    const { roster, model } = this;
    const { id, name, status, sessionId, attention } = agent;
    const session = roster.sessions.get(sessionId);
    const place = [session && projectsOf(this, roster)(session), agent.kind !== "main" && name, session?.name];
    const isFailed = attention.kind === "failed";
    const ask =
      model && attention.toolUseId !== null && !isFailed
        ? this.#previews.get(id)?.get([model, attention.toolUseId], [agent.eventCount], () => previewOf(model, agent))
        : isFailed && (agent.error ?? agent.validation?.message);
    return html`<li data-kind=${attention.kind}>
      <button class="item" @click=${() => this.choose(id, sessionId)}>
        <span class="line">
          ${statusIcon(status)}
          <span class="name clip ${lookOf(status).tone}">${needOf(agent)}</span>
          ${attention.inferred && attention.kind !== "stalled" ? html`<span class="tag" title="Worked out, with no producer saying so">inferred</span>` : nothing}
          <span class="grow"></span>
          ${this.#renderSince(attention.since)}
        </span>
        ${ask ? html`<span class="ask ${attention.kind === "permission" ? "code" : ""}">${plainLine(ask)}</span>` : nothing}
        <span class="line minor"><span class="clip">${place.filter(Boolean).join(" · ")}</span></span>
      </button>
      ${
        isFailed && model?.retire
          ? html`<button
              class="square"
              aria-label="Dismiss ${name}"
              title="Dismiss"
              @click=${() => this.#dismiss([agent])}
            >
              ${icon(ICONS.close)}
            </button>`
          : nothing
      }
    </li>`;
  }

  #renderSince(since: number | null): unknown {
    if (since === null) return nothing;
    const isRecent = this.now() - since < 24 * HOUR_MS;
    const seconds = isRecent ? Math.max(0, Math.floor((this.tickingNow() - since) / 1000)) : 0;
    const ago = `${seconds < 10 ? `${seconds}s` : formatDuration(seconds * 1000)} ago`;
    return html`<span class="minor" title=${formatDateTime(since)}
      >${isRecent ? ago : formatMoment(since, this.now())}</span
    >`;
  }

  /** The focus would be lost with the button, so it goes to the heading. */
  #dismiss(agents: readonly Needy[]): void {
    this.renderRoot.querySelector("h2")?.focus();
    for (const { id } of agents) Promise.resolve(this.model?.retire?.(id)).catch(unlessDisposed);
  }
}

define("swarm-inbox", SwarmInbox);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-inbox": SwarmInbox;
  }
}
