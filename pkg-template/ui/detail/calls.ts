import type { Entry, ToolPair } from "../../model/rows.js";

/** The tool calls in a stretch of history, the newest first, each with its result. */
export function callsIn(entries: readonly Entry[]): (ToolPair & { call: Entry })[] {
  const results = new Map(
    entries.filter(({ kind }) => kind === "tool-result").map((entry) => [entry.toolUseId, entry]),
  );
  return entries
    .filter(({ kind }) => kind === "tool-call")
    .map((call) => {
      const result = call.toolUseId === null ? null : (results.get(call.toolUseId) ?? null);
      const durationMs = call.at !== null && result?.at != null ? result.at - call.at : null;
      return {
        id: call.toolUseId,
        name: call.toolName,
        status: call.toolStatus ?? "running",
        durationMs,
        call,
        result,
      };
    })
    .toReversed();
}
