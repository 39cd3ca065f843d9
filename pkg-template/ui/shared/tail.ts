// Keeps the end of a growing list in view, until the reader goes elsewhere.
import { type ReactiveController, type TemplateResult, html } from "lit";
import type { SwarmElement } from "./element.js";
import { ICONS, icon } from "./icons.js";
import type { VirtualList } from "./virtual-list.js";

/** This close to the end counts as being at it. */
const END_SLACK_PX = 4;

type List = Pick<VirtualList<{ key: string }>, "rows" | "scroller" | "revealing" | "takeReadersScroll" | "scrollTo">;

/** Make it after its list, and give it the scroller's `scroll` events. */
export class Tail implements ReactiveController {
  /** Whether new rows scroll into view. */
  following = false;
  /** False while the list stops short of what there is, so that its end is not the tail. */
  reachesEnd = true;

  readonly #host: SwarmElement;
  readonly #list: List;
  /** Whether the reader has moved, or been moved to something, since the list was opened. */
  #placed = false;
  #rewinding = false;

  constructor(host: SwarmElement, list: List) {
    this.#host = host;
    this.#list = list;
    host.addController(this);
  }

  /** Starts at the top of another list. */
  reset(): void {
    this.following = this.#placed = false;
    this.#rewinding = true;
  }

  /** Follows, unless the reader has a place. A session may prove to be live only once its history is read. */
  offer(): void {
    if (!this.#placed) this.following = true;
  }

  set(following: boolean): void {
    this.following = following;
    this.#placed = true;
    this.#rewinding = false;
    this.#host.redraw();
  }

  hostUpdated(): void {
    if (!this.#list.scroller) return;
    if (this.following) this.#list.scrollTo(Infinity);
    else if (this.#rewinding) this.#list.scrollTo(0);
    this.#rewinding = false;
  }

  /** Scrolling up leaves the tail, and scrolling down to the end takes it up again. */
  readonly onScroll = (event: Event): void => {
    const { scroller, revealing } = this.#list;
    // A scroll is reported a frame late, when its list may be gone or hidden.
    if (event.target !== scroller || !scroller?.clientHeight) return;
    const movedPx = this.#list.takeReadersScroll();
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight <= END_SLACK_PX;
    if (movedPx < 0 && !atEnd) this.set(false);
    else if (movedPx > 0 && !this.following) this.set(atEnd && this.reachesEnd && !revealing);
  };

  button(): TemplateResult {
    return html`<button
      part="latest"
      aria-pressed=${this.following}
      ?disabled=${this.#list.rows.length === 0}
      title="Keep the latest entry in view (End)"
      @click=${() => this.set(!this.following)}
    >
      ${icon(ICONS.down)}Latest
    </button>`;
  }
}
