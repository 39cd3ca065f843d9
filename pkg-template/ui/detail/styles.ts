import { css } from "lit";

export const detailStyles = css`
  .bar {
    gap: 6px;
  }
  h3 {
    margin: 0 0 3px;
  }
  .scroller {
    padding: 10px 12px 14px;
    overflow-anchor: auto;
  }
  .why,
  dl,
  dd {
    margin: 0;
  }
  .why strong {
    font-weight: 600;
  }
  .section {
    margin-top: 13px;
  }

  .figures {
    display: flex;
    margin-top: 10px;
    border: 1px solid var(--_border);
    border-radius: 7px;
  }
  .figures div {
    flex: 1 1 auto;
    padding: 6px clamp(5px, 2.4cqw, 12px);
    white-space: nowrap;
  }
  .figures div + div {
    border-left: 1px solid var(--_border);
  }
  .figures dt {
    font-weight: 400;
  }
  .value,
  td {
    font-variant-numeric: tabular-nums;
  }
  .value {
    font-size: 15px;
    font-weight: 600;
  }

  .split {
    display: flex;
    gap: 1px;
    height: 8px;
    margin: 5px 0;
    overflow: hidden;
    border-radius: 4px;
  }
  :is(.split, .legend) i {
    min-width: 2px;
    background: currentColor;
    forced-color-adjust: none;
  }
  .legend,
  .files {
    margin: 0;
    padding: 0;
    font-size: 12px;
    list-style: none;
  }
  .legend,
  .files li,
  .conflict {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 12px;
  }
  .legend i {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 5px;
    border-radius: 2px;
  }
  .legend b {
    font-weight: 600;
  }
  .files li {
    align-items: baseline;
    padding: 2px 0;
    overflow-wrap: anywhere;
  }
  .conflict {
    width: 100%;
    column-gap: 6px;
  }
  .conflict .link {
    max-width: 100%;
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    margin-top: 8px;
  }
  .run + .run {
    margin-top: 6px;
  }
  .run > :not(.verdict) {
    margin-left: 21px;
  }
  .verdict {
    display: flex;
    gap: 6px;
  }
  .verdict .icon {
    margin-top: 2px;
  }

  .numbers {
    width: 100%;
    border-collapse: collapse;
    font-size: 12px;
  }
  .numbers :is(th, td) {
    padding: 3px 0 3px 8px;
    border-bottom: 1px solid var(--_border);
    font-weight: 400;
    text-align: right;
  }
  .numbers th[scope="col"] {
    color: var(--_muted);
    font-size: 11px;
    line-height: 1.2;
    vertical-align: bottom;
  }
  .numbers th:first-child {
    /* Headings wrap before a name does. */
    width: 45%;
    padding-left: 0;
    text-align: left;
    overflow-wrap: anywhere;
  }

  .facts {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    align-items: baseline;
    gap: 2px 14px;
    padding-top: 10px;
    border-top: 1px solid var(--_border);
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  .facts dt {
    color: var(--_muted);
  }
  :is(.facts, .verdict) .link {
    flex: 0 1 auto;
    min-width: 0;
    max-width: 100%;
    height: auto;
  }
`;
