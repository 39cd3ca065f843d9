// What the elements that look across all sessions share: their lists of links, and the note on what is unread.
import { type TemplateResult, css, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { formatPlural } from "../../text/figures.js";
import { projectNames } from "../../text/projects.js";
import type { SwarmEvents, UnreadSession } from "../api.js";
import type { SwarmElement } from "./element.js";
import { ICONS, icon } from "./icons.js";
import { memoFor } from "./memo.js";
import type { Roster } from "./roster.js";

export const acrossStyles = css`
  .head {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 8px;
    min-height: 41px;
    padding: 6px 8px;
    border-bottom: 1px solid var(--_border);
  }
  .field {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 6px;
    min-width: 0;
    height: 28px;
    padding-left: 8px;
    border: 1px solid var(--_border);
    border-radius: 6px;
    color: var(--_muted);
  }
  .field:focus-within {
    border-color: var(--_accent);
    outline: 1px solid var(--_accent);
  }
  .field input {
    flex: 1;
    width: 0;
    height: 100%;
    padding: 0;
    border: 0;
    outline: none;
    background: none;
    color: var(--_text);
    font: inherit;
  }
  .field input::placeholder {
    color: var(--_muted);
  }
  .strip {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 10px;
    min-height: 32px;
    margin: 0;
    padding: 4px 12px;
    border-bottom: 1px solid var(--_border);
    background: var(--_surface);
    font-size: 12px;
  }
  .strip.partial {
    background: color-mix(in srgb, var(--_stalled) 9%, var(--_bg));
  }
  h2,
  h3,
  ul {
    margin: 0;
    padding: 0;
    font-size: inherit;
    font-weight: 600;
    list-style: none;
  }
  ul {
    font-weight: inherit;
  }
  button.item {
    display: block;
    width: 100%;
    height: auto;
    padding: 7px 12px;
    border-radius: 0;
    color: var(--_text);
    font-size: 13px;
    text-align: left;
    white-space: normal;
  }
  .line {
    display: flex;
    align-items: center;
    gap: 5px;
    white-space: nowrap;
  }
  .minor {
    color: var(--_muted);
    font-size: 12px;
  }
  .name {
    font-weight: 500;
  }
  .more {
    margin: 8px 12px;
  }
`;

export const searchField = (
  label: string,
  hint: string,
  words: string,
  change: (words: string) => void,
): TemplateResult =>
  html`<label class="field">
    ${icon(ICONS.search)}
    <input
      type="search"
      aria-label=${label}
      placeholder=${hint}
      spellcheck="false"
      .value=${live(words)}
      @input=${(event: Event) => change((event.target as HTMLInputElement).value)}
    />
  </label>`;

type ProjectNames = ReturnType<typeof projectNames>;
const namesMemo = memoFor<SwarmElement, ProjectNames>();

/** Names the projects of a model's sessions and of the unread ones alike. */
export function projectsOf(host: SwarmElement, roster: Roster, unread: readonly UnreadSession[] = []): ProjectNames {
  const { sessions } = roster.snapshot;
  const folders = [...new Set(sessions.map(({ cwd }) => cwd))].join("\0");
  return namesMemo(host).get([folders, unread], () => projectNames([...sessions, ...unread]));
}

/** Says that an answer leaves sessions out, and offers to have them read. `onRead` is told when that is asked for. */
export function coverageNote(host: SwarmElement, unread: readonly UnreadSession[], onRead?: () => void): unknown {
  if (host.roster.snapshot.sessions.some(({ backfilling }) => backfilling)) {
    return html`<p class="strip partial">History is still being read, so this covers only part of it.</p>`;
  }
  if (unread.length === 0) return nothing;
  const read = (): void => {
    const detail: SwarmEvents["swarm-read"]["detail"] = { sessionIds: unread.map(({ id }) => id) };
    onRead?.();
    host.dispatchEvent(new CustomEvent("swarm-read", { detail, bubbles: true, composed: true }));
  };
  return html`<p class="strip partial">
    This covers only part of the history: ${formatPlural(unread.length, "session")} not read in full.
    <button class="link" @click=${read}>Read the rest</button>
  </p>`;
}
