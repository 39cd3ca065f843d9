// The theme's colours for the canvas. A canvas cannot use CSS variables, so hidden elements resolve them.
import { type TemplateResult, html } from "lit";

const COLOURS = [
  "bg",
  "text",
  "muted",
  "border",
  "accent",
  "running",
  "waiting",
  "stalled",
  "completed",
  "failed",
] as const;

export type Palette = Record<(typeof COLOURS)[number] | "font", string>;

/** Each swatch has a transition on its colour, whose end tells of any change of theme. */
export const swatches = (onChange: () => void): TemplateResult =>
  html`<div class="swatches spoken" aria-hidden="true" @transitionend=${onChange}>
    ${COLOURS.map((name) => html`<i .style=${`color:var(--_${name})`}></i>`)}
  </div>`;

export function readPalette(root: ParentNode): Palette {
  const styles = [...root.querySelectorAll(".swatches i")].map((swatch) => getComputedStyle(swatch));
  const colours = COLOURS.map((name, index) => [name, styles[index]!.color]);
  return { ...Object.fromEntries(colours), font: `500 10.5px ${styles[0]!.fontFamily}` };
}
