import { css } from "lit";

export const overviewStyles = css`
  .head {
    justify-content: space-between;
  }
  .choices {
    display: flex;
    gap: 2px;
  }
  .scroller {
    padding: 16px 20px 24px;
  }
  td:not([colspan]),
  .share {
    font-variant-numeric: tabular-nums;
  }
  .totals {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 40px;
    margin: 0 0 20px;
  }
  dd {
    margin: 0;
    font-size: 22px;
    font-weight: 600;
    line-height: 30px;
  }
  h2 {
    margin-bottom: 6px;
  }
  p.minor {
    margin: 4px 0 0;
  }

  .chart {
    display: flex;
    gap: 8px;
    height: 170px;
    margin: 16px 0 40px;
    color: var(--_muted);
    font-size: 11px;
  }
  .chart + p.minor {
    margin-top: -16px;
  }
  p.minor + h2 {
    margin-top: 12px;
  }
  .axis {
    display: flex;
    flex-direction: column;
    justify-content: space-between;
    margin-block: -9px;
    text-align: right;
  }
  .days {
    display: flex;
    flex: 1;
    min-width: 0;
    border-block: 1px solid var(--_border);
    background: linear-gradient(var(--_border) 0 0) center / 100% 1px no-repeat;
  }
  .day {
    flex: 1;
    position: relative;
    min-width: 0;
  }
  .day button {
    align-items: end;
    position: absolute;
    inset: 0;
    min-width: 0;
    width: 100%;
    height: 100%;
    padding: 0;
    border-radius: 0;
  }
  .day button[aria-expanded="true"] {
    background: var(--_selected);
  }
  .fill {
    width: 72%;
    max-width: 64px;
    min-height: 2px;
    border-radius: 2px 2px 0 0;
    background: var(--_accent);
    forced-color-adjust: none;
  }
  .date {
    position: absolute;
    top: calc(100% + 3px);
    left: 50%;
    translate: -50%;
    white-space: nowrap;
  }

  .tables {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, max(420px, 40%)), 1fr));
    align-items: start;
    gap: 24px 36px;
    margin-top: 20px;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th,
  td {
    height: 29px;
    padding: 0;
    border-bottom: 1px solid var(--_border);
    font-weight: 400;
    text-align: right;
  }
  thead th {
    width: 76px;
    height: 22px;
    color: var(--_muted);
    font-size: 11.5px;
  }
  th:first-child {
    width: auto;
    text-align: left;
  }
  tbody th {
    background: linear-gradient(var(--_selected) 0 0) left / var(--share, 0%) 21px no-repeat;
  }
  th button {
    justify-content: start;
    gap: 4px;
    width: 100%;
    padding: 0 4px;
    color: var(--_text);
    font-size: 13px;
  }
  th .minor {
    flex: 1 1 0;
    margin-left: 4px;
    text-align: left;
  }
  td[colspan] {
    text-align: left;
  }
  .sessions {
    max-height: 250px;
    overflow: hidden auto;
    background: var(--_surface);
  }
  .sessions .item {
    padding: 5px 8px 5px 23px;
  }
  .sessions .line {
    gap: 12px;
  }
  .share {
    min-width: 54px;
    text-align: right;
  }
  .more {
    margin: 4px;
  }
  @container (width < 480px) {
    .scroller {
      padding-inline: 12px;
    }
    thead th {
      width: 60px;
    }
    td {
      font-size: 12px;
    }
    .wide {
      display: none;
    }
  }
`;
