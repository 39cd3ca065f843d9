import { css } from "lit";

/** The theme, and the parts that several elements use. Light or dark follows the inherited `color-scheme`. */
export const sharedStyles = css`
  :host {
    --_bg: var(--swarm-background, light-dark(#ffffff, #14171c));
    --_text: var(--swarm-text, light-dark(#1b2028, #e3e7ed));
    --_muted: var(--swarm-muted, light-dark(#586272, #9ba5b4));
    --_border: var(--swarm-border, light-dark(#dfe3e9, #2b313b));
    --_accent: var(--swarm-accent, light-dark(#4f46d8, #a5a1ff));
    --_running: var(--swarm-running, light-dark(#135fcb, #68aaff));
    --_waiting: var(--swarm-waiting, light-dark(#8f35bd, #d596f7));
    --_stalled: var(--swarm-stalled, light-dark(#915400, #eab04b));
    --_completed: var(--swarm-completed, light-dark(#17734a, #5cc48e));
    --_failed: var(--swarm-failed, light-dark(#bf252f, #ff8783));
    --_mono: var(--swarm-mono-font, ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, monospace);
    --_surface: color-mix(in srgb, var(--_muted) 6%, var(--_bg));
    --_hover: color-mix(in srgb, var(--_muted) 9%, var(--_bg));
    --_selected: color-mix(in srgb, var(--_accent) 11%, var(--_bg));

    display: flex;
    flex-direction: column;
    position: relative;
    box-sizing: border-box;
    width: 100%;
    height: 32rem;
    contain: strict;
    container-type: inline-size;
    background: var(--_bg);
    color: var(--_text);
    /* Whole pixels, so that rows do not shift by rounding when others come and go. */
    font: 13px/18px var(--swarm-font, system-ui, sans-serif);
  }
  :host([hidden]),
  [hidden] {
    display: none !important;
  }
  * {
    box-sizing: border-box;
    scrollbar-width: thin;
    scrollbar-color: color-mix(in srgb, var(--_muted) 45%, transparent) transparent;
  }
  :focus-visible {
    outline: 2px solid var(--_accent);
    outline-offset: -2px;
  }

  .running {
    color: var(--_running);
  }
  .waiting {
    color: var(--_waiting);
  }
  .stalled {
    color: var(--_stalled);
  }
  .completed {
    color: var(--_completed);
  }
  .failed {
    color: var(--_failed);
  }
  .muted,
  .note {
    color: var(--_muted);
  }

  .icon {
    flex: none;
    width: 15px;
    height: 15px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .turned {
    rotate: 90deg;
  }
  @media (prefers-reduced-motion: no-preference) {
    .spin {
      animation: spin 1.2s linear infinite;
    }
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
  .mark,
  .twisty {
    display: flex;
    flex: none;
    align-items: center;
  }
  .twisty {
    width: 15px;
    align-self: stretch;
    color: var(--_muted);
  }

  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 5px;
    min-width: 24px;
    height: 24px;
    padding: 0 8px;
    border: 0;
    border-radius: 5px;
    background: none;
    color: var(--_muted);
    font: inherit;
    font-size: 12px;
    white-space: nowrap;
    cursor: pointer;
  }
  button:hover {
    background: var(--_hover);
    color: var(--_text);
  }
  button:disabled {
    opacity: 0.45;
    pointer-events: none;
  }
  button[aria-pressed="true"] {
    background: var(--_selected);
    color: var(--_accent);
    box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--_accent) 45%, transparent);
  }
  button.square {
    padding: 0;
  }
  button.link {
    padding: 0;
    background: none;
    color: var(--_accent);
  }
  button.link:hover {
    text-decoration: underline;
  }

  .bar {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    height: 30px;
    padding: 0 8px 0 12px;
    border-bottom: 1px solid var(--_border);
    background: var(--_surface);
  }
  .bar h2 {
    margin: 0;
    font-size: 13px;
    font-weight: 600;
  }
  .caption {
    color: var(--_muted);
    font-size: 11.5px;
    font-weight: 600;
  }
  .grow {
    flex: 1;
    min-width: 0;
  }
  .clip {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .tag {
    flex: none;
    padding: 0 5px;
    border-radius: 4px;
    box-shadow: inset 0 0 0 1px var(--_border);
    color: var(--_muted);
    font-size: 11px;
    font-weight: 400;
    line-height: 17px;
    white-space: nowrap;
  }
  .code {
    font: 11.5px/18px var(--_mono);
  }
  .text {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .text.code {
    padding: 6px 8px;
    border: 1px solid var(--_border);
    border-radius: 5px;
    background: var(--_surface);
  }
  .notice {
    flex: none;
    margin: 0;
    padding: 4px 12px;
    background: var(--_surface);
    color: var(--_muted);
    font-size: 12px;
  }
  button.action {
    height: 22px;
    background: var(--_bg);
    color: var(--_text);
    box-shadow: inset 0 0 0 1px var(--_border);
  }
  button.action:hover {
    box-shadow: inset 0 0 0 1px var(--_accent);
  }
  select {
    height: 24px;
    border: 0;
    border-radius: 5px;
    background: var(--_surface);
    color: var(--_muted);
    font: inherit;
    font-size: 12px;
  }
  .note {
    margin: 3px 0 0;
    font-size: 12px;
    font-style: italic;
  }
  .empty {
    margin: auto;
    max-width: 42ch;
    padding: 20px;
    color: var(--_muted);
    text-align: center;
    text-wrap: balance;
  }
  .empty:focus-visible {
    outline: none;
  }
  .spoken {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }

  .scroller {
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
    overflow-anchor: none;
  }
  .scroller[aria-activedescendant]:focus-visible {
    outline: none;
  }
  .scroller:focus-visible .cursor {
    outline: 2px solid var(--_accent);
    outline-offset: -2px;
  }
  .window {
    position: relative;
  }
  .row:hover {
    background: var(--_hover);
  }
  .row[aria-selected="true"] {
    background: var(--_selected);
    box-shadow: inset 2px 0 var(--_accent);
  }
  @media (forced-colors: active) {
    .row[aria-selected="true"],
    button[aria-pressed="true"] {
      outline: 2px solid Highlight;
      outline-offset: -2px;
    }
  }
`;
