// Long texts: read from their source on demand, and shown in full on request.
import { type TemplateResult, html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Entry } from "../../../model/rows.js";
import { formatExact } from "../../../text/figures.js";
import type { SwarmModel } from "../../api.js";
import type { SwarmElement } from "../element.js";
import { Memo } from "../memo.js";
import { diffBlock } from "./diff.js";
import { codeBlock } from "./highlight.js";
import { markdown } from "./markdown.js";
import { partsOf, plainText } from "./plain.js";

const KEPT_READINGS = 300;
/** A source can come back, as a server does. A text that was out of reach is read again when drawn this much later. */
const RETRY_MS = 5000;

/** How a text is set: as Markdown, as it is written, as a tool's output, as a diff, or as code in a language. */
export type TextStyle = "prose" | "plain" | "output" | "diff" | { language: string };

/** How much of a long text shows before it is asked for. */
export interface Fold {
  characters: number;
  lines: number;
}

const SHORT: Fold = { characters: 900, lines: 14 };

const DIFF: Fold = { characters: 2400, lines: 36 };

interface Reading {
  /** Undefined until the first read is over, and null when it is out of reach. */
  value: unknown;
  retryAt: number;
}

export const note = (text: string): TemplateResult => html`<p class="note">${text}</p>`;
export const OUT_OF_REACH = note("This is only a preview: the full text cannot be read from its source.");

export const keyOf = ({ agentRef, id, source, offset }: Entry): string => `${agentRef} ${id} ${source} ${offset}`;

/** Where a text is cut, at the end of a line if one is near. Its length when it is hardly longer than the fold. */
function foldAt(text: string, { characters, lines }: Fold): number {
  const starts = text.slice(0, characters * 1.5).split("\n", lines * 1.5 + 1);
  if (text.length <= characters * 1.5 && starts.length <= lines * 1.5) return text.length;
  const end = starts.slice(0, lines).join("\n").length;
  if (end <= characters) return end;
  const lineEnd = text.lastIndexOf("\n", characters);
  return lineEnd > characters * 0.7 ? lineEnd : characters - Number(/[\ud800-\udbff]/.test(text[characters - 1]!));
}

function set(raw: string, style: TextStyle): unknown {
  const text = plainText(raw);
  if (text.trim() === "") return note("(empty)");
  if (style === "diff") return diffBlock(text);
  if (typeof style === "object") return codeBlock(text, style.language);
  const parts = partsOf(text);
  // Output may be a file that begins with a tag of its own.
  if (style === "output" && parts.length > 1) return codeBlock(text.trimEnd());
  return parts.map(({ label, text: body }) => {
    const caption = label === null ? nothing : html`<div class="caption">${label}</div>`;
    if (style === "output") return [caption, codeBlock(body.trimEnd())];
    const content = style === "prose" ? markdown(body) : html`<p>${body}</p>`;
    return html`<div class="prose ${label === null ? "" : "labelled"}">${caption}${content}</div>`;
  });
}

export class Texts {
  readonly #host: SwarmElement;
  readonly #proseFold: Fold;
  readonly #state = new Memo<{ read: Map<string, Reading>; unfolded: Set<string> }>();
  readonly #onToggle: (() => void) | undefined;

  /** `onToggle` is called when the reader unfolds a text, or folds it. */
  constructor(host: SwarmElement, proseFold = SHORT, onToggle?: () => void) {
    this.#onToggle = onToggle;
    this.#host = host;
    this.#proseFold = proseFold;
  }

  /** An entry's whole text, or its preview while that is all there is. */
  entry(entry: Entry, style: TextStyle = "prose"): TemplateResult {
    if (!entry.truncated) return this.block(keyOf(entry), entry.preview, style);
    return this.whole(keyOf(entry), entry.preview, (model) => model.readText(entry), style);
  }

  /** What `reader` gives, or the preview while that is all there is. */
  whole(
    key: string,
    preview: string,
    reader: (model: SwarmModel) => Promise<string | null>,
    style: TextStyle = "prose",
  ): TemplateResult {
    const text = this.read(key, reader);
    const shown = text ?? (preview.endsWith("…") ? preview : `${preview}…`);
    return html`<div aria-busy=${text === undefined}>
      ${this.block(key, shown, style)}${text === null ? OUT_OF_REACH : nothing}
    </div>`;
  }

  /** A text that is at hand. A long one is folded until asked for. */
  block(key: string, text: string, style: TextStyle = "prose"): TemplateResult {
    const { unfolded } = this.#current;
    const end = foldAt(text, style === "prose" ? this.#proseFold : style === "diff" ? DIFF : SHORT);
    const folded = end < text.length && !unfolded.has(key);
    const toggle = (event: Event): void => {
      event.stopPropagation();
      if (!unfolded.delete(key)) unfolded.add(key);
      this.#onToggle?.();
      this.#host.redraw();
    };
    const label = folded ? `Show all ${formatExact(text.length)} characters` : "Show less";
    const content = () => set(folded ? text.slice(0, end) + (text[end] === "\n" ? "" : "…") : text, style);
    return html`${guard([text, folded, typeof style === "object" ? style.language : style], content)}
    ${end < text.length ? html`<button class="link" @click=${toggle}>${label}</button>` : nothing}`;
  }

  /** Opens a text that the reader was led to. */
  unfold(key: string): void {
    this.#current.unfolded.add(key);
  }

  /** What `reader` gives, kept under `key`: undefined until it has answered, and null when it cannot. */
  read<Value>(key: string, reader: (model: SwarmModel) => Promise<Value | null>): Value | null | undefined {
    const { model, now, redraw } = this.#host;
    const { read } = this.#current;
    const known = read.get(key);
    // The readings on screen are the last to go.
    if (known && read.delete(key)) read.set(key, known);
    if (model && !(known && now() < known.retryAt)) {
      if (read.size >= KEPT_READINGS) read.delete(read.keys().next().value!);
      read.set(key, { value: known?.value, retryAt: Infinity });
      void reader(model)
        .catch(() => null)
        .then((value) => {
          read.set(key, { value, retryAt: value === null ? now() + RETRY_MS : Infinity });
          redraw();
        });
    }
    return known?.value as Value | null | undefined;
  }

  get #current() {
    return this.#state.get([this.#host.swarm], () => ({ read: new Map(), unfolded: new Set() }));
  }
}
