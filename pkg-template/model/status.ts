// The two groups of statuses. `idle` and `unknown` are in neither.
import type { Status } from "./rows.js";

/** Whether its clock is still running. */
export const isActive = (status: Status): boolean =>
  status === "running" || status === "waiting" || status === "stalled";

export const isEnded = (status: Status): boolean =>
  status === "completed" || status === "failed" || status === "stopped" || status === "abandoned";
