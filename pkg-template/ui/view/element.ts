import { type PropertyValues, type TemplateResult, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import "../detail/element.js";
import "../feed/element.js";
import "../timeline/element.js";
import "../transcript/element.js";
import "../tree/element.js";
import type { Entry } from "../../model/rows.js";
import type { SwarmAction, SwarmColumn, SwarmFilter, SwarmSelection, SwarmSort, SwarmTime } from "../api.js";
import { SwarmElement, define } from "../shared/element.js";
import { ICONS, icon } from "../shared/icons.js";
import { Outline } from "../shared/outline.js";
import { sharedStyles } from "../shared/styles.js";
import { partsToExport } from "./parts.js";
import { splitter } from "./splitter.js";
import { viewStyles } from "./styles.js";
import { tabList } from "./tabs.js";
import { pastChip, toolbar } from "./toolbar.js";

const TABS_BELOW_PX = 860;
/** The most of the height that each takes for its content. The rest is for reading. */
const MOST_PERCENT = { tree: 33, timeline: 30 };
const EMPTY_PANE_PX = 120;
const READING_TABS = ["Feed", "Transcript"] as const;
const TABS = ["Agents", "Timeline", ...READING_TABS] as const;
type Tab = (typeof TABS)[number];
const TAGS = {
  Agents: "swarm-tree",
  Timeline: "swarm-timeline",
  Feed: "swarm-feed",
  Transcript: "swarm-transcript",
} as const;

/** `<swarm-view>`: the tree, timeline, feed, transcript and detail with one selection, one filter and one time. */
export class SwarmView extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, viewStyles];

  /** The host's columns in the tree. */
  @property({ attribute: false }) columns: readonly SwarmColumn[] = [];
  /** The host's buttons in the tree and the detail. */
  @property({ attribute: false }) actions: readonly SwarmAction[] = [];
  /** Sorts the tree, until the user sorts it otherwise. */
  @property({ attribute: false }) sort: SwarmSort | null = null;
  /** An entry of the selected agent. Setting it opens the transcript there. */
  @property({ attribute: false }) entry: Entry | null = null;

  readonly #outline = new Outline(this);
  /** In percent. A row that the user has not sized is as high as its content, within a limit. */
  readonly #split: { columns: number; tree?: number; timeline?: number } = { columns: 67 };
  /** The pane on show when there is room for one, and the one in the reading area when there is room for more. */
  #tab: Tab = "Agents";
  #readingTab: Tab = "Feed";
  /** Whether the reading area has the room of the tree and the timeline too. */
  #enlarged = false;
  /** Kept here, since Lit forgets what changed while the element was hidden. */
  #openedAt: Entry | null = null;

  /** @internal */
  protected override willUpdate(): void {
    if (this.entry && this.entry !== this.#openedAt) this.#show("Transcript");
    this.#openedAt = this.entry;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const { session, time } = this;
    const tabbed = this.widthPx < TABS_BELOW_PX;
    const isReading = (tab: Tab): boolean => tab === "Feed" || tab === "Transcript";
    const hidden = (tab: Tab): boolean =>
      tabbed ? tab !== this.#tab : isReading(tab) ? tab !== this.#readingTab : this.#enlarged;
    const role = (tab: Tab) => (tabbed ? "tabpanel" : isReading(tab) ? "group" : nothing);
    const label = (tab: Tab) => (tabbed || isReading(tab) ? tab : nothing);
    const hasDetail = !tabbed || (this.selected !== null && this.subject && this.#tab !== "Transcript");
    const parts = partsToExport(this.columns, this.actions);
    const setFilter = (part: SwarmFilter) => (this.filter = { ...this.filter, ...part });
    const back = this.inPast && time !== null ? pastChip(time, () => this.travel(null)) : nothing;
    return html`${toolbar(this.filter, this.#outline.census(session), setFilter, back)}
      ${tabbed ? tabList(TABS, this.#tab, (tab) => this.#switchTo(tab)) : nothing}
      <div
        class="panes ${tabbed ? "tabbed" : "tiled"} ${hasDetail ? "with-detail" : ""}"
        .style=${this.#sizes()}
        @swarm-select=${(event: CustomEvent<SwarmSelection>) => (this.selected = event.detail.id)}
        @swarm-time=${(event: CustomEvent<SwarmTime>) => (this.time = event.detail.time)}
        @keydown=${this.#onKey}
      >
        <swarm-tree
          part="tree"
          exportparts=${parts}
          role=${role("Agents")}
          aria-label=${label("Agents")}
          ?hidden=${hidden("Agents")}
        ></swarm-tree>
        ${tabbed || this.#enlarged ? nothing : this.#renderSplitter("tree")}
        <swarm-timeline
          part="timeline"
          exportparts=${parts}
          role=${role("Timeline")}
          aria-label=${label("Timeline")}
          ?hidden=${hidden("Timeline")}
        ></swarm-timeline>
        ${tabbed || this.#enlarged ? nothing : this.#renderSplitter("timeline")}
        <swarm-feed
          part="feed"
          exportparts=${parts}
          role=${role("Feed")}
          aria-label=${label("Feed")}
          ?hidden=${hidden("Feed")}
        >
          ${tabbed ? nothing : this.#renderReadingControls("Feed")}
        </swarm-feed>
        <swarm-transcript
          part="transcript"
          exportparts=${parts}
          role=${role("Transcript")}
          aria-label=${label("Transcript")}
          ?hidden=${hidden("Transcript")}
        >
          ${tabbed ? nothing : this.#renderReadingControls("Transcript")}
        </swarm-transcript>
        ${tabbed ? nothing : this.#renderSplitter("columns")}
        <swarm-detail part="detail" exportparts=${parts} ?hidden=${!hasDetail}>
          <button class="link read" ?hidden=${!hidden("Transcript")} @click=${() => this.#switchTo("Transcript")}>
            Read transcript
          </button>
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
      </div>
      ${this.#outline.notice()}`;
  }

  /** @internal */
  protected override updated(changes: PropertyValues<this>): void {
    const { swarm, session, selected, filter, now, time, columns, actions, entry } = this;
    for (const pane of this.#panes) Object.assign(pane, { view: this, swarm, session, selected, filter, now, time });
    const tree = Object.assign(this.#pane("swarm-tree"), { columns, actions });
    if (changes.has("sort")) tree.sort = this.sort;
    this.#pane("swarm-detail").actions = actions;
    this.#pane("swarm-transcript").entry = entry;
  }

  /** @internal What the host's callbacks give may have changed too. */
  override requestUpdate(...given: Parameters<SwarmElement["requestUpdate"]>): void {
    super.requestUpdate(...given);
    if (given.length > 0 || !this.hasUpdated || this.columns.length + this.actions.length === 0) return;
    this.#pane("swarm-tree").requestUpdate();
    this.#pane("swarm-detail").requestUpdate();
  }

  get #panes(): SwarmElement[] {
    return [...this.renderRoot.querySelectorAll(".panes > *")].filter((child) => child instanceof SwarmElement);
  }

  #pane<Tag extends keyof HTMLElementTagNameMap>(tag: Tag): HTMLElementTagNameMap[Tag] {
    return this.renderRoot.querySelector(tag)!;
  }

  #contentPx(name: "tree" | "timeline"): number {
    // A change of size restyles every pane, so a height beyond the view's own is not passed on.
    return Math.min(this.heightPx, this.renderRoot.querySelector(`swarm-${name}`)?.contentPx || EMPTY_PANE_PX);
  }

  #sizes(): string {
    const row = (name: "tree" | "timeline"): string => {
      const percent = this.#split[name];
      if (this.#enlarged) return "0px";
      return percent === undefined ? `min(${this.#contentPx(name)}px,${MOST_PERCENT[name]}%)` : `${percent}%`;
    };
    return `--columns:${this.#split.columns}%;--tree:${row("tree")};--timeline:${row("timeline")};--agents:${this.#contentPx("tree")}px`;
  }

  #renderSplitter(name: "columns" | "tree" | "timeline"): TemplateResult {
    const fitted = name === "columns" ? 0 : Math.min(MOST_PERCENT[name], (100 * this.#contentPx(name)) / this.heightPx);
    return splitter({
      name,
      pane: () => this.#pane(name === "columns" ? TAGS[this.#readingTab] : `swarm-${name}`),
      percent: this.#split[name] ?? fitted,
      change: (value) => {
        this.#split[name] = value;
        this.redraw();
      },
    });
  }

  #renderReadingControls(own: Tab): TemplateResult {
    const label = this.#enlarged ? "Show the tree and the timeline" : "Enlarge";
    const toggle = (): void => {
      this.#enlarged = !this.#enlarged;
      this.requestUpdate();
    };
    return html`<div slot="title">${tabList(READING_TABS, own, (tab) => this.#switchTo(tab))}</div>
      <button class="square" aria-label=${label} title=${label} @click=${toggle}>
        ${icon(this.#enlarged ? ICONS.shrink : ICONS.grow)}
      </button>`;
  }

  #show(tab: Tab): void {
    this.#tab = tab;
    if (tab === "Feed" || tab === "Transcript") this.#readingTab = tab;
    this.requestUpdate();
  }

  /** Shows a pane on the user's behalf, and moves the focus to its tab. */
  async #switchTo(tab: Tab): Promise<void> {
    this.#show(tab);
    await this.updateComplete;
    const pane = this.#pane(TAGS[tab]);
    // A pane draws, and so shows its slots, a frame after it has a size.
    for (let frame = 0; frame < 3 && !pane.hasUpdated; frame++) await new Promise(requestAnimationFrame);
    (this.widthPx < TABS_BELOW_PX ? this.renderRoot : pane)
      .querySelector<HTMLElement>("[role=tab][aria-selected=true]")
      ?.focus();
  }

  #onKey(event: KeyboardEvent): void {
    if (event.key === "Escape" && this.selected !== null) this.#clear(event);
  }

  /** Focus that was in the detail pane would be lost with what it showed, so it goes to the first list. */
  #clear(event: Event): void {
    if ((event.target as Element).closest("swarm-detail")) this.#panes.find((pane) => !pane.hidden)?.takeFocus();
    this.choose(null);
  }
}

define("swarm-view", SwarmView);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-view": SwarmView;
  }
}
