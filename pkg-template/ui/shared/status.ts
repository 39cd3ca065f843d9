// How statuses look and read. Each has its own shape and word, so that none depends on colour.
import { type TemplateResult, html } from "lit";
import type { Status, ToolStatus } from "../../model/rows.js";
import { RING, icon } from "./icons.js";

export type Tone = "running" | "waiting" | "stalled" | "completed" | "failed" | "muted";

interface Look {
  label: string;
  tone: Tone;
  /** Stroked, in a box of 16. */
  path: string;
}

const LOOKS: Record<Status, Look> = {
  running: { label: "Running", tone: "running", path: "M8 2a6 6 0 1 1-6 6" },
  waiting: { label: "Waiting", tone: "waiting", path: `${RING}M6.5 6v4M9.5 6v4` },
  stalled: { label: "Stalled", tone: "stalled", path: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01" },
  failed: { label: "Failed", tone: "failed", path: "M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5zM6 6l4 4M10 6l-4 4" },
  abandoned: { label: "Abandoned", tone: "muted", path: `${RING}M3.8 12.2l8.4-8.4` },
  stopped: { label: "Stopped", tone: "muted", path: `${RING}M6.5 6.5h3v3h-3zM8 7v2` },
  idle: { label: "Idle", tone: "muted", path: RING },
  completed: { label: "Completed", tone: "completed", path: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7` },
  unknown: { label: "Unknown", tone: "muted", path: `${RING}M6.4 6.6a1.6 1.6 0 1 1 1.6 1.9M8 10.9v.01` },
};

/** Every status, those that need attention first. */
export const STATUSES = Object.keys(LOOKS) as Status[];

/** A newer model may have statuses that these elements do not know. */
export const lookOf = (status: Status): Look => LOOKS[status] ?? LOOKS.unknown;

/** Decoration: put the label beside it. */
export const statusIcon = (status: Status): TemplateResult =>
  icon(lookOf(status).path, `${lookOf(status).tone} ${status === "running" ? "spin" : ""}`);

/** The icon with its label for assistive technology, where there is no room for the word. */
export const statusMark = (status: Status, label = lookOf(status).label): TemplateResult =>
  html`<span class="mark" role="img" aria-label=${label} title=${label}>${statusIcon(status)}</span>`;

const TOOL_LOOKS: Record<ToolStatus, [Status, string]> = {
  running: ["running", "Running"],
  ok: ["completed", "Succeeded"],
  error: ["failed", "Failed"],
  interrupted: ["stopped", "Interrupted"],
};

export const toolLabel = (status: ToolStatus): string => TOOL_LOOKS[status][1];
export const toolMark = (status: ToolStatus): TemplateResult => statusMark(...TOOL_LOOKS[status]);
