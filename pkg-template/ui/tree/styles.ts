import { css } from "lit";

export const treeStyles = css`
  .row,
  .head {
    display: flex;
    align-items: center;
    padding: 0 12px 0 6px;
    white-space: nowrap;
  }
  .row {
    height: var(--row);
    contain: strict;
    cursor: default;
    user-select: none;
  }
  .head {
    position: sticky;
    z-index: 1;
    top: 0;
    height: 30px;
    border-bottom: 1px solid var(--_border);
    background: var(--_surface);
  }
  .head .agent {
    gap: 0;
  }
  .head > span:not(.agent) {
    display: flex;
  }
  .head :is(.time, .own, .total) {
    justify-content: end;
  }
  button.sort {
    flex: 0 1 auto;
    gap: 1px;
    padding: 0;
    background: none;
    font: inherit;
  }
  .head :is(.time, .own, .total) .sort {
    flex: none;
    flex-direction: row-reverse;
  }
  .agent .sort {
    padding-left: 4px;
  }
  [aria-sort] .sort {
    color: var(--_text);
  }
  .sort .icon {
    width: 10px;
    height: 10px;
  }
  .ascending {
    rotate: 180deg;
  }
  .bar {
    order: -1;
    padding-left: 4px;
  }

  .agent {
    display: flex;
    flex: 1;
    align-items: center;
    align-self: stretch;
    gap: 5px;
    position: relative;
    min-width: 0;
    padding-right: 8px;
    overflow: hidden;
  }
  .row .agent {
    --indent: min(var(--depth) * 15px, 22cqw);
    padding-left: var(--indent);
    /* One guide line for each level above. */
    background: repeating-linear-gradient(90deg, transparent 0 7px, var(--_border) 7px 8px, transparent 8px 15px) 0 0 /
      var(--indent) 100% no-repeat;
  }
  .twisty {
    margin-right: -3px;
  }
  .name {
    min-width: 3ch;
  }
  .root .name {
    font-weight: 600;
  }
  .dimmed .name,
  .row:not([data-status]) .name {
    color: var(--_muted);
  }
  .flag {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    font-size: 11.5px;
    font-weight: 600;
  }
  .flag .icon {
    width: 13px;
    height: 13px;
  }
  .buttons {
    display: none;
    flex: none;
    align-items: center;
    gap: 3px;
    margin-left: auto;
  }
  .row:is(:hover, :focus-within, [aria-selected="true"]) .buttons,
  .scroller:focus-within .cursor .buttons,
  .buttons:has(.restore) {
    display: flex;
  }
  .hosts {
    flex: none;
    padding-left: 14px;
  }
  .row .hosts {
    font-size: 12px;
  }

  .state {
    display: flex;
    flex: none;
    align-items: baseline;
    gap: 6px;
  }
  .row .state {
    font-size: 12px;
  }
  .activity {
    color: var(--_muted);
  }
  .time,
  .own,
  .total {
    flex: none;
    text-align: right;
  }
  .row :is(.time, .own, .total) {
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  .row :is(.time, .context, .tools, .tokens) {
    color: var(--_muted);
  }
  .row .total.cost {
    font-weight: 600;
  }
  .table .state {
    width: clamp(118px, 14cqw, 220px);
  }
  .table .time {
    width: 58px;
  }
  .tools {
    width: 46px;
  }
  .context {
    width: 62px;
  }
  .tokens {
    width: 58px;
  }
  .cost {
    width: 64px;
  }
  .total {
    width: 68px;
  }
  .scroller.unpriced .cost,
  .priced.snug .total.tools,
  .tight .context,
  .priced.close .total.tokens,
  .tight .tag:not(.dismissed) {
    display: none !important;
  }

  .compact .row {
    --indent: min(var(--depth) * 10px, 16cqw);
    display: grid;
    grid-template: "agent agent time" 22px "state phrase phrase" 16px / auto minmax(0, 1fr) auto;
    align-content: center;
    padding: 0 10px 0 calc(4px + var(--indent));
  }
  .compact .row .agent {
    grid-area: agent;
    padding-left: 0;
    background: none;
  }
  .compact .time {
    grid-area: time;
  }
  .compact .row .state {
    grid-area: state;
    max-width: 50cqw;
    padding: 0 8px 0 37px;
    font-size: 11.5px;
  }
  .compact .row:not([data-status]) .state {
    padding-left: 17px;
  }
  .host-phrase {
    display: flex;
    grid-column: 1 / -1;
    gap: 10px;
    padding-left: 37px;
    font-size: 11.5px;
    line-height: 16px;
  }
  .phrase {
    grid-area: phrase;
    color: var(--_muted);
    font-size: 11.5px;
    text-align: right;
  }
`;
