// The filter: words, a chip for each status that occurs, and what is hidden by default.
import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { Status } from "../../model/rows.js";
import { formatExact } from "../../text/figures.js";
import type { SwarmFilter } from "../api.js";
import { ICONS, icon } from "../shared/icons.js";
import { STATUSES, lookOf, statusIcon } from "../shared/status.js";
import { formatClock } from "../shared/times.js";
import type { Census } from "../shared/census.js";

/** Says that the view is not of the present, and leads back. */
export const pastChip = (time: number, back: () => void): TemplateResult =>
  html`<button class="past" part="chip" @click=${back}>As of <b>${formatClock(time)}</b> · Back to now</button>`;

export function toolbar(
  filter: SwarmFilter,
  census: Census,
  change: (part: SwarmFilter) => void,
  more: unknown,
): TemplateResult {
  const chosen = filter.statuses ?? [];
  const statusChip = (status: Status): TemplateResult => {
    const pressed = chosen.includes(status);
    const statuses = pressed ? chosen.filter((other) => other !== status) : [...chosen, status];
    const [count, word] = [formatExact(census.statuses.get(status) ?? 0), lookOf(status).label.toLowerCase()];
    return html`<button
      part="chip"
      aria-pressed=${pressed}
      aria-label="${count} ${word}"
      title="Filter by status: ${word}"
      @click=${() => change({ statuses })}
    >
      ${statusIcon(status)}<b>${count}</b> <span class="word">${word}</span>
    </button>`;
  };
  const hiddenChip = (kind: "internal" | "dismissed") =>
    census[kind] > 0
      ? html`<button
          part="chip"
          aria-pressed=${filter[kind] ?? false}
          @click=${() => change({ [kind]: !filter[kind] })}
        >
          Show ${formatExact(census[kind])} ${kind}
        </button>`
      : nothing;

  const offered = STATUSES.filter((status) => census.statuses.has(status) || chosen.includes(status));
  return html`<div class="toolbar" part="toolbar" role="search" aria-label="Agents">
    <label class="search">
      ${icon(ICONS.search)}
      <input
        type="search"
        aria-label="Filter agents"
        placeholder="Filter by any text"
        spellcheck="false"
        .value=${live(filter.words ?? "")}
        @input=${(event: Event) => change({ words: (event.target as HTMLInputElement).value })}
      />
    </label>
    <div class="chips">${repeat(offered, String, statusChip)}${hiddenChip("internal")}${hiddenChip("dismissed")}</div>
    ${more}
  </div>`;
}
