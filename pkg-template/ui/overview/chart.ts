// A bar for each day. Days are `YYYY-MM-DD`, and are counted as UTC dates so that each has 24 hours.
import { type TemplateResult, html, nothing } from "lit";
import type { UsageRow } from "../../model/rows.js";
import { COST, type Measure, TOKENS } from "./figures.js";

const DAY_MS = 86_400_000;
/** Over a longer stretch, the days without use are left out. */
const MOST_DAYS = 370;
const FEWEST_DAYS = 7;
const LABEL_PX = 120;

const SHORT = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
const LONG = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

export const formatDate = (day: string): string => LONG.format(Date.parse(day));

/** The local date of a time. */
export const dayOf = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** Every day of the range, or without one from the first day of use to the last. */
function daysToShow(used: readonly string[], range: readonly string[]): string[] {
  const times = [...used, ...range].map(Date.parse);
  const last = Math.max(...times);
  const count = Math.max(FEWEST_DAYS, (last - Math.min(...times)) / DAY_MS + 1);
  if (count > MOST_DAYS) return used.toSorted();
  return Array.from({ length: count }, (_, index) =>
    new Date(last - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

/** The least round number that is no less. */
function roundedUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount));
  return [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((step) => step * unit).find((round) => round >= amount) ?? amount;
}

function moveFocus(event: KeyboardEvent): void {
  const bars = [...(event.currentTarget as Element).querySelectorAll("button")];
  const at = bars.indexOf(event.target as HTMLButtonElement);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  bars[to]?.focus();
}

export interface Chart {
  rows: readonly UsageRow[];
  measure: Measure;
  /** The first and the last day, or nothing for all time. */
  range: readonly string[];
  widthPx: number;
  chosen: string | null | undefined;
  choose: (day: string) => void;
}

export function dayChart({ rows, measure, range, widthPx, chosen, choose }: Chart): unknown {
  const byDay = new Map(rows.flatMap((row) => (row.key.day ? [[row.key.day, row] as const] : [])));
  if (byDay.size === 0) return html`<p class="minor">The sources tell no dates.</p>`;
  const used = [...byDay.keys()].toSorted();
  const days = daysToShow(used, range);
  const top = roundedUp(Math.max(...[...byDay.values()].map(measure.of))) || 1;
  const labelEvery = Math.ceil((days.length * LABEL_PX) / widthPx);
  const tabStop = chosen && byDay.has(chosen) ? chosen : used.at(-1);
  const hasGaps = days.length === used.length && Date.parse(days.at(-1)!) - Date.parse(days[0]!) >= MOST_DAYS * DAY_MS;

  const bar = (day: string, row: UsageRow): TemplateResult => {
    const label = `${formatDate(day)}: ${row.cost ? `${COST.format(row)}, ` : ""}${TOKENS.format(row)} tokens`;
    return html`<button
      aria-label=${label}
      title=${label}
      aria-expanded=${day === chosen}
      tabindex=${day === tabStop ? 0 : -1}
      @click=${() => choose(day)}
    >
      <span class="fill" .style=${`height:${(measure.of(row) / top) * 100}%`}></span>
    </button>`;
  };
  const column = (day: string, index: number): TemplateResult => {
    const row = byDay.get(day);
    const isLabelled = (days.length - 1 - index) % labelEvery === Math.floor(labelEvery / 2);
    const label = (hasGaps ? LONG : SHORT).format(Date.parse(day));
    return html`<div class="day">
      ${row ? bar(day, row) : nothing}${isLabelled ? html`<span class="date" aria-hidden="true">${label}</span>` : nothing}
    </div>`;
  };
  const undated = rows.find(({ key }) => !key.day);
  return html`<div class="chart">
      <div class="axis" aria-hidden="true">
        ${[top, top / 2, 0].map((amount) => html`<span>${measure.formatAmount(amount)}</span>`)}
      </div>
      <div class="days" role="group" aria-label="${measure.name} by day" @keydown=${moveFocus}>${days.map(column)}</div>
    </div>
    ${hasGaps ? html`<p class="minor">Days without use are left out.</p>` : nothing}
    ${undated && measure.of(undated) > 0 ? html`<p class="minor">A further ${measure.format(undated)} has no date.</p>` : nothing}`;
}
