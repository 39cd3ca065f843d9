import { type TemplateResult, css, html } from "lit";
import type { Entry, ToolPair } from "../../model/rows.js";
import { formatDuration } from "../../text/figures.js";
import { twisty } from "./icons.js";
import { toolMark } from "./status.js";
import { plainLine } from "./text/plain.js";

/** An input with no telling argument is previewed as JSON, which reads better without its punctuation. */
function previewOf(entry: Entry | null): string {
  const line = plainLine(entry?.preview ?? "");
  if (!line.startsWith('{"')) return line === "{}" ? "" : line;
  return line
    .replace(/\[?\{?,?"(\w+)":/g, " $1: ")
    .replace(/\\n|[{}[\]"]/g, " ")
    .replace(/ +/g, " ")
    .trim();
}

/** The content of a `.call-line`: one tool call, which opens to its input and output. `title` replaces its preview. */
export const callLine = (
  { name, status, durationMs, call, result }: ToolPair,
  open: boolean,
  title?: string | null,
): TemplateResult =>
  html`${twisty(open)}${toolMark(status)}
    <span class="tool clip">${name ?? "Result"}</span>
    <span class="${title ? "" : "code"} clip grow muted">${title || previewOf(call ?? result)}</span>
    <span class="aside">${durationMs === null ? "" : formatDuration(durationMs)}</span>`;

/** Pairs the calls in a stretch of history with their results, by the id of the call's entry. */
export function pairsIn(entries: readonly Entry[]): Map<string, ToolPair & { call: Entry }> {
  const pairs = new Map<string, ToolPair & { call: Entry }>();
  const results = new Map<string | null, Entry>();
  for (const entry of entries) if (entry.kind === "tool-result") results.set(entry.toolUseId, entry);
  results.delete(null);
  for (const call of entries) {
    if (call.kind !== "tool-call") continue;
    const result = results.get(call.toolUseId) ?? null;
    const durationMs = call.at !== null && result?.at != null ? result.at - call.at : null;
    const status = result?.toolStatus ?? call.toolStatus ?? "running";
    pairs.set(call.id, { id: call.toolUseId, name: call.toolName, status, durationMs, call, result });
  }
  return pairs;
}

/** A result whose call is elsewhere. */
export const loneResult = (result: Entry): ToolPair => ({
  id: result.toolUseId,
  name: `${result.toolName ?? "A tool"} returned`,
  status: result.toolStatus ?? "ok",
  durationMs: null,
  call: null,
  result,
});

export const callLineStyles = css`
  .call-line {
    display: flex;
    align-items: center;
    gap: 5px;
    height: 24px;
    font-size: 12px;
  }
  .call-line .mark .icon {
    width: 13px;
    height: 13px;
  }
  .twisty {
    margin-right: -3px;
  }
  .tool {
    flex: none;
    max-width: 50%;
    color: var(--_text);
    font-weight: 500;
  }
  .aside {
    flex: none;
    color: var(--_muted);
    font-size: 11.5px;
    font-variant-numeric: tabular-nums;
  }
  button.call-line {
    display: flex;
    width: calc(100% + 8px);
    margin: 0 -4px;
    padding: 0 4px 0 0;
    text-align: left;
  }
`;
