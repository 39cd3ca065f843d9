import { type TemplateResult, css, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import { messageOf } from "../../model/errors.js";
import type { Entry } from "../../model/rows.js";
import { formatExact, formatPlural } from "../../text/figures.js";
import type { SwarmModel, SwarmSelection, UnreadSession } from "../api.js";
import { acrossStyles, coverageNote, projectsOf, searchField } from "../shared/across.js";
import { SwarmElement, define } from "../shared/element.js";
import { displayName } from "../shared/roster.js";
import { sharedStyles } from "../shared/styles.js";
import { plainText } from "../shared/text/plain.js";
import { formatMoment } from "../shared/times.js";
import { type Hit, Hunt } from "./hunt.js";

const styles = css`
  form button {
    height: 28px;
    border: 1px solid var(--_border);
    color: var(--_text);
  }
  progress {
    width: 120px;
    accent-color: var(--_accent);
  }
  h2.line {
    position: sticky;
    top: 0;
    gap: 10px;
    padding: 6px 12px;
    border-block: 1px solid var(--_border);
    background: var(--_surface);
  }
  section:first-child h2 {
    border-top: 0;
  }
  h2 .minor {
    font-weight: 400;
  }
  .excerpt {
    display: block;
    overflow-wrap: anywhere;
  }
  mark {
    border-radius: 2px;
    background: color-mix(in srgb, var(--_stalled) 26%, var(--_bg));
    color: inherit;
  }
`;

const KINDS: Partial<Record<Entry["kind"], string>> = {
  prompt: "Prompt",
  text: "Reply",
  "tool-call": "Call",
  "tool-result": "Result",
};

const labelOf = ({ kind, toolName }: Entry): string =>
  `${KINDS[kind] ?? kind.charAt(0).toUpperCase() + kind.slice(1)}${toolName ? ` of ${toolName}` : ""}`;

function marked(text: string, words: string): unknown[] {
  const patterns = words.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${patterns.join("|")})`, "iu"));
  return parts.map((part, index) => (index % 2 === 1 ? html`<mark>${part}</mark>` : part));
}

function summaryOf({ state, hits, sessions, sessionsDone, failure }: Hunt): string {
  const found = hits.length === 0 ? "No hits" : formatPlural(hits.length, "hit");
  const all = formatPlural(sessions.length, "session");
  const withHits = new Set(hits.map(({ sessionId }) => sessionId)).size;
  const some = withHits > 0 && withHits < sessions.length ? `${formatExact(withHits)} of ` : "";
  if (state === "done") return `${found} in ${some}${all}.`;
  const soFar = `${found} so far, after ${formatExact(sessionsDone)} of ${all}.`;
  if (state === "failed") return `${soFar} The search failed: ${messageOf(failure)}`;
  return state === "cancelled" ? `Cancelled. ${soFar}` : soFar;
}

/** `<swarm-search>`: finds words in the whole texts of every session. A hit fires `swarm-select` with its entry. */
export class SwarmSearch extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, acrossStyles, styles];
  /** @internal */
  static override shadowRootOptions: ShadowRootInit = { mode: "open", delegatesFocus: true };

  /** What is searched for. Setting it starts a search, and so does the user's Enter, which also fires `change`. */
  @property() words = "";
  /** Sessions that the model lacks. The element says so, and fires `swarm-read` when the user asks for them. */
  @property({ attribute: false }) unread: readonly UnreadSession[] = [];

  #typed = "";
  #hunt: Hunt | undefined;
  #searched: SwarmModel | null = null;
  /** The rest was asked for, and the search is to be repeated when it has come. */
  #awaitsRest = false;

  /** @internal */
  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#hunt?.cancel();
  }

  /** @internal */
  protected override willUpdate(): void {
    const isOutdated = this.model !== this.#searched || this.words.trim() !== (this.#hunt?.words ?? "");
    const hasRest =
      this.#awaitsRest && this.unread.length === 0 && !this.roster.snapshot.sessions.some((each) => each.backfilling);
    if (isOutdated) this.#typed = this.words;
    if (isOutdated || hasRest) this.#start();
  }

  #start(): void {
    const [{ model }, words] = [this, this.words.trim()];
    this.#hunt?.cancel();
    this.#hunt = model && words ? new Hunt(model, words, this.redraw) : undefined;
    this.#searched = model;
    this.#awaitsRest &&= this.unread.length > 0;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const hunt = this.#hunt;
    const label = "Words to find in prompts, replies, tool calls and results";
    return html`<form class="head" role="search" aria-label="Texts" @submit=${this.#submit}>
        ${searchField(label, label, this.#typed, (words) => (this.#typed = words))}
        <button>Search</button>
      </form>
      <slot></slot>
      ${coverageNote(this, this.unread, () => (this.#awaitsRest = true))}
      ${hunt ? this.#renderHunt(hunt) : html`<p class="empty">Searches the whole texts of every session, the latest first.</p>`}`;
  }

  #renderHunt(hunt: Hunt): TemplateResult {
    const isSearching = hunt.state === "searching";
    const cancel = (): void => {
      hunt.cancel();
      this.focus();
    };
    const bySession = new Map<string, Hit[]>();
    for (const hit of hunt.hits)
      (bySession.get(hit.sessionId) ?? bySession.set(hit.sessionId, []).get(hit.sessionId)!).push(hit);
    const unreadable = `Only the start of ${formatPlural(hunt.unreadable, "text")} was searched, as the source is out of reach.`;
    return html`<div class="strip">
        <progress
          ?hidden=${!isSearching}
          aria-label="Searching"
          max=${hunt.sessions.length}
          value=${hunt.sessionsDone}
        ></progress>
        <span role="status" aria-busy=${isSearching}
          >${summaryOf(hunt)} ${hunt.unreadable > 0 ? unreadable : nothing}</span
        >
        <button class="link" ?hidden=${!isSearching} @click=${cancel}>Cancel</button>
      </div>
      <div class="scroller">
        ${[...bySession].map(([sessionId, hits]) => this.#renderSession(sessionId, hits, hunt.words))}
        <button class="link more" ?hidden=${hunt.state !== "paused"} @click=${() => hunt.more()}>Find more</button>
      </div>`;
  }

  #renderSession(sessionId: string, hits: readonly Hit[], words: string): unknown {
    const { roster } = this;
    const session = roster.sessions.get(sessionId);
    if (!session) return nothing;
    const renderHit = (hit: Hit): TemplateResult => {
      const agent = roster.agents.get(hit.agentId);
      const facts = [agent && displayName(agent), labelOf(hit.entry), formatMoment(hit.entry.at, this.now())];
      return html`<li>
        <button class="item" @click=${() => this.#open(hit)}>
          <span class="line minor"><span class="clip">${facts.filter(Boolean).join(" · ")}</span></span>
          <span class="excerpt">${marked(plainText(hit.excerpt), words)}</span>
        </button>
      </li>`;
    };
    return html`<section>
      <h2 class="line">
        <span class="clip">${session.name}</span>
        <span class="minor">${projectsOf(this, roster, this.unread)(session)}</span>
      </h2>
      <ul>
        ${hits.map(renderHit)}
      </ul>
    </section>`;
  }

  #submit(event: Event): void {
    event.preventDefault();
    this.words = this.#typed;
    this.#start();
    this.redraw();
    this.dispatchEvent(new Event("change"));
  }

  #open({ agentId, sessionId, entry }: Hit): void {
    const detail: SwarmSelection = { id: agentId, sessionId, entry };
    this.selected = agentId;
    this.dispatchEvent(new CustomEvent("swarm-select", { detail, bubbles: true, composed: true }));
  }
}

define("swarm-search", SwarmSearch);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-search": SwarmSearch;
  }
}
