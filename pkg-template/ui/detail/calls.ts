// An agent's latest tool calls. One that is open stays, however many follow it.
import { type ReactiveController, type TemplateResult, html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Agent, Entry, ToolPair } from "../../model/rows.js";
import { formatExact } from "../../text/figures.js";
import type { SwarmModel } from "../api.js";
import { pairsIn } from "../shared/call-line.js";
import type { SwarmElement } from "../shared/element.js";
import { Memo } from "../shared/memo.js";
import { Read, whenAnswered } from "../shared/read.js";
import { callParts } from "../shared/text/call.js";
import { type Texts, note } from "../shared/text/texts.js";
import { section } from "./sections.js";

/** The calls shown at first are those among this many of the latest entries. */
const ENTRIES_PER_PAGE = 60;
/** Under a reader who has opened or asked for some, the list grows by up to this many entries before any leave it. */
const MOST_GROWTH = 1000;

type Call = ToolPair & { call: Entry };

interface Reading {
  limit: number;
  /** The agent's entries when the reader last opened a call or asked for more. */
  heldAt: number | null;
  /** By the id of the call's entry, as last seen. */
  open: Map<string, Call>;
}

export class Calls implements ReactiveController {
  readonly #host: SwarmElement;
  readonly #texts: Texts;
  readonly #latest: Read<{ calls: Map<string, Call>; hasEarlier: boolean }>;
  readonly #readings = new Memo<Reading>();
  #shownCalls: unknown;
  #held: { scroller: Element; texts: Element; topPx: number } | null = null;

  constructor(host: SwarmElement, texts: Texts) {
    this.#host = host;
    this.#texts = texts;
    this.#latest = new Read(host.redraw);
    host.addController(this);
  }

  /** New calls come in above an open one, which must not move for that. */
  hostUpdated(): void {
    const held = this.#held;
    this.#held = null;
    if (held?.texts.isConnected) held.scroller.scrollTop += held.texts.getBoundingClientRect().top - held.topPx;
  }

  #holdOpenCall(): void {
    const scroller = this.#host.renderRoot.querySelector(".scroller");
    for (const texts of scroller?.querySelectorAll(".call-texts") ?? []) {
      const [box, view] = [texts.getBoundingClientRect(), scroller!.getBoundingClientRect()];
      if (box.bottom > view.top && box.top < view.bottom) this.#held ??= { scroller: scroller!, texts, topPx: box.top };
    }
  }

  render(model: SwarmModel, agent: Agent): TemplateResult | typeof nothing {
    const { id, eventCount, failedToolCount, droppedEventCount } = agent;
    const subject = [this.#host.swarm, id];
    const reading = this.#readings.get(subject, () => ({ limit: ENTRIES_PER_PAGE, heldAt: null, open: new Map() }));
    const limit = reading.limit + Math.max(0, Math.min(MOST_GROWTH, eventCount - (reading.heldAt ?? eventCount)));
    const latest = this.#latest.get(subject, [agent, limit], () =>
      whenAnswered(model.history(id, { reverse: true, limit }), ({ items, next }) => ({
        calls: pairsIn(items),
        hasEarlier: next !== null,
      })),
    );
    if (!latest) return nothing;

    const { calls, hasEarlier } = latest;
    if (calls !== this.#shownCalls) this.#holdOpenCall();
    this.#shownCalls = calls;
    for (const key of reading.open.keys()) if (calls.has(key)) reading.open.set(key, calls.get(key)!);
    const now = this.#host.inPast ? this.#host.shownNow() : Infinity;
    const left = [...reading.open.values()].filter(({ call }) => !calls.has(call.id) && (call.at ?? now) <= now);
    const hold = (entries: number): void => {
      Object.assign(reading, { limit: entries, heldAt: eventCount });
      this.#host.redraw();
    };
    const row = (pair: Call) => {
      const open = reading.open.has(pair.call.id);
      const [line, body] = callParts(this.#texts, pair, open);
      const toggle = (): void => {
        if (!reading.open.delete(pair.call.id)) reading.open.set(pair.call.id, pair);
        hold(limit);
      };
      return html`${pair === left[0] ? note("Opened earlier; some calls in between are left out.") : nothing}
        <button class="call-line" part="call" aria-expanded=${open} @click=${toggle}>${line}</button>
        ${body}`;
    };
    const failed = failedToolCount > 0 ? ` (${formatExact(failedToolCount)} failed)` : "";
    return section(`Tool calls, latest first${failed}`, [
      repeat([...calls.values()].toReversed().concat(left), ({ call }) => call.id, row),
      hasEarlier ? html`<button class="link" @click=${() => hold(limit * 2)}>Show earlier calls</button>` : nothing,
      !hasEarlier && droppedEventCount > 0
        ? note(`Its oldest ${formatExact(droppedEventCount)} entries were not kept.`)
        : nothing,
    ]);
  }
}
