// The conditions under which `report` fails a CI job.
import { outlinesOf } from "../export/outline.js";
import { labelOf, sumCost } from "../export/summary.js";
import type { Snapshot, Status } from "../model/rows.js";
import { formatCost } from "../text/figures.js";
import { UsageError, choicesOf } from "./usage.js";

const STATUSES: Status[] = ["failed", "abandoned", "stopped", "stalled", "waiting", "running", "unknown"];
const MOST_NAMES = 5;

function withStatus(snapshot: Snapshot, status: Status): string[] {
  const rows = outlinesOf(snapshot).flatMap((outline) => outline.rows);
  const names = rows.filter(({ of }) => of.status === status && of.kind !== "internal").map((row) => labelOf(row).name);
  const rest = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
  return names.length > 0 ? [`--fail-on ${status}: ${names.slice(0, MOST_NAMES).join(", ")}${rest}.`] : [];
}

function overBudget({ sessions }: Snapshot, most: number): string[] {
  const cost = sumCost(sessions);
  // A sum of fractions may pass the limit by rounding alone.
  if (cost && cost.usd > most + 1e-9) return [`--max-cost ${most}: the cost is ${formatCost(cost)}.`];
  if (cost && !cost.partial) return [];
  const known = cost ? `at least ${formatCost({ ...cost, partial: false })}, but part of it is unknown` : "unknown";
  return [
    `--max-cost ${most} cannot be checked: the cost is ${known}. Give all transcripts, and --prices for missing rates.`,
  ];
}

/** Reads the flags, and gives the function that says what a run fails. */
export function gatesOf(failOn: string[] | undefined, maxCost: string | undefined): (snapshot: Snapshot) => string[] {
  const statuses = failOn ? choicesOf("fail-on", failOn, STATUSES) : [];
  if (maxCost !== undefined && !/^(\d+\.?\d*|\.\d+)$/.test(maxCost)) {
    throw new UsageError(`--max-cost takes US dollars, such as 2.50, not "${maxCost}".`);
  }
  return (snapshot) => [
    ...statuses.flatMap((status) => withStatus(snapshot, status)),
    ...(maxCost === undefined ? [] : overBudget(snapshot, Number(maxCost))),
  ];
}
