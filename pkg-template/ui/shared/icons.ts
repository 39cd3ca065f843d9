import { type TemplateResult, html } from "lit";

export const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

export const ICONS = {
  back: "M9.5 4.5L6 8l3.5 3.5",
  chevron: "M6.5 4.5L10 8l-3.5 3.5",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  down: "M8 3v10M4 9l4 4 4-4",
  fold: "M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10",
  unfold: "M5 5l3-3 3 3M5 11l3 3 3-3M3 8h10",
  grow: "M9.5 2.5h4v4M13.5 2.5L9.5 6.5M6.5 13.5h-4v-4M2.5 13.5l4-4",
  shrink: "M13.5 6.5h-4v-4M9.5 6.5l4-4M2.5 9.5h4v4M6.5 9.5l-4 4",
  child: "M4 2.5v5a2.5 2.5 0 0 0 2.5 2.5H13M10 7l3 3-3 3",
  path: "M2 4h4v4h4v4h4",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5-8 5z",
  restore: "M3 3v3.5h3.5M3.3 6.3A5 5 0 1 1 3.4 10",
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
