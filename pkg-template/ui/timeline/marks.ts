// What the timeline can mark on its lanes: the session's critical path, and time spent waiting on a person.
import { type TemplateResult, html } from "lit";
import type { Agent, Timing } from "../../model/rows.js";
import type { SwarmModel } from "../api.js";
import type { SwarmElement } from "../shared/element.js";
import { ICONS, icon } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { Read } from "../shared/read.js";
import { lookOf } from "../shared/status.js";

export interface Mark {
  readonly kind: "path" | Timing["waits"][number]["kind"];
  readonly start: number;
  /** Null while it lasts. */
  readonly end: number | null;
}

export const MARK_WORDS: Record<Mark["kind"], string> = {
  path: "On the critical path",
  permission: "Waiting for permission",
  question: "Waiting for an answer",
  plan: "Waiting for approval of a plan",
  prompt: "Waiting for the next prompt",
};

export class Marks {
  readonly #host: SwarmElement;
  readonly #on = { path: false, waits: false };
  /** For the agents on screen. */
  #timings = new Map<string, Read<Timing | undefined>>();
  readonly #pathByAgent = new Memo<Map<string, Mark[]>>();

  constructor(host: SwarmElement) {
    this.#host = host;
  }

  /** The marks of each of these agents' lanes. */
  read(model: SwarmModel, ids: readonly string[]): Mark[][] {
    const host = this.#host;
    const { roster, shownSession: session } = host;
    const before = this.#timings;
    this.#timings = new Map();
    const timingOf = (agent: Agent | undefined): Timing | undefined => {
      if (!agent) return undefined;
      const read = this.#timings.get(agent.id) ?? before.get(agent.id) ?? new Read(host.redraw, host);
      this.#timings.set(agent.id, read);
      return read.get([host.swarm, agent.id], [agent.kind === "main" ? session : agent], () => model.timing(agent.id));
    };
    const path = this.#on.path ? timingOf(roster.agents.get(session?.mainId ?? ""))?.criticalPath : undefined;
    const pathByAgent = this.#pathByAgent.get([path], () => {
      const byAgent = new Map<string, Mark[]>();
      for (const { agentRef, start, end } of path ?? []) {
        const mark: Mark = { kind: "path", start, end };
        if (!byAgent.get(agentRef)?.push(mark)) byAgent.set(agentRef, [mark]);
      }
      return byAgent;
    });
    return ids.map((id) => [
      ...((this.#on.waits && timingOf(roster.agents.get(id))?.waits) || []),
      ...(pathByAgent.get(id) ?? []),
    ]);
  }

  buttons(disabled: boolean): TemplateResult {
    const button = (which: "path" | "waits", label: string, title: string, path: string) => {
      const toggle = (): void => {
        this.#on[which] = !this.#on[which];
        this.#host.redraw();
      };
      return html`<button
        aria-label=${label}
        title=${title}
        aria-pressed=${this.#on[which]}
        ?disabled=${disabled}
        @click=${toggle}
      >
        ${icon(path)}<span class="word">${label}</span>
      </button>`;
    };
    return html`${button("path", "Critical path", "Outline the work that decided how long the session took", ICONS.path)}
    ${button("waits", "Waits", "Hatch the time spent waiting on a person", lookOf("waiting").path)}`;
  }
}
