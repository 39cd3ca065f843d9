import { type TemplateResult, html, nothing } from "lit";
import type { LaneCall, LaneSpan } from "../../model/rows.js";
import { formatDuration } from "../../text/figures.js";
import { lookOf, toolLabel } from "../shared/status.js";
import { formatClock } from "../shared/times.js";
import type { Bar } from "./layout.js";

const CAUSES = { spawn: "", retry: "A retry. ", continuation: "Continued after it had finished. " };

function describeSpan({ cause, end, inferred }: LaneSpan): string {
  const ending = inferred
    ? "No end was reported: the bar stops at its last record."
    : end === null
      ? "It has not ended."
      : "";
  return CAUSES[cause] + ending;
}

/** What a bar stands for. `name` is its lane's. */
export function tooltipText(name: string, { source, endMs }: Bar<LaneSpan | LaneCall>): TemplateResult {
  const isCall = "count" in source;
  const title = !isCall ? name : source.count > 1 ? `${source.count} calls, starting with ${source.name}` : source.name;
  const status = isCall ? toolLabel(source.status) : lookOf(source.status).label;
  const more = isCall ? source.preview : describeSpan(source);
  return html`<strong>${title}</strong>
    <div class="muted">${status} · ${formatDuration(endMs - source.start)} · from ${formatClock(source.start)}</div>
    ${more ? html`<div class=${isCall ? "code" : ""}>${more}</div>` : nothing}`;
}
