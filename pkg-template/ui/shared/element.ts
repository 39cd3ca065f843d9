import { LitElement } from "lit";
import { property } from "lit/decorators.js";
import type { Swarm } from "../../model/api.js";
import type { Session } from "../../model/rows.js";
import type { SwarmFilter, SwarmModel, SwarmSelection } from "../api.js";
import { unlessDisposed } from "./read.js";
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

  /** @internal Zero while the element is hidden. */
  widthPx = 0;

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
      this.widthPx = entry?.contentRect.width ?? 0;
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

  /** @internal Reads the clock for text that counts seconds, and draws again when the second changes. */
  readonly tickingNow = (): number => {
    const now = this.now();
    this.redrawIn(1000 - (now % 1000));
    return now;
  };

  /** @internal What to read from. */
  get model(): SwarmModel | null {
    return this.#given;
  }

  /** @internal */
  get roster(): Roster {
    return rosterOf(this.model);
  }

  /** @internal The session of an element that shows only one. */
  get shownSession(): Session | undefined {
    const { roster } = this;
    const id = this.session ?? roster.subject(this.selected)?.sessionId;
    return id === undefined ? roster.newestSession : roster.sessions.get(id);
  }

  /** @internal Selects on the user's behalf. */
  choose(id: string | null, sessionId = this.roster.subject(id)?.sessionId ?? this.session): void {
    this.selected = id;
    const detail: SwarmSelection = { id, sessionId };
    this.dispatchEvent(new CustomEvent("swarm-select", { detail, bubbles: true, composed: true }));
  }

  /** @internal */
  protected override shouldUpdate(): boolean {
    this.#follow(this.widthPx > 0 ? this.swarm : null);
    return this.widthPx > 0;
  }

  /** @internal A host may dispose of its model before it removes the element, which then keeps its last picture. */
  protected override performUpdate(): void {
    try {
      super.performUpdate();
    } catch (error) {
      unlessDisposed(error);
    }
  }

  #follow(swarm: SwarmModel | null): void {
    if (swarm === this.#followed) return;
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    this.#followed = swarm;
    this.#unsubscribe = swarm?.subscribe(this.redraw);
  }
}
