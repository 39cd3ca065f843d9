// The tree's headings, which sort it. A narrow tree has a menu in their place.
import { type TemplateResult, html, nothing } from "lit";
import type { SwarmSort } from "../api.js";
import { ICONS, icon } from "../shared/icons.js";
import { type Column, nextSort } from "./columns.js";

export interface Head {
  columns: readonly Column[];
  sort: SwarmSort | null;
  setSort: (sort: SwarmSort | null) => void;
  /** Null when no row can be folded. */
  anyOpen: boolean | null;
  setAllOpen: (open: boolean) => void;
}

function foldButton({ anyOpen, setAllOpen }: Head, tabindex: number): TemplateResult {
  const label = anyOpen === false ? "Expand all" : "Collapse all";
  return html`<button
    class="square"
    tabindex=${tabindex}
    aria-label=${label}
    title=${label}
    ?hidden=${anyOpen === null}
    @click=${() => setAllOpen(!anyOpen)}
  >
    ${icon(anyOpen === false ? ICONS.unfold : ICONS.fold)}
  </button>`;
}

/** The headings are one tab stop, in which the arrows move. */
function onHeadKey(event: KeyboardEvent): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step === undefined) return;
  const buttons = [...(event.currentTarget as Element).querySelectorAll("button")].filter((button) =>
    button.checkVisibility(),
  );
  buttons[buttons.indexOf(event.target as HTMLButtonElement) + step]?.focus();
  event.preventDefault();
}

export function headRow(head: Head): TemplateResult {
  const { columns, sort, setSort } = head;
  const heading = (column: Column, index: number) => {
    const order = sort?.column !== column.id ? null : sort.descending ? "descending" : "ascending";
    return html`<span
      role="columnheader"
      class=${column.classes}
      part="heading column-${column.id}"
      aria-sort=${order ?? nothing}
      .style=${column.widthPx ? `width:${column.widthPx}px` : ""}
    >
      ${index === 0 ? foldButton(head, -1) : nothing}
      <button
        class="sort"
        tabindex=${index === 0 ? 0 : -1}
        title=${column.title ?? nothing}
        @click=${() => setSort(nextSort(sort, column))}
      >
        <span class="clip">${column.label}</span>${order ? icon(ICONS.down, order) : nothing}
      </button>
    </span>`;
  };
  return html`<div class="head caption" part="bar" role="row" aria-rowindex="1" @keydown=${onHeadKey}>
    ${columns.map(heading)}
  </div>`;
}

export function compactBar(head: Head): TemplateResult {
  const { columns, sort, setSort } = head;
  const onChange = (event: Event): void => {
    const column = columns[(event.target as HTMLSelectElement).selectedIndex - 1];
    setSort(column ? nextSort(null, column) : null);
  };
  return html`<div class="bar" part="bar">
    ${foldButton(head, 0)}<span class="grow"></span>
    <select aria-label="Sort by" @change=${onChange}>
      <option .selected=${!sort}>In order of starting</option>
      ${columns.map(({ id, label }) => html`<option .selected=${id === sort?.column}>By ${label}</option>`)}
    </select>
    <button
      class="square"
      aria-label="Reverse the order"
      title="Reverse the order"
      ?hidden=${!sort}
      @click=${() => sort && setSort({ ...sort, descending: !sort.descending })}
    >
      ${icon(ICONS.down, sort?.descending ? "" : "ascending")}
    </button>
  </div>`;
}
