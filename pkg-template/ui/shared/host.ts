// What a host adds to the elements. A callback that throws is reported, and costs only its own cell or button.
import { type TemplateResult, html } from "lit";
import type { Agent, Dispatch } from "../../model/rows.js";
import type { SwarmAction } from "../api.js";

const reported = new WeakSet<object>();

/** Each `owner` is reported once, since a row is drawn again and again. */
export function attempt<Value>(owner: object, callback: () => Value): Value | undefined {
  try {
    return callback();
  } catch (error) {
    if (!reported.has(owner)) reportError(error);
    reported.add(owner);
    return undefined;
  }
}

export function actionButtons(
  actions: readonly SwarmAction[],
  row: Agent | Dispatch,
  tabbable = true,
): TemplateResult[] {
  return actions
    .filter((action) => attempt(action, () => action.when?.(row) ?? true))
    .map(
      (action) =>
        html`<button
          class="action"
          part="action action-${action.id}"
          tabindex=${tabbable ? 0 : -1}
          aria-label="${action.label}: ${row.name}"
          @click=${() => action.run(row)}
        >
          ${action.label}
        </button>`,
    );
}
