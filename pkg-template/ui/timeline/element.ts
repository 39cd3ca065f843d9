import { type TemplateResult, html, nothing } from "lit";
import type { LaneCall, LaneSpan, Period, Session } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { formatDuration } from "../../text/figures.js";
import { SwarmElement, define } from "../shared/element.js";
import { ancestorsOf, isSelectable } from "../shared/forest.js";
import { ICONS, icon } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { Outline, type OutlineRow, isNarrowing } from "../shared/outline.js";
import { Read, whenAnswered } from "../shared/read.js";
import { displayName, rosterOf } from "../shared/roster.js";
import { lookOf } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { formatClock, formatElapsed, formatRange } from "../shared/times.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { Gestures } from "./gestures.js";
import { Lanes } from "./lanes.js";
import { hitTest } from "./layout.js";
import { MARK_WORDS, Marks } from "./marks.js";
import { AXIS_PX, LANE_PX, OVERHANG_PX, type PaintedLane, paintAxis, paintLanes } from "./paint.js";
import { type Palette, readPalette, swatches } from "./palette.js";
import { Player } from "./player.js";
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
const BAR_PX = 30;
const PLAYER_PX = 29;
const TOOLTIP_PX = 280;

/** `<swarm-timeline>`: one session's agents as swimlanes on a common clock. */
export class SwarmTimeline extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, timelineStyles];

  readonly #outline = new Outline(this);
  readonly #list = new VirtualList<OutlineRow>(this);
  readonly #rows = new Memo<OutlineRow[]>();
  readonly #periods = new Read<Period[]>(this.redraw);
  readonly #merged = new Read<LaneCall[] | undefined>(this.redraw);
  readonly #marks = new Marks(this);
  readonly #player = new Player(this);
  readonly #perSession = new Memo<{ viewport: Viewport; lanes: Lanes; revealed: string | null }>();
  readonly #gestures = new Gestures({
    shareAt: (clientX) => (clientX - this.getBoundingClientRect().left - this.#gutterPx) / this.#plotPx,
    zoom: (factor, about) => this.#steer((viewport, scale) => zoom(viewport, scale, factor, about)),
    pan: (share) => this.#steer((viewport, scale) => pan(viewport, scale, share)),
  });
  #palette: Palette | null = null;
  /** Null when there is nothing dated to draw. */
  #projection: Projection | null = null;
  #undated = false;
  #scene: PaintedLane[] = [];
  /** Null when nothing in the session is running. */
  #liveMs: number | null = null;
  /** Relative to the element. */
  #hover: { key: string; xPx: number; yPx: number; low: boolean } | null = null;

  get #state() {
    const inputs = [this.swarm, this.presentSession?.id];
    return this.#perSession.get(inputs, () => ({ viewport: FIT, lanes: new Lanes(this.redraw), revealed: null }));
  }

  get #gutterPx(): number {
    return Math.round(Math.max(112, Math.min(220, this.widthPx * 0.24)));
  }

  get #plotPx(): number {
    return Math.max(1, Math.floor(this.widthPx) - this.#gutterPx - OVERHANG_PX - SCROLLBAR_PX);
  }

  /** @internal */
  protected override willUpdate(): void {
    const { model, present, presentSession: session } = this;
    const outline = session ? this.#outline.rows(session.id) : null;
    const rows = this.#rows.get([outline], () => outline?.filter(({ node }) => isSelectable(node)) ?? []);
    const narrowing = isNarrowing(this.filter);
    this.#list.setRows(rows, LAYOUT, narrowing);
    const chromePx = BAR_PX + AXIS_PX + (present?.at ? PLAYER_PX : 0);
    if (!narrowing && !this.inPast) this.reportContent(chromePx + Math.max(1, rows.length + 0.25) * LANE_PX);
    const state = this.#state;
    if (this.selected !== state.revealed && (this.selected === null || this.#list.reveal(this.selected))) {
      state.revealed = this.selected;
    }

    this.#projection = this.#player.projection = null;
    if (!model || !present || !session || (rows.length === 0 && !this.inPast)) return;
    // The axis is always the present's, so that it holds still under the scrubber.
    const periods = this.#periods.get([present, session.id], [session.revision], () => present.periods(session.id));
    this.#undated = periods?.length === 0;
    if (!periods?.length) return;
    const nowMs = this.shownNow();
    this.#liveMs = this.#isLive(session) ? this.now() : null;
    const scale = new TimeScale(periods, this.#liveMs ?? -Infinity, session.status === "running");
    if (this.#player.playing) this.#keepInView(scale);
    const projection = new Projection(scale, rangeOf(state.viewport, scale), this.#plotPx);
    this.#projection = this.#player.projection = projection;
    this.#scene = composeScene({
      model,
      lanes: state.lanes,
      marks: this.#marks,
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
    return html`${this.#renderBar()}${this.#projection ? this.#renderPlot(this.#projection) : this.#renderEmpty()}${this.#outline.notice()}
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
    return isActive(status) || Boolean(rosterOf(this.present).agents.get(mainId ?? "")?.rollup.stalled);
  }

  /** Turns the page when the playhead leaves a zoomed view. */
  #keepInView(scale: TimeScale): void {
    const state = this.#state;
    const [from, to] = rangeOf(state.viewport, scale);
    const share = (scale.toUnits(this.time ?? Infinity) - from) / (to - from);
    if (this.time !== null && (share < 0 || share > 1)) state.viewport = pan(state.viewport, scale, share - PAN_STEP);
  }

  #renderBar(): TemplateResult {
    const projection = this.#projection;
    const { mode } = this.#state.viewport;
    const range = projection && formatRange(projection.toTime(0), projection.toTime(projection.widthPx));
    return html`<div class="bar" part="bar">
      <span class="caption">Timeline</span>
      <span class="range grow clip">${mode === "fit" ? "" : range}</span>
      ${this.#marks.buttons(!projection)}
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
    const text = this.#list.rows.length === 0 ? this.#outline.emptyMessage : this.#undated ? undated : "";
    return html`<p class="empty" part="empty" tabindex="-1">${text}</p>`;
  }

  #renderPlot(projection: Projection): TemplateResult {
    const gestures = this.#gestures;
    const headPx = this.time === null ? NaN : projection.toPx(this.time);
    const playhead = html`<div class="playhead" .style=${`left:${this.#gutterPx + Math.max(0, headPx)}px`}></div>`;
    return html`<div class="plot" .style=${`--gutter:${this.#gutterPx}px`}>
        <div
          class="scroller"
          role="listbox"
          tabindex="0"
          aria-label="Timeline"
          aria-activedescendant=${this.#list.cursorId}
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
        ${this.inPast && headPx <= projection.widthPx ? playhead : nothing}
        ${this.present?.at ? this.#player.render(projection) : nothing}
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
      part="lane"
      role="option"
      id=${rowId(index)}
      data-index=${index}
      aria-posinset=${index + 1}
      aria-setsize=${this.#list.rows.length}
      aria-selected=${key === this.selected}
      aria-label="${name}, ${lookOf(subject.status).label}, ${when}, ${formatElapsed(subject, this.shownNow)}"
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
    const plotPx = xPx - this.#gutterPx;
    const marks = lane.marks.filter(({ leftPx, rightPx }) => plotPx >= leftPx && plotPx <= rightPx);
    const left = Math.max(4, Math.min(xPx + 10, this.widthPx - TOOLTIP_PX - 4));
    const place = `left:${left}px;top:${yPx}px;max-width:${TOOLTIP_PX}px`;
    return html`<div class="tooltip ${low ? "above" : ""}" part="tooltip" role="tooltip" .style=${place}>
      ${tooltipText(displayName(this.roster.subject(key)!), bar, this.#callsIn(key, bar.source))}
      ${marks.map(({ source, endMs }) => html`<div>${MARK_WORDS[source.kind]} · ${formatDuration(endMs - source.start)}</div>`)}
    </div>`;
  }

  /** The calls that a bar merges, when it matters which of them gave it its status. */
  #callsIn(id: string, source: LaneSpan | LaneCall): LaneCall[] | undefined {
    if (!("count" in source) || source.count === 1 || source.status === "ok") return undefined;
    const { start, end, count, status } = source;
    return this.#merged.get([this.model, id, start, count, status], [], () =>
      whenAnswered(this.model!.lane(id, { from: start, to: end ?? undefined }), (lane) =>
        lane?.calls.filter((call) => call.start >= start).slice(0, count),
      ),
    );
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
    else if (among(" ") && this.present?.at) this.#player.toggle();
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
    const endMs = isActive(status) ? this.shownNow() : (endedAt ?? lastEventAt ?? startedAt);
    this.#steer((_, scale) => frame(scale, startedAt, endMs));
  }
}

define("swarm-timeline", SwarmTimeline);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-timeline": SwarmTimeline;
  }
}
