import { css } from "lit";

export const transcriptStyles = css`
  .bar {
    gap: 4px;
  }
  .bar h2 {
    flex: 0 1 auto;
    min-width: 3ch;
  }
  .bar b {
    font-variant-numeric: tabular-nums;
    font-weight: 600;
  }
  @container (width < 640px) {
    .word {
      display: none;
    }
  }
  .item {
    display: flow-root;
    /* Lines of prose stay short enough to read in a wide pane. */
    padding: 0 max(14px, (100cqw - 920px) / 2);
  }
  .item[data-index="0"] {
    padding-top: 8px;
  }
  .item.last {
    padding-bottom: 16px;
  }
  .item.cursor {
    background: var(--_selected);
    box-shadow: inset 2px 0 var(--_accent);
  }
  .scroller:focus-visible .cursor {
    outline: none;
  }
  .line {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  .said,
  .card,
  .outcome {
    margin: 6px 0;
    font-size: 13.5px;
    line-height: 20px;
  }
  .card {
    padding: 7px 12px 9px;
    border-radius: 7px;
  }
  .prompt {
    background: color-mix(in srgb, var(--_accent) 6%, var(--_bg));
    box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--_accent) 16%, var(--_bg));
  }
  .error {
    background: color-mix(in srgb, var(--_failed) 6%, var(--_bg));
  }
  .outcome:not(.card) {
    padding-top: 7px;
    border-top: 1px solid var(--_border);
  }
  .outcome strong {
    font-weight: 600;
  }
  .folded {
    padding: 0 0 6px 17px;
  }
  .divider {
    padding-top: 10px;
  }
  .divider::after {
    content: "";
    flex: 1;
    border-top: 1px solid var(--_border);
  }
  button.child {
    display: flex;
    gap: 8px;
    width: 100%;
    height: auto;
    margin: 2px 0 6px;
    padding: 5px 6px 5px 10px;
    border: 1px solid var(--_border);
    border-radius: 7px;
    text-align: left;
  }
  .name {
    color: var(--_text);
    font-size: 13px;
    font-weight: 600;
  }
  .gist {
    display: block;
  }
`;
