import { type TemplateResult, html } from "lit";

const KEY_STEP_PERCENT = 4;

export interface Split {
  name: "columns" | "tree" | "timeline";
  /** What is before the line, and takes its size from it. */
  pane: () => Element;
  percent: number;
  change: (percent: number) => void;
}

/** The draggable line after a column or a row of its parent's grid. */
export function splitter({ name, pane, percent, change }: Split): TemplateResult {
  const columns = name === "columns";
  const [least, most] = columns ? [20, 80] : [8, 75];
  /** Moves the line to a position in the window, and some steps on. */
  const place = (handle: Element, { x, y }: { x: number; y: number }, steps = 0): void => {
    const [grid, { left, top }] = [handle.parentElement!.getBoundingClientRect(), pane().getBoundingClientRect()];
    const share = columns ? (x - left) / grid.width : (y - top) / grid.height;
    change(Math.max(least, Math.min(most, 100 * share + steps * KEY_STEP_PERCENT)));
  };
  const onDown = (event: PointerEvent): void => (event.currentTarget as Element).setPointerCapture(event.pointerId);
  const onMove = (event: PointerEvent): void => {
    const handle = event.currentTarget as Element;
    if (handle.hasPointerCapture(event.pointerId)) place(handle, event);
  };
  const onKey = (event: KeyboardEvent): void => {
    const direction = (columns ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (direction < 0) return;
    event.preventDefault();
    const handle = event.currentTarget as Element;
    place(handle, handle.getBoundingClientRect(), direction === 0 ? -1 : 1);
  };
  return html`<div
    class="splitter after-${name}"
    role="separator"
    tabindex="0"
    aria-label="Resize the ${name}"
    aria-orientation=${columns ? "vertical" : "horizontal"}
    aria-valuemin=${least}
    aria-valuemax=${most}
    aria-valuenow=${Math.round(percent)}
    @pointerdown=${onDown}
    @pointermove=${onMove}
    @keydown=${onKey}
  ></div>`;
}
