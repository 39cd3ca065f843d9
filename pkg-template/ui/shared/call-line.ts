import { type TemplateResult, css, html } from "lit";
import type { ToolPair } from "../../model/rows.js";
import { formatDuration } from "../../text/figures.js";
import { twisty } from "./icons.js";
import { toolMark } from "./status.js";

/** The content of a `.call-line`: one tool call, which opens to its input and output. */
export const callLine = ({ name, status, durationMs, call, result }: ToolPair, open: boolean): TemplateResult =>
  html`${twisty(open)}${toolMark(status)}
    <span class="tool clip">${name ?? "Result"}</span>
    <span class="code clip grow muted">${(call ?? result)?.preview}</span>
    <span class="aside">${durationMs === null ? "" : formatDuration(durationMs)}</span>`;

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
  .call-texts {
    padding-left: 17px;
  }
`;
