import { LitElement, type PropertyValues } from "lit";
import { property } from "lit/decorators.js";
import type { Swarm } from "../../model/api.js";
import type { Agent, Dispatch, Session } from "../../model/rows.js";
import type { SwarmFilter, SwarmModel, SwarmSelection, SwarmTime } from "../api.js";
import { unlessDisposed } from "./read.js";
import { Replay } from "./replay.js";
import { type Roster, rosterOf } from "./roster.js";

/** Registers an element, except on a server. A page may load two copies of the package; the first keeps the tag. */
export function define(tag: string, element: CustomElementConstructor): void {
  if (typeof customElements !== "undefined" && !customElements.get(tag)) customElements.define(tag, element);
}

/** What all the elements share: their properties, and drawing at most once a frame. */
export abstract class SwarmElement extends LitElement {
  /** The model to show. It reads back as it was given, though typed as the usual kind. */
  @property({ attribute: false })
  get swarm(): Swarm | null {
    return this.#given as Swarm | null;
  }
  set swarm(model: SwarmModel | null) {
    this.#given = model;
  }
  /** The id of the session to show. Without it: all in the tree, and the selection's or the newest elsewhere. */
  @property() session: string | null = null;
  /** The `id` of the selected agent or workflow. */
  @property() selected: string | null = null;
  /** Which agents to show. Assign a new object to change it. */
  @property({ attribute: false }) filter: SwarmFilter = {};
  /** The clock, in epoch milliseconds. Give it the model's `now` option. */
  @property({ attribute: false }) now: () => number = () => Date.now();
  /** Shows the swarm as it was at this instant, in epoch milliseconds. Null shows the present. */
  @property({ type: Number }) time: number | null = null;

  /** @internal Zero while the element is hidden. */
  widthPx = 0;
  /** @internal */
  heightPx = 0;
  /** @internal How often it has been shown after being hidden. */
  showings = 0;
  /** @internal The view that it is a pane of, whose past it shares. */
  view: SwarmElement | null = null;
  /** @internal The height at which all its content shows. */
  contentPx = 0;

  #replay: Replay | null = null;
  #given: SwarmModel | null = null;
  #followed: SwarmModel | null = null;
  #unsubscribe: (() => void) | undefined;
  #resizes: ResizeObserver | undefined;
  #frameRequested = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDue = Infinity;

  /** @internal */
  override connectedCallback(): void {
    super.connectedCallback();
    this.#resizes = new ResizeObserver(([entry]) => {
      if (this.widthPx === 0) this.showings++;
      this.widthPx = entry?.contentRect.width ?? 0;
      this.heightPx = entry?.contentRect.height ?? 0;
      this.redraw();
    });
    this.#resizes.observe(this);
  }

  /** @internal */
  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes?.disconnect();
    this.widthPx = 0;
    this.#follow(null);
    this.#closeReplay();
  }

  /** @internal Draws in the next frame. */
  readonly redraw = (): void => {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.requestUpdate();
    });
  };

  /** @internal Draws no later than this. Null asks for nothing. */
  redrawIn(delayMs: number | null): void {
    if (delayMs === null) return;
    if (delayMs < 16) return this.redraw();
    const due = performance.now() + delayMs;
    if (due >= this.#timerDue) return;
    clearTimeout(this.#timer);
    this.#timerDue = due;
    this.#timer = setTimeout(() => {
      this.#timerDue = Infinity;
      this.redraw();
    }, delayMs);
  }

  /** @internal The instant that is shown. */
  readonly shownNow = (): number => this.#shownReplay?.time ?? this.now();

  /** @internal The same for text that counts seconds. It draws again when the second changes. */
  readonly tickingNow = (): number => {
    const now = this.shownNow();
    if (!this.#shownReplay) this.redrawIn(1000 - (now % 1000));
    return now;
  };

  /** @internal What to read from: the model, or its past. */
  get model(): SwarmModel | null {
    return this.#shownReplay?.model ?? this.#given;
  }

  /** @internal */
  get present(): SwarmModel | null {
    return this.#given;
  }

  /** @internal */
  get inPast(): boolean {
    return this.#shownReplay !== null;
  }

  /** @internal */
  get roster(): Roster {
    return rosterOf(this.model);
  }

  /** @internal The session of an element that shows only one, as it is in the present. */
  get presentSession(): Session | undefined {
    const roster = rosterOf(this.#given);
    const id = this.session ?? roster.subject(this.selected)?.sessionId;
    return id === undefined ? roster.newestSession : roster.sessions.get(id);
  }

  /** @internal The same as it is shown. */
  get shownSession(): Session | undefined {
    const session = this.presentSession;
    return session && this.roster.sessions.get(session.id);
  }

  /** @internal The selection, or else the main agent. In the past there is none before the selection has started. */
  get subject(): Agent | Dispatch | undefined {
    const known = rosterOf(this.#given).subject(this.selected);
    return this.roster.subject(known?.id ?? this.shownSession?.mainId ?? null);
  }

  /** @internal */
  reportContent(heightPx: number): void {
    if (heightPx !== this.contentPx) this.view?.redraw();
    this.contentPx = heightPx;
  }

  /** @internal Moves in time on the user's behalf. */
  travel(time: number | null): void {
    if (time === this.time) return;
    this.time = time;
    const detail: SwarmTime = { time };
    this.dispatchEvent(new CustomEvent("swarm-time", { detail, bubbles: true, composed: true }));
  }

  /** @internal Selects on the user's behalf. */
  choose(id: string | null, sessionId = this.roster.subject(id)?.sessionId ?? this.session): void {
    this.selected = id;
    const detail: SwarmSelection = { id, sessionId };
    this.dispatchEvent(new CustomEvent("swarm-select", { detail, bubbles: true, composed: true }));
  }

  /** @internal */
  protected override shouldUpdate(): boolean {
    if (this.widthPx > 0) this.#seek();
    this.#follow(this.widthPx > 0 ? this.model : null);
    return this.widthPx > 0;
  }

  /** @internal When what had the focus goes, the focus stays in the element and does not fall to the page. */
  protected override update(changes: PropertyValues): void {
    const focused = this.shadowRoot?.activeElement;
    super.update(changes);
    if (focused && !focused.isConnected) this.takeFocus();
  }

  /** @internal */
  takeFocus(): void {
    this.renderRoot.querySelector<HTMLElement>(".scroller, .empty, input")?.focus({ preventScroll: true });
  }

  /** @internal A host may dispose of its model before it removes the element, which then keeps its last picture. */
  protected override performUpdate(): void {
    try {
      super.performUpdate();
    } catch (error) {
      unlessDisposed(error);
    }
  }

  get #shownReplay(): Replay | null {
    const replay = (this.view ?? this).#replay;
    return replay?.present === this.#given ? replay : null;
  }

  #seek(): void {
    const { time, session, present } = this;
    const wanted = !this.view && present?.at && time !== null && Number.isFinite(time);
    if (!wanted || this.#replay?.present !== present || this.#replay.sessionId !== session) this.#closeReplay();
    if (wanted) (this.#replay ??= new Replay(present, session)).seek(time);
  }

  #closeReplay(): void {
    this.#replay?.close();
    this.#replay = null;
  }

  #follow(swarm: SwarmModel | null): void {
    if (swarm === this.#followed) return;
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    this.#followed = swarm;
    this.#unsubscribe = swarm?.subscribe(this.redraw);
  }
}
