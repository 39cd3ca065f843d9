import { type TemplateResult, html, nothing } from "lit";
import "../detail/element.js";
import "../feed/element.js";
import "../timeline/element.js";
import "../tree/element.js";
import type { SwarmFilter, SwarmSelection } from "../api.js";
import { SwarmElement, define } from "../shared/element.js";
import { ICONS, icon } from "../shared/icons.js";
import { sharedStyles } from "../shared/styles.js";
import { splitter } from "./splitter.js";
import { viewStyles } from "./styles.js";
import { toolbar } from "./toolbar.js";

const TABS_BELOW_PX = 860;
const TABS = ["Agents", "Timeline", "Feed"] as const;
type Tab = (typeof TABS)[number];

/** `<swarm-view>`: the tree, timeline, feed and detail with one selection and one filter. */
export class SwarmView extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, viewStyles];

  readonly #split = { columns: 67, rows: 56 };
  #tab: Tab = "Agents";

  /** @internal */
  protected override render(): TemplateResult {
    const { roster, session } = this;
    const census = roster.censuses.of(session);
    const tabbed = this.widthPx < TABS_BELOW_PX;
    const hidden = (tab: Tab): boolean => tabbed && tab !== this.#tab;
    const role = tabbed ? "tabpanel" : nothing;
    const label = (tab: Tab) => (tabbed ? tab : nothing);
    return html`${toolbar(this.filter, census, (part: SwarmFilter) => (this.filter = { ...this.filter, ...part }))}
      ${tabbed ? this.#renderTabs() : nothing}
      <div
        class="panes ${tabbed ? "tabbed" : "tiled"}"
        .style=${`--columns:${this.#split.columns}%;--rows:${this.#split.rows}%`}
        @swarm-select=${(event: CustomEvent<SwarmSelection>) => (this.selected = event.detail.id)}
        @keydown=${this.#onKey}
      >
        <swarm-tree role=${role} aria-label=${label("Agents")} ?hidden=${hidden("Agents")}></swarm-tree>
        <swarm-timeline role=${role} aria-label=${label("Timeline")} ?hidden=${hidden("Timeline")}></swarm-timeline>
        <swarm-feed role=${role} aria-label=${label("Feed")} ?hidden=${hidden("Feed")}></swarm-feed>
        <swarm-detail ?hidden=${tabbed && !roster.subject(this.selected)}>
          <button
            class="square"
            aria-label="Clear the selection"
            title="Clear the selection (Esc)"
            ?hidden=${this.selected === null}
            @click=${this.#clear}
          >
            ${icon(ICONS.close)}
          </button>
        </swarm-detail>
        ${tabbed ? nothing : [this.#renderSplitter("rows"), this.#renderSplitter("columns")]}
      </div>`;
  }

  /** @internal */
  protected override updated(): void {
    const { swarm, session, selected, filter, now } = this;
    for (const pane of this.#panes) Object.assign(pane, { swarm, session, selected, filter, now });
  }

  get #panes(): SwarmElement[] {
    return [...this.renderRoot.querySelectorAll(".panes > *")].filter((child) => child instanceof SwarmElement);
  }

  #renderSplitter(between: "columns" | "rows"): TemplateResult {
    return splitter(between, this.#split[between], (percent) => {
      this.#split[between] = percent;
      this.redraw();
    });
  }

  #renderTabs(): TemplateResult {
    const show = (tab: Tab): void => {
      this.#tab = tab;
      this.requestUpdate();
    };
    const onKey = (event: KeyboardEvent): void => {
      const step = event.key === "ArrowRight" ? 1 : event.key === "ArrowLeft" ? TABS.length - 1 : 0;
      if (step === 0) return;
      const index = (TABS.indexOf(this.#tab) + step) % TABS.length;
      show(TABS[index]!);
      this.renderRoot.querySelectorAll<HTMLElement>("[role=tab]")[index]?.focus();
    };
    return html`<div class="tabs" role="tablist" aria-label="Panes" @keydown=${onKey}>
      ${TABS.map(
        (tab) =>
          html`<button
            role="tab"
            aria-selected=${tab === this.#tab}
            tabindex=${tab === this.#tab ? 0 : -1}
            @click=${() => show(tab)}
          >
            ${tab}
          </button>`,
      )}
    </div>`;
  }

  #onKey(event: KeyboardEvent): void {
    if (event.key === "Escape" && this.selected !== null) this.#clear(event);
  }

  /** Focus that was in the detail pane would be lost with what it showed, so it goes to the first list. */
  #clear(event: Event): void {
    if ((event.target as Element).closest("swarm-detail")) {
      this.#panes
        .find((pane) => !pane.hidden)
        ?.renderRoot.querySelector<HTMLElement>(".scroller")
        ?.focus();
    }
    this.choose(null);
  }
}

define("swarm-view", SwarmView);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-view": SwarmView;
  }
}
