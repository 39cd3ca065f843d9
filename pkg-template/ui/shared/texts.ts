// Long texts: read from their source on demand, and shown in full on request.
import { type TemplateResult, html, nothing } from "lit";
import type { Swarm } from "../../model/api.js";
import type { Entry } from "../../model/rows.js";
import { formatExact } from "../../text/figures.js";
import type { SwarmElement } from "./element.js";
import { Memo } from "./memo.js";

const FOLDED_CHARACTERS = 900;
const KEPT_TEXTS = 200;
/** A source can come back, as a server does. A text that was out of reach is read again when drawn this much later. */
const RETRY_MS = 5000;

type Reader = (swarm: Swarm) => Promise<string | null>;

interface Reading {
  /** Undefined until the first read is over, and null when it is out of reach. */
  text: string | null | undefined;
  retryAt: number;
}

const note = (text: string): TemplateResult => html`<p class="note">${text}</p>`;

export class Texts {
  readonly #host: SwarmElement;
  readonly #state = new Memo<{ read: Map<string, Reading>; unfolded: Set<string> }>();

  constructor(host: SwarmElement) {
    this.#host = host;
  }

  /** An entry's whole text, or its preview while that is all there is. */
  entry(entry: Entry, classes = ""): TemplateResult {
    const key = `${entry.agentRef} ${entry.id} ${entry.source} ${entry.offset}`;
    if (!entry.truncated) return this.block(key, entry.preview, classes);
    return this.whole(key, entry.preview, (swarm) => swarm.readText(entry), classes);
  }

  /** What `reader` gives, or the preview while that is all there is. */
  whole(key: string, preview: string, reader: Reader, classes = ""): TemplateResult {
    const text = this.#read(key, reader);
    return html`${this.block(key, text ?? preview, classes)}
    ${text === undefined ? note("Reading the full text…") : nothing}
    ${text === null ? note("This is only a preview: the full text cannot be read from its source.") : nothing}`;
  }

  /** A text that is at hand. A long one is folded until asked for. */
  block(key: string, text: string, classes = ""): TemplateResult {
    const { unfolded } = this.#current;
    const long = text.length > FOLDED_CHARACTERS * 1.5;
    const folded = long && !unfolded.has(key);
    const toggle = (event: Event): void => {
      event.stopPropagation();
      if (!unfolded.delete(key)) unfolded.add(key);
      this.#host.redraw();
    };
    const shown = folded ? `${text.slice(0, FOLDED_CHARACTERS).replace(/[\ud800-\udbff]$/, "")}…` : text;
    const label = folded ? `Show all ${formatExact(text.length)} characters` : "Show less";
    return html`<div class="text ${classes}">${shown || "(empty)"}</div>
      ${long ? html`<button class="link" @click=${toggle}>${label}</button>` : nothing}`;
  }

  /** A tool call's input and output. */
  call(call: Entry | null, result: Entry | null): TemplateResult {
    const part = (label: string, entry: Entry | null) =>
      entry
        ? html`<div class="caption">${label}</div>
            ${this.entry(entry, "code")}`
        : nothing;
    return html`<div class="call-texts">${part("Input", call)}${part("Output", result)}</div>`;
  }

  get #current() {
    return this.#state.get([this.#host.swarm], () => ({ read: new Map(), unfolded: new Set() }));
  }

  #read(key: string, reader: Reader): string | null | undefined {
    const { swarm, now, redraw } = this.#host;
    const { read } = this.#current;
    const known = read.get(key);
    if (!swarm || (known && now() < known.retryAt)) return known?.text;
    if (!known && read.size >= KEPT_TEXTS) read.delete(read.keys().next().value!);
    read.set(key, { text: known?.text, retryAt: Infinity });
    void reader(swarm)
      .catch(() => null)
      .then((text) => {
        read.set(key, { text, retryAt: text === null ? now() + RETRY_MS : Infinity });
        redraw();
      });
    return known?.text;
  }
}
