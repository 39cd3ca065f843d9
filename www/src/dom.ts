/** An element that index.html is known to have. */
export const byId = <Found extends HTMLElement = HTMLElement>(id: string): Found =>
  document.getElementById(id) as Found;

/** A new element. Strings become text, never markup. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** Calls `act` with the value of a data attribute when an element that has it is clicked, and closes its menu. */
export function onClickOf(attribute: string, act: (value: string, element: HTMLElement) => void): void {
  for (const element of document.querySelectorAll<HTMLElement>(`[data-${attribute}]`)) {
    element.addEventListener("click", () => {
      element.closest<HTMLElement>("[popover]")?.hidePopover();
      act(element.dataset[attribute] ?? "", element);
    });
  }
}
