import { css } from "lit";

export const feedStyles = css`
  .item {
    --indent: min(var(--depth) * 15px, 25cqw);
    position: relative;
    padding: 0 12px 0 calc(6px + var(--indent));
  }
  /* One guide line for each subagent that the row is inside of. */
  .item::before {
    content: "";
    position: absolute;
    inset: 0 auto 0 6px;
    width: var(--indent);
    background: repeating-linear-gradient(90deg, transparent 0 7px, var(--_border) 7px 8px, transparent 8px 15px);
  }
  .row {
    cursor: default;
  }
  .chained {
    padding-left: calc(21px + var(--indent));
  }
  .line {
    display: flex;
    align-items: center;
    gap: 5px;
  }
  .divider {
    gap: 8px;
    padding: 9px 0 2px 6px;
  }
  .divider::after {
    content: "";
    flex: 1;
    border-top: 1px solid var(--_border);
  }
  .subagent {
    padding-block: 4px;
  }
  .name {
    font-weight: 600;
  }
  .gist {
    padding-left: 37px;
    color: var(--_muted);
    font-size: 12px;
  }
  .message,
  .earlier .more {
    margin: 0 0 0 6px;
  }
  .item:has(> .message),
  .earlier {
    padding-block: 3px;
  }

  .message {
    overflow-wrap: anywhere;
  }
  .prompt-entry,
  .error-entry {
    padding: 5px 9px 6px;
    border-radius: 6px;
    background: color-mix(in srgb, var(--_muted) 8%, transparent);
  }
  .error-entry {
    background: color-mix(in srgb, var(--_failed) 8%, transparent);
  }
  .notice-entry {
    color: var(--_muted);
    font-size: 12px;
  }
  .more {
    color: var(--_accent);
    font-size: 12px;
    cursor: pointer;
  }
`;
