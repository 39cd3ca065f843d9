import { css } from "lit";

export const timelineStyles = css`
  .range {
    padding: 0 10px;
    color: var(--_muted);
    font-size: 11.5px;
  }
  .plot {
    display: flex;
    flex: 1;
    flex-direction: column;
    position: relative;
    min-height: 0;
  }
  /* It also veils what is yet to come. */
  .playhead {
    position: absolute;
    z-index: 1;
    inset: 0 0 29px;
    border-left: 1.5px solid var(--_accent);
    background: color-mix(in srgb, var(--_muted) 6%, transparent);
    pointer-events: none;
  }
  .player {
    display: flex;
    flex: none;
    align-items: center;
    height: 29px;
    border-top: 1px solid var(--_border);
  }
  .controls {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    width: calc(var(--gutter) - 6px);
    padding-left: 6px;
  }
  .controls select {
    background: var(--_bg);
  }
  .instant {
    margin: 0 6px 0 auto;
    color: var(--_muted);
    font-size: 11.5px;
    font-variant-numeric: tabular-nums;
  }
  @container (width < 400px) {
    .bar .caption {
      display: none;
    }
    .range {
      padding: 0;
    }
  }
  @container (width < 640px) {
    .instant,
    .word {
      display: none;
    }
  }
  /* The thumb is 12px wide, and its middle lies under the playhead. */
  input[type="range"] {
    flex: none;
    width: calc(var(--plot) + 12px);
    height: 24px;
    margin: 0;
    appearance: none;
    background: linear-gradient(var(--_border) 0 0) center / calc(100% - 12px) 3px no-repeat;
    cursor: pointer;
  }
  ::-webkit-slider-thumb {
    appearance: none;
    width: 12px;
    height: 12px;
    border-radius: 50%;
    background: var(--_accent);
  }
  ::-moz-range-thumb {
    width: 12px;
    height: 12px;
    border: 0;
    border-radius: 50%;
    background: var(--_accent);
  }
  .scroller {
    background: linear-gradient(var(--_border) 0 0) calc(var(--gutter) - 1px) 0 / 1px 100% no-repeat;
    touch-action: pan-y;
    user-select: none;
  }
  .axis {
    position: sticky;
    z-index: 1;
    top: 0;
    height: 22px;
    background: var(--_bg);
    box-shadow: inset 0 -1px var(--_border);
  }
  .extent {
    overflow: clip;
  }
  canvas {
    position: absolute;
    top: 0;
    left: var(--gutter);
    pointer-events: none;
  }
  .row {
    display: flex;
    height: var(--row);
    font-size: 12px;
    line-height: var(--row);
  }
  .label {
    flex: none;
    width: var(--gutter);
    padding: 0 6px 0 calc(12px + min(var(--depth) * 1.2cqw, var(--depth) * 10px, var(--gutter) / 3));
    border-right: 1px solid var(--_border);
  }
  .row .note {
    margin: 0 8px;
  }
  .tooltip {
    position: absolute;
    z-index: 2;
    width: max-content;
    padding: 6px 9px;
    translate: 0 14px;
    border: 1px solid var(--_border);
    border-radius: 6px;
    background: var(--_bg);
    box-shadow: 0 4px 14px rgb(0 0 0 / 0.18);
    font-size: 12px;
    overflow-wrap: anywhere;
    pointer-events: none;
  }
  .tooltip.above {
    translate: 0 calc(-100% - 12px);
  }
  .swatches i {
    transition: color 1ms;
  }
`;
