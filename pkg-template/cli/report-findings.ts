// What the report says below a session's tree: where its time went, and which files its agents fought over.
import type { SwarmReads } from "../model/api.js";
import type { PathStep, Session } from "../model/rows.js";
import { formatDuration } from "../text/figures.js";

/** Of a longer path, the longest steps are shown. */
const MOST_STEPS = 8;

const lengthOf = ({ start, end }: PathStep): number => end - start;

function nameOf(model: SwarmReads, id: string): string {
  const agent = model.agent(id);
  return agent?.kind === "main" ? "main" : (agent?.name.slice(0, 60) ?? id);
}

function timeLines(model: SwarmReads, mainId: string): string[] {
  const timing = model.timing(mainId);
  if (!timing || timing.durationMs === 0) return [];
  const { modelMs, toolsMs, childrenMs, waitingMs, criticalPath: steps } = timing;
  const parts = Object.entries({ model: modelMs, tools: toolsMs, subagents: childrenMs, "a person": waitingMs });
  const time = parts.filter(([, ms]) => ms > 0).map(([what, ms]) => `${formatDuration(ms)} on ${what}`);
  if (steps.every(({ agentRef }) => agentRef === mainId)) return [`Time: ${time.join(", ")}`];
  const longest = new Set(steps.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, MOST_STEPS));
  const shown = steps.flatMap((step, index) => {
    if (longest.has(step)) return `${nameOf(model, step.agentRef)} ${formatDuration(lengthOf(step))}`;
    return index === 0 || longest.has(steps[index - 1] as PathStep) ? "…" : [];
  });
  return [`Time: ${time.join(", ")}`, `Critical path: ${shown.join(" → ")}`];
}

function conflictLines(model: SwarmReads, sessionId: string): string[] {
  const lines = model.files(sessionId).flatMap(({ path, uses, conflicts }) =>
    conflicts.map(({ agentRefs }) => {
      const changed = new Set(uses.filter((use) => use.action !== "read" && !use.failed).map((use) => use.agentRef));
      const names = agentRefs.map((id) => nameOf(model, id) + (changed.has(id) ? "" : " (tried)"));
      return `Conflict: ${path}, by ${names.join(" and ")}`;
    }),
  );
  return lines.length > 0 ? [...lines, "Changes made by shell commands are not seen."] : [];
}

/** They are not escaped. */
export const findingsOf = (model: SwarmReads, { id, mainId }: Session, withTiming: boolean): string[] => [
  ...(mainId === null || !withTiming ? [] : timeLines(model, mainId)),
  ...conflictLines(model, id),
];

/** The same as data. */
export const findingsAsData = (model: SwarmReads, { id, mainId }: Session): object => ({
  sessionId: id,
  timing: (mainId !== null && model.timing(mainId)) || null,
  conflictedFiles: model.files(id).filter(({ conflicts }) => conflicts.length > 0),
});
