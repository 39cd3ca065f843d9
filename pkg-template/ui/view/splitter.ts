import { type TemplateResult, html } from "lit";

const MIN_PERCENT = 20;
const MAX_PERCENT = 80;
const KEY_STEP_PERCENT = 4;

/** The draggable line between the columns or the rows of its parent's grid. */
export function splitter(
  between: "columns" | "rows",
  percent: number,
  change: (percent: number) => void,
): TemplateResult {
  const columns = between === "columns";
  const set = (value: number): void => change(Math.max(MIN_PERCENT, Math.min(MAX_PERCENT, value)));
  const onDown = (event: PointerEvent): void => (event.currentTarget as Element).setPointerCapture(event.pointerId);
  const onMove = (event: PointerEvent): void => {
    const handle = event.currentTarget as Element;
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const box = handle.parentElement!.getBoundingClientRect();
    set(100 * (columns ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height));
  };
  const onKey = (event: KeyboardEvent): void => {
    const direction = (columns ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (direction < 0) return;
    event.preventDefault();
    set(percent + (direction === 0 ? -KEY_STEP_PERCENT : KEY_STEP_PERCENT));
  };
  return html`<div
    class="splitter ${between}"
    role="separator"
    tabindex="0"
    aria-label="Resize the ${between}"
    aria-orientation=${columns ? "vertical" : "horizontal"}
    aria-valuemin=${MIN_PERCENT}
    aria-valuemax=${MAX_PERCENT}
    aria-valuenow=${Math.round(percent)}
    @pointerdown=${onDown}
    @pointermove=${onMove}
    @keydown=${onKey}
  ></div>`;
}
