import { type TemplateResult, html } from "lit";

export const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

export const ICONS = {
  chevron: "M6.5 4.5L10 8l-3.5 3.5",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  down: "M8 3v10M4 9l4 4 4-4",
  minus: "M4 8h8",
  plus: "M4 8h8M8 4v8",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
} as const;

/** A stroked path in a box of 16. */
export const icon = (path: string, classes = ""): TemplateResult =>
  html`<svg class="icon ${classes}" viewBox="0 0 16 16" aria-hidden="true"><path d=${path} /></svg>`;

/** The arrow of a row that opens, or the space for one. */
export const twisty = (open: boolean | null): TemplateResult =>
  html`<span class="twisty">${open === null ? "" : icon(ICONS.chevron, open ? "turned" : "")}</span>`;
