// The scrubber and the play button, which move the timeline's `time`.
import { type TemplateResult, html } from "lit";
import { live } from "lit/directives/live.js";
import type { SwarmElement } from "../shared/element.js";
import { ICONS, icon } from "../shared/icons.js";
import { formatClock, formatDateTime } from "../shared/times.js";
import type { Projection, TimeScale } from "./scale.js";

const SPEEDS = [1, 5, 20, 100, 500, 2000];
/** Until a speed is chosen, it is the slowest that plays the whole session in this long. */
const WHOLE_PLAY_MS = 40_000;
/** A frame that came later than this, as in a hidden tab, counts for no more. */
const LONGEST_FRAME_MS = 500;
const STEPS = 1000;
const KEY_STEPS: Record<string, number | undefined> = { ArrowLeft: -10, ArrowDown: -10, ArrowRight: 10, ArrowUp: 10 };

export class Player {
  /** What the scrubber spans. The timeline sets it. */
  projection: Projection | null = null;
  /** While it plays, its next frame. */
  #frame: number | null = null;
  #speed: number | null = null;
  readonly #host: SwarmElement;

  constructor(host: SwarmElement) {
    this.#host = host;
    host.addController({ hostDisconnected: () => this.pause() });
  }

  get playing(): boolean {
    return this.#frame !== null;
  }

  pause(): void {
    if (this.#frame !== null) cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.#host.redraw();
  }

  /** From the present, it plays from the start. Idle gaps pass as quickly as they are drawn short. */
  readonly toggle = (): void => {
    const host = this.#host;
    if (this.playing || !this.projection) return this.pause();
    host.travel(host.time ?? this.projection.scale.toTime(0));
    let before: number | undefined;
    const step = (now: number): void => {
      const scale = this.projection?.scale;
      if (!scale || host.time === null) return this.pause();
      const playedMs = Math.min(LONGEST_FRAME_MS, now - (before ?? now)) * this.#speedOn(scale);
      before = now;
      this.#frame = requestAnimationFrame(step);
      if (playedMs > 0) this.#goTo(scale, scale.toUnits(host.time) + playedMs);
    };
    this.#frame = requestAnimationFrame(step);
    host.redraw();
  };

  render(projection: Projection): TemplateResult {
    const { time } = this.#host;
    const { scale, widthPx } = projection;
    const label = this.playing ? "Pause" : time === null ? "Replay from the start" : "Play";
    const share = time === null ? 1 : Math.max(0, Math.min(1, projection.toPx(time) / widthPx));
    const speed = this.#speedOn(scale);
    const setSpeed = (event: Event): void =>
      void (this.#speed = SPEEDS[(event.target as HTMLSelectElement).selectedIndex]!);
    const scrubTo = (steps: number): void => {
      this.pause();
      this.#goTo(scale, projection.fromUnits + (steps / STEPS) * widthPx * projection.unitsPerPx);
    };
    const onKey = (event: KeyboardEvent): void => {
      const steps = KEY_STEPS[event.key];
      const from =
        (projection.toPx(Math.min(this.#host.time ?? Infinity, scale.toTime(scale.totalUnits))) / widthPx) * STEPS;
      if (steps !== undefined) scrubTo(from + steps);
      else if (event.key === " ") this.toggle();
      else if (event.key === "End") this.#goTo(scale, Infinity);
      else return;
      event.preventDefault();
    };
    return html`<div class="player" part="player">
      <div class="controls">
        <button class="square" aria-label=${label} title="${label} (Space)" @click=${this.toggle}>
          ${icon(this.playing ? ICONS.pause : ICONS.play)}
        </button>
        <select aria-label="Speed" title="Speed" @change=${setSpeed}>
          ${SPEEDS.map((each) => html`<option .selected=${each === speed}>${each}×</option>`)}
        </select>
        <span class="instant clip">${time === null ? "Now" : formatClock(time)}</span>
      </div>
      <input
        type="range"
        aria-label="Time shown"
        aria-valuetext=${time === null ? "Now" : formatDateTime(time)}
        max=${STEPS}
        .value=${live(String(Math.round(share * STEPS)))}
        .style=${`--plot:${widthPx}px`}
        @input=${(event: Event) => scrubTo((event.target as HTMLInputElement).valueAsNumber)}
        @keydown=${onKey}
      />
    </div>`;
  }

  #speedOn({ totalUnits }: TimeScale): number {
    return this.#speed ?? SPEEDS.find((speed) => totalUnits / speed <= WHOLE_PLAY_MS) ?? SPEEDS.at(-1)!;
  }

  /** Beyond the session's end is the present. */
  #goTo(scale: TimeScale, units: number): void {
    if (units > scale.totalUnits) this.pause();
    this.#host.travel(units > scale.totalUnits ? null : scale.toTime(Math.max(0, units)));
  }
}
