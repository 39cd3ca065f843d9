import { type TemplateResult, html, nothing } from "lit";
import type { Period, Session } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { SwarmElement, define } from "../shared/element.js";
import { ancestorsOf, isSelectable } from "../shared/forest.js";
import { ICONS, icon } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { Outline, type OutlineRow } from "../shared/outline.js";
import { displayName } from "../shared/roster.js";
import { lookOf } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { formatClock, formatElapsed } from "../shared/times.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { Gestures } from "./gestures.js";
import { Lanes } from "./lanes.js";
import { hitTest } from "./layout.js";
import { AXIS_PX, LANE_PX, OVERHANG_PX, type PaintedLane, paintAxis, paintLanes } from "./paint.js";
import { type Palette, readPalette, swatches } from "./palette.js";
import { Projection, TimeScale } from "./scale.js";
import { composeScene } from "./scene.js";
import { timelineStyles } from "./styles.js";
import { ticksOf } from "./ticks.js";
import { tooltipText } from "./tooltip.js";
import { FIT, type Viewport, follow, frame, pan, rangeOf, zoom } from "./viewport.js";

const LAYOUT: ListLayout = { rowPx: LANE_PX, headerPx: AXIS_PX };
/** Kept free on the right, so that the plot does not shift when a scroll bar appears. */
const SCROLLBAR_PX = 12;
const ZOOM_STEP = 1.6;
const PAN_STEP = 0.15;
const TOOLTIP_PX = 280;

/** `<swarm-timeline>`: one session's agents as swimlanes on a common clock. */
export class SwarmTimeline extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, timelineStyles];

  readonly #outline = new Outline(this);
  readonly #list = new VirtualList<OutlineRow>(this);
  readonly #rows = new Memo<OutlineRow[]>();
  readonly #periods = new Memo<Period[]>();
  readonly #perSession = new Memo<{ viewport: Viewport; lanes: Lanes; revealed: string | null }>();
  readonly #gestures = new Gestures({
    shareAt: (clientX) => (clientX - this.getBoundingClientRect().left - this.#gutterPx) / this.#plotPx,
    zoom: (factor, about) => this.#steer((viewport, scale) => zoom(viewport, scale, factor, about)),
    pan: (share) => this.#steer((viewport, scale) => pan(viewport, scale, share)),
  });
  #palette: Palette | null = null;
  /** Null when there is nothing dated to draw. */
  #projection: Projection | null = null;
  #scene: PaintedLane[] = [];
  /** Null when nothing in the session is running. */
  #liveMs: number | null = null;
  /** Relative to the element. */
  #hover: { key: string; xPx: number; yPx: number; low: boolean } | null = null;

  get #state() {
    const inputs = [this.swarm, this.shownSession?.id];
    return this.#perSession.get(inputs, () => ({ viewport: FIT, lanes: new Lanes(), revealed: null }));
  }

  get #gutterPx(): number {
    return Math.round(Math.max(112, Math.min(220, this.widthPx * 0.24)));
  }

  get #plotPx(): number {
    return Math.max(1, Math.floor(this.widthPx) - this.#gutterPx - OVERHANG_PX - SCROLLBAR_PX);
  }

  /** @internal */
  protected override willUpdate(): void {
    const { swarm, shownSession: session } = this;
    const outline = session ? this.#outline.rows(session.id) : null;
    const rows = this.#rows.get([outline], () => outline?.filter(({ node }) => isSelectable(node)) ?? []);
    this.#list.setRows(rows, LAYOUT);
    const state = this.#state;
    if (this.selected !== state.revealed && (this.selected === null || this.#list.reveal(this.selected))) {
      state.revealed = this.selected;
    }

    this.#projection = null;
    if (!swarm || !session || rows.length === 0) return;
    const periods = this.#periods.get([swarm, session.id, session.revision], () => swarm.periods(session.id));
    if (periods.length === 0) return;
    const nowMs = this.now();
    this.#liveMs = this.#isLive(session) ? nowMs : null;
    const scale = new TimeScale(periods, this.#liveMs ?? -Infinity);
    const projection = new Projection(scale, rangeOf(state.viewport, scale), this.#plotPx);
    this.#projection = projection;
    this.#scene = composeScene({
      swarm,
      lanes: state.lanes,
      rows: this.#list.shownRows,
      projection,
      nowMs,
      emphasised: [this.selected, this.#hover?.key],
    });
    if (state.lanes.behind) this.redraw();
    // The present moves on by half a pixel between two draws.
    if (this.#liveMs !== null) this.redrawIn(Math.min(1000, projection.unitsPerPx / 2));
  }

  /** @internal */
  protected override render(): TemplateResult {
    return html`${this.#renderBar()}${this.#projection ? this.#renderPlot() : this.#renderEmpty()}
    ${swatches(() => {
      this.#palette = null;
      this.redraw();
    })}`;
  }

  /** @internal */
  protected override updated(): void {
    const projection = this.#projection;
    const [axis, plot] = this.renderRoot.querySelectorAll("canvas");
    if (!projection || !axis || !plot) return;
    this.#palette ??= readPalette(this.renderRoot);
    const backdrop = { projection, palette: this.#palette, ticks: ticksOf(projection), nowMs: this.#liveMs };
    paintAxis(axis, backdrop);
    paintLanes(plot, backdrop, this.#scene);
  }

  /** @internal The theme may change while the element is hidden, when no transition tells of it. */
  protected override shouldUpdate(): boolean {
    if (this.widthPx === 0) this.#palette = null;
    return super.shouldUpdate();
  }

  #isLive({ status, mainId }: Session): boolean {
    return isActive(status) || Boolean(this.roster.agents.get(mainId ?? "")?.rollup.stalled);
  }

  #renderBar(): TemplateResult {
    const projection = this.#projection;
    const { mode } = this.#state.viewport;
    const range = projection && [0, projection.widthPx].map((px) => formatClock(projection.toTime(px))).join(" – ");
    return html`<div class="bar">
      <span class="caption">Timeline</span>
      <span class="range grow clip">${mode === "fit" ? "" : range}</span>
      <button
        class="square"
        aria-label="Zoom out"
        title="Zoom out (− or S)"
        ?disabled=${!projection}
        @click=${() => this.#zoom(1 / ZOOM_STEP)}
      >
        ${icon(ICONS.minus)}
      </button>
      <button
        class="square"
        aria-label="Zoom in"
        title="Zoom in (+, W, or Ctrl and the wheel)"
        ?disabled=${!projection}
        @click=${() => this.#zoom(ZOOM_STEP)}
      >
        ${icon(ICONS.plus)}
      </button>
      <button
        title="Show the whole session (0)"
        aria-pressed=${mode === "fit"}
        ?disabled=${!projection}
        @click=${() => this.#steer(() => FIT)}
      >
        Fit
      </button>
      <button
        title="Keep the present in view (L)"
        aria-pressed=${mode === "follow"}
        ?disabled=${!projection || this.#liveMs === null}
        @click=${this.#toggleFollow}
      >
        Follow
      </button>
    </div>`;
  }

  #renderEmpty(): TemplateResult {
    const undated = "These records carry no times, so there is nothing to put on a clock. The feed shows their order.";
    return html`<p class="empty">${this.#list.rows.length > 0 ? undated : this.#outline.emptyMessage}</p>`;
  }

  #renderPlot(): TemplateResult {
    const gestures = this.#gestures;
    return html`<div
        class="scroller"
        role="listbox"
        tabindex="0"
        aria-label="Timeline"
        aria-activedescendant=${this.#list.cursorId}
        .style=${`--gutter:${this.#gutterPx}px`}
        @wheel=${gestures.wheel}
        @pointerdown=${gestures.down}
        @pointerup=${gestures.up}
        @pointercancel=${gestures.up}
        @pointermove=${this.#onPointerMove}
        @pointerleave=${this.#endHover}
        @scroll=${this.#endHover}
        @click=${this.#onClick}
        @dblclick=${(event: Event) => this.#frame(this.#list.rowAt(event))}
        @keydown=${this.#onKey}
      >
        <div class="axis" aria-hidden="true"><canvas></canvas></div>
        ${this.#list.render((row, index) => this.#renderLane(row, index), html`<canvas aria-hidden="true"></canvas>`)}
      </div>
      ${this.#renderTooltip()}`;
  }

  #renderLane({ key, node, matched }: OutlineRow, index: number): TemplateResult {
    const subject = this.roster.subject(key)!;
    const name = displayName(subject);
    const depth = [...ancestorsOf(node)].filter(isSelectable).length;
    const when = subject.startedAt === null ? "no times" : `from ${formatClock(subject.startedAt)}`;
    return html`<div
      class="row ${key === this.#list.cursor ? "cursor" : ""}"
      role="option"
      id=${rowId(index)}
      data-index=${index}
      aria-posinset=${index + 1}
      aria-setsize=${this.#list.rows.length}
      aria-selected=${key === this.selected}
      aria-label="${name}, ${lookOf(subject.status).label}, ${when}, ${formatElapsed(subject, this.now)}"
    >
      <span class="label clip ${matched ? "" : "muted"}" title=${name} .style=${`--depth:${depth}`}>${name}</span>
      ${subject.startedAt === null ? html`<span class="note">No times</span>` : nothing}
    </div>`;
  }

  #renderTooltip(): TemplateResult | typeof nothing {
    if (!this.#hover) return nothing;
    const { key, xPx, yPx, low } = this.#hover;
    const lane = this.#scene[this.#list.shownRows.findIndex((row) => row.key === key)];
    const bar = lane && xPx >= this.#gutterPx && hitTest(lane, xPx - this.#gutterPx);
    if (!bar) return nothing;
    const left = Math.max(4, Math.min(xPx + 10, this.widthPx - TOOLTIP_PX - 4));
    const place = `left:${left}px;top:${yPx}px;max-width:${TOOLTIP_PX}px`;
    return html`<div class="tooltip ${low ? "above" : ""}" role="tooltip" .style=${place}>
      ${tooltipText(displayName(this.roster.subject(key)!), bar)}
    </div>`;
  }

  #onPointerMove(event: PointerEvent): void {
    const row = this.#gestures.move(event) ? undefined : this.#list.rowAt(event);
    const box = this.getBoundingClientRect();
    const yPx = event.clientY - box.top;
    this.#hover = row ? { key: row.key, xPx: event.clientX - box.left, yPx, low: yPx > box.height / 2 } : null;
    this.redraw();
  }

  #endHover(): void {
    if (this.#hover) this.redraw();
    this.#hover = null;
  }

  #onClick(event: MouseEvent): void {
    const row = this.#list.rowAt(event);
    if (row && !this.#gestures.dragged) this.choose(row.key);
  }

  #onKey(event: KeyboardEvent): void {
    const moved = this.#list.move(event);
    if (moved) return this.choose(moved.key);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const among = (...keys: string[]): boolean => keys.includes(key);
    if (among("+", "=", "w")) this.#zoom(ZOOM_STEP);
    else if (among("-", "s")) this.#zoom(1 / ZOOM_STEP);
    else if (among("arrowleft", "a")) this.#steer((viewport, scale) => pan(viewport, scale, -PAN_STEP));
    else if (among("arrowright", "d")) this.#steer((viewport, scale) => pan(viewport, scale, PAN_STEP));
    else if (among("0")) this.#steer(() => FIT);
    else if (among("l")) this.#toggleFollow();
    else if (among("f", "enter")) this.#frame(this.#list.cursorRow);
    else return;
    event.preventDefault();
  }

  #steer(change: (viewport: Viewport, scale: TimeScale) => Viewport): void {
    if (!this.#projection) return;
    this.#state.viewport = change(this.#state.viewport, this.#projection.scale);
    this.redraw();
  }

  #zoom(factor: number): void {
    this.#steer((viewport, scale) => zoom(viewport, scale, factor));
  }

  #toggleFollow(): void {
    this.#steer((viewport, scale) => (viewport.mode === "follow" ? pan(viewport, scale, 0) : follow(viewport, scale)));
  }

  /** Zooms to one lane's work. */
  #frame(row: OutlineRow | undefined): void {
    const subject = this.roster.subject(row?.key ?? null);
    if (!subject || subject.startedAt === null) return;
    const { startedAt, endedAt, lastEventAt, status } = subject;
    const endMs = isActive(status) ? this.now() : (endedAt ?? lastEventAt ?? startedAt);
    this.#steer((_, scale) => frame(scale, startedAt, endMs));
  }
}

define("swarm-timeline", SwarmTimeline);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-timeline": SwarmTimeline;
  }
}
