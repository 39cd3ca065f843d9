import { css } from "lit";

export const viewStyles = css`
  :host {
    height: 40rem;
  }
  .toolbar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 5px 10px;
    padding: 6px 8px;
    border-bottom: 1px solid var(--_border);
  }
  .search {
    display: flex;
    flex: 0 1 230px;
    align-items: center;
    position: relative;
    color: var(--_muted);
  }
  .search .icon {
    position: absolute;
    left: 7px;
  }
  input {
    width: 100%;
    height: 28px;
    padding: 0 6px 0 27px;
    border: 1px solid var(--_border);
    border-radius: 6px;
    background: var(--_surface);
    color: var(--_text);
    font: inherit;
  }
  input::placeholder {
    color: var(--_muted);
  }
  .chips {
    display: flex;
    flex-wrap: wrap;
    gap: 2px;
  }
  button.past {
    margin-left: auto;
    background: var(--_selected);
    color: var(--_accent);
  }
  .toolbar b {
    font-variant-numeric: tabular-nums;
    color: var(--_text);
    font-weight: 600;
  }
  .chips .spin {
    animation: none;
  }
  @container (width < 900px) {
    .search {
      flex: 1 1 200px;
    }
  }
  @container (width < 760px) {
    .chips button {
      gap: 3px;
      padding: 0 6px;
    }
    .word {
      display: none;
    }
  }

  .tabs {
    display: flex;
    flex: none;
    padding: 0 4px;
    box-shadow: inset 0 -1px var(--_border);
  }
  .tabs button {
    height: 32px;
    padding: 0 min(12px, 3cqw);
    border-bottom: 2px solid transparent;
    border-radius: 0;
    background: none;
    font-size: 13px;
    font-weight: 500;
  }
  .tabs [aria-selected="true"] {
    border-color: var(--_accent);
    color: var(--_text);
  }
  [slot="title"] .tabs {
    margin: 0 6px -1px -10px;
    padding: 0;
    box-shadow: none;
  }
  [slot="title"] .tabs button {
    height: 30px;
    padding: 0 10px;
    font-size: 11.5px;
    font-weight: 600;
  }

  .panes {
    flex: 1;
    min-height: 0;
  }
  .panes > :not(.splitter) {
    height: auto;
    min-height: 0;
  }
  .tabbed {
    display: flex;
    flex-direction: column;
  }
  .tabbed > * {
    flex: 1;
  }
  .tabbed.with-detail swarm-tree {
    flex: 0 0 min(var(--agents), 46%);
  }
  .tabbed swarm-detail {
    flex: 1.15;
    border-top: 1px solid var(--_border);
    box-shadow: 0 -4px 14px rgb(0 0 0 / 0.1);
  }
  .tiled {
    display: grid;
    grid-template:
      "tree column detail" minmax(0, var(--tree))
      "after-tree column detail" auto
      "timeline column detail" minmax(0, var(--timeline))
      "after-timeline column detail" auto
      "reading column detail" minmax(96px, 1fr) / var(--columns) 1px 1fr;
  }
  swarm-tree {
    grid-area: tree;
  }
  swarm-timeline {
    grid-area: timeline;
  }
  swarm-feed,
  swarm-transcript {
    grid-area: reading;
  }
  swarm-detail {
    grid-area: detail;
  }
  .splitter {
    position: relative;
    z-index: 2;
    background: var(--_border);
    touch-action: none;
    user-select: none;
  }
  .splitter::after {
    content: "";
    position: absolute;
    inset: -3px;
  }
  .splitter:is(:hover, :focus-visible) {
    outline: 1px solid var(--_accent);
    outline-offset: 0;
    background: var(--_accent);
  }
  .after-tree,
  .after-timeline {
    grid-area: after-tree;
    height: 1px;
    cursor: row-resize;
  }
  .after-timeline {
    grid-area: after-timeline;
  }
  .after-columns {
    grid-area: column;
    cursor: col-resize;
  }
`;
