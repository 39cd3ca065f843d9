import { type TemplateResult, html, nothing } from "lit";
import type { LaneCall, LaneSpan } from "../../model/rows.js";
import { formatDuration } from "../../text/figures.js";
import { lookOf, toolLabel } from "../shared/status.js";
import { plainLine } from "../shared/text/plain.js";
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

/** How several calls drawn as one went, and the first of those that gave them their status. */
function describeMerged({ status, count }: LaneCall, apart: readonly LaneCall[] | undefined): [string, string] {
  const label = toolLabel(status);
  if (status === "ok") return [`All ${label.toLowerCase()}`, ""];
  const those = apart?.filter((call) => call.status === status) ?? [];
  const [first] = those;
  if (!first) return [`At least one ${label.toLowerCase()}`, ""];
  return [`${those.length} of ${count} ${label.toLowerCase()}`, `${first.name} ${first.preview}`];
}

/** What a bar stands for. `name` is its lane's, and `apart` are the calls that it merges, once they have been read. */
export function tooltipText(
  name: string,
  { source, endMs }: Bar<LaneSpan | LaneCall>,
  apart?: readonly LaneCall[],
): TemplateResult {
  const isCall = "count" in source;
  const title = !isCall ? name : source.count > 1 ? `${source.count} calls, starting with ${source.name}` : source.name;
  const [status, more] = !isCall
    ? [lookOf(source.status).label, describeSpan(source)]
    : source.count > 1
      ? describeMerged(source, apart)
      : [toolLabel(source.status), source.preview];
  return html`<strong>${title}</strong>
    <div class="muted">${status} · ${formatDuration(endMs - source.start)} · from ${formatClock(source.start)}</div>
    ${more ? html`<div class=${isCall ? "code" : ""}>${plainLine(more)}</div>` : nothing}`;
}
