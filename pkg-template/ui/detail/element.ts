import { type TemplateResult, html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { repeat } from "lit/directives/repeat.js";
import type { Json, Swarm } from "../../model/api.js";
import type { Agent, Dispatch, Entry } from "../../model/rows.js";
import { formatExact } from "../../text/figures.js";
import { callLine, callLineStyles } from "../shared/call-line.js";
import { SwarmElement, define } from "../shared/element.js";
import { Memo } from "../shared/memo.js";
import { displayName, isAgent } from "../shared/roster.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { Texts } from "../shared/texts.js";
import { formatDateTime } from "../shared/times.js";
import { callsIn } from "./calls.js";
import { explainAgent, explainWorkflow } from "./explain.js";
import { figures, phasesTable, section, tokensByModel, validationText } from "./sections.js";
import { detailStyles } from "./styles.js";
import { readTask } from "./task.js";

/** The calls shown at first are those among this many of the latest entries. */
const ENTRIES_PER_PAGE = 60;
/** An agent's task is among its first few entries. */
const TASK_WITHIN_ENTRIES = 8;

/** A preview this long was probably cut, at 200 characters less any trailing space. */
const FULL_PREVIEW = 195;

interface Records {
  task: Entry | undefined;
  result: Json | undefined;
  calls: ReturnType<typeof callsIn>;
  hasEarlier: boolean;
}

function readRecords(swarm: Swarm, agent: Agent, limit: number): Records {
  const first = agent.droppedEventCount > 0 ? [] : swarm.history(agent.id, { limit: TASK_WITHIN_ENTRIES }).items;
  const latest = swarm.history(agent.id, { reverse: true, limit });
  return {
    task: first.find(({ kind }) => kind === "prompt"),
    result: swarm.result(agent.id),
    calls: callsIn(latest.items),
    hasEarlier: latest.next !== null,
  };
}

/** `<swarm-detail>`: the selected agent or workflow in full. With no selection, the session's main agent. */
export class SwarmDetail extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, callLineStyles, detailStyles];

  readonly #texts = new Texts(this);
  readonly #records = new Memo<Records>();
  readonly #perAgent = new Memo<{ limit: number; openCalls: Set<string> }>();

  /** @internal */
  protected override render(): TemplateResult {
    const { swarm, roster } = this;
    const subject = roster.subject(this.selected) ?? roster.subject(this.shownSession?.mainId ?? null);
    if (!swarm || !subject) return html`<p class="empty">Select an agent to see its task, result and cost.</p>`;
    const look = lookOf(subject.status);
    const agent = isAgent(subject) ? subject : null;
    return html`<div class="bar">
        ${statusIcon(subject.status)}
        <h2 class="clip grow" title=${subject.name}>${displayName(subject)}</h2>
        <slot></slot>
      </div>
      ${keyed(
        subject.id,
        html`<div class="scroller" role="group" tabindex="0" aria-label="Details">
          <p class="why">
            <strong class=${look.tone}>${look.label}${agent?.inferred ? " (inferred)" : ""}.</strong>
            ${isAgent(subject) ? explainAgent(subject, this.tickingNow) : explainWorkflow(subject)}
          </p>
          ${figures(subject, this.tickingNow)}
          ${isAgent(subject) ? this.#renderAgent(swarm, subject) : this.#renderWorkflow(subject)}
          ${this.#renderFacts(subject)}
        </div>`,
      )}`;
  }

  #renderWorkflow(workflow: Dispatch): unknown {
    return workflow.phases.length > 0 ? section("Phases", phasesTable(workflow)) : nothing;
  }

  #renderAgent(swarm: Swarm, agent: Agent): unknown {
    const { id, error, validation } = agent;
    const { limit } = this.#stateOf(agent);
    const records = this.#records.get([agent, limit], () => readRecords(swarm, agent, limit));
    const { task, result } = records;
    return [
      error === null ? nothing : section("Error", this.#texts.block(`${id} error`, error, "failed")),
      validation ? section("Validation", validationText(validation)) : nothing,
      this.#renderTask(agent, task),
      result == null
        ? nothing
        : section(agent.kind === "main" ? "Latest answer" : "Result", this.#renderResult(agent, result)),
      section("Tokens by model", tokensByModel(agent)),
      agent.toolCount > 0 ? this.#renderCalls(agent, records) : nothing,
    ];
  }

  #renderTask(agent: Agent, prompt: Entry | undefined): unknown {
    if (prompt) return section("Task", this.#texts.entry(prompt));
    const { id, taskPreview } = agent;
    if (taskPreview === null) return nothing;
    const key = `${id} task`;
    if ([...taskPreview].length < FULL_PREVIEW) return section("Task", this.#texts.block(key, taskPreview));
    return section(
      "Task",
      this.#texts.whole(key, taskPreview, (swarm) => readTask(swarm, agent)),
    );
  }

  #renderResult({ id, resultTruncated }: Agent, result: Json): unknown {
    const [text, classes] = typeof result === "string" ? [result, ""] : [JSON.stringify(result, null, 2), "code"];
    return html`${this.#texts.block(`${id} result`, text, classes)}
    ${resultTruncated ? html`<p class="note">The result was longer than the model keeps, and is cut here.</p>` : nothing}`;
  }

  #renderCalls(agent: Agent, { calls, hasEarlier }: Records): TemplateResult {
    const state = this.#stateOf(agent);
    const toggle = (id: string): void => {
      if (!state.openCalls.delete(id)) state.openCalls.add(id);
      this.redraw();
    };
    const showEarlier = (): void => {
      state.limit *= 2;
      this.redraw();
    };
    const failed = agent.failedToolCount > 0 ? ` (${formatExact(agent.failedToolCount)} failed)` : "";
    const dropped = html`<p class="note">Its oldest ${formatExact(agent.droppedEventCount)} entries were not kept.</p>`;
    return section(`Tool calls, latest first${failed}`, [
      repeat(
        calls,
        ({ call }) => call.id,
        (pair) => {
          const open = state.openCalls.has(pair.call.id);
          return html`<button class="call-line" aria-expanded=${open} @click=${() => toggle(pair.call.id)}>
              ${callLine(pair, open)}
            </button>
            ${open ? this.#texts.call(pair.call, pair.result) : nothing}`;
        },
      ),
      hasEarlier ? html`<button class="link" @click=${showEarlier}>Show earlier calls</button>` : nothing,
      !hasEarlier && agent.droppedEventCount > 0 ? dropped : nothing,
    ]);
  }

  #renderFacts(subject: Agent | Dispatch): TemplateResult {
    const agent = isAgent(subject) ? subject : null;
    const workflow = this.roster.subject(agent?.dispatchId ?? null);
    const link = (to: Agent | Dispatch | undefined) =>
      to &&
      html`<button class="link" @click=${() => this.choose(to.id)}>
        <span class="clip">${displayName(to)}</span>
      </button>`;
    const facts = {
      "Started by": link(this.roster.subject(subject.parentId)),
      Workflow: link(workflow?.kind === "workflow" ? workflow : undefined),
      Phase: agent?.phase,
      Type: agent && [agent.type, agent.background && "in the background"].filter(Boolean).join(", "),
      Started: subject.startedAt === null ? null : formatDateTime(subject.startedAt),
      Folder: agent?.kind === "main" ? this.roster.sessions.get(agent.sessionId)?.cwd : null,
      Id: agent?.agentId ?? subject.id,
    };
    const known = Object.entries(facts).filter(([, value]) => value);
    return html`<dl class="facts section">
      ${known.map(
        ([label, value]) =>
          html`<dt>${label}</dt>
            <dd>${value}</dd>`,
      )}
    </dl>`;
  }

  #stateOf(agent: Agent) {
    return this.#perAgent.get([this.swarm, agent.id], () => ({ limit: ENTRIES_PER_PAGE, openCalls: new Set() }));
  }
}

define("swarm-detail", SwarmDetail);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-detail": SwarmDetail;
  }
}
