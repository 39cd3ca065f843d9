import { type TemplateResult, html } from "lit";

/** A row of tabs, which is one tab stop. */
export function tabList<Tab extends string>(
  tabs: readonly Tab[],
  chosen: Tab,
  show: (tab: Tab) => void,
): TemplateResult {
  const onKey = (event: KeyboardEvent): void => {
    const step = event.key === "ArrowRight" ? 1 : event.key === "ArrowLeft" ? tabs.length - 1 : 0;
    if (step > 0) show(tabs[(tabs.indexOf(chosen) + step) % tabs.length]!);
  };
  const button = (tab: Tab) =>
    html`<button
      role="tab"
      part="tab"
      aria-selected=${tab === chosen}
      tabindex=${tab === chosen ? 0 : -1}
      @click=${() => show(tab)}
    >
      ${tab}
    </button>`;
  return html`<div class="tabs" role="tablist" aria-label="Panes" @keydown=${onKey}>${tabs.map(button)}</div>`;
}
