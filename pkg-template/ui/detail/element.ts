import { type TemplateResult, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import type { Json } from "../../model/api.js";
import type { Agent, Dispatch, SubagentSegment } from "../../model/rows.js";
import { formatExact } from "../../text/figures.js";
import type { SwarmAction, SwarmModel } from "../api.js";
import { callLineStyles } from "../shared/call-line.js";
import { contextText } from "../shared/context.js";
import { SwarmElement, define } from "../shared/element.js";
import { forestOf } from "../shared/forest.js";
import { actionButtons } from "../shared/host.js";
import { Read } from "../shared/read.js";
import { displayName, isAgent } from "../shared/roster.js";
import { lookOf, statusIcon } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import {
  errorText,
  hasRunAgain,
  readRuns,
  resultText,
  runOutcome,
  runTitles,
  taskText,
  workflowError,
} from "../shared/text/agent-texts.js";
import { textStyles } from "../shared/text/styles.js";
import { Texts, note } from "../shared/text/texts.js";
import { formatDateTime } from "../shared/times.js";
import { Analysis } from "./analysis.js";
import { Calls } from "./calls.js";
import { explainAgent, explainWorkflow } from "./explain.js";
import { figures, phasesTable, section, tokensByModel, validationText } from "./sections.js";
import { detailStyles } from "./styles.js";

/** Of a workflow's failed members, this many are shown with their errors. */
const MOST_FAILURES = 10;

/** `<swarm-detail>`: the selected agent or workflow in full. With no selection, the session's main agent. */
export class SwarmDetail extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, textStyles, callLineStyles, detailStyles];

  /** The host's buttons for the agent or workflow on show. */
  @property({ attribute: false }) actions: readonly SwarmAction[] = [];

  readonly #texts = new Texts(this);
  readonly #calls = new Calls(this, this.#texts);
  readonly #analysis = new Analysis(this);
  readonly #result = new Read<Json | undefined>(this.redraw);
  readonly #runs = new Read<SubagentSegment[]>(this.redraw);

  /** @internal */
  protected override render(): TemplateResult {
    const { model, subject } = this;
    if (!model || !subject) {
      const text = this.inPast ? "It had not started by then." : "Select an agent to see its task, result and cost.";
      return html`<p class="empty" part="empty" tabindex="-1">${text}</p>`;
    }
    const look = lookOf(subject.status);
    const agent = isAgent(subject) ? subject : null;
    const actions = this.inPast ? [] : actionButtons(this.actions, subject);
    return html`<div class="bar" part="bar">
        ${statusIcon(subject.status)}
        <h2 class="clip grow" part="name" title=${subject.name}>${displayName(subject)}</h2>
        <slot></slot>
      </div>
      ${keyed(
        subject.id,
        html`<div class="scroller" role="group" tabindex="0" aria-label="Details">
          <p class="why">
            <strong class=${look.tone}>${look.label}${agent?.inferred ? " (inferred)" : ""}.</strong>
            ${isAgent(subject) ? explainAgent(subject, this.tickingNow) : explainWorkflow(subject)}
          </p>
          ${actions.length > 0 ? html`<div class="actions">${actions}</div>` : nothing}
          ${figures(subject, this.tickingNow)}
          ${isAgent(subject) ? this.#renderAgent(model, subject) : [this.#renderWorkflow(subject), this.#renderFiles(model, subject)]}
          ${this.#renderFacts(subject)}
        </div>`,
      )}`;
  }

  #renderWorkflow(workflow: Dispatch): unknown {
    const { roster } = this;
    const failed = (forestOf(roster).nodes.get(workflow.id)?.children ?? [])
      .flatMap((node) => (node.kind === "phase" ? node.children : node))
      .flatMap(({ ref }) => roster.agents.get(ref) ?? [])
      .filter(({ status }) => status === "failed");
    const failure = (member: Agent) =>
      html`<div class="run">
        <div class="verdict">${statusIcon("failed")}${this.#link(member)}</div>
        ${member.error === null ? note("It gave no error.") : errorText(this.#texts, member, member.error)}
      </div>`;
    const more =
      failed.length > MOST_FAILURES ? note(`And ${formatExact(failed.length - MOST_FAILURES)} more.`) : nothing;
    const { id, error } = workflow;
    const cause =
      error === null
        ? note("Its runtime gave no cause.")
        : html`<div class="failed">${workflowError(this.#texts, id, error)}</div>`;
    return [
      workflow.status === "failed" ? section("Error", cause) : nothing,
      failed.length > 0 ? section("Failed members", [failed.slice(0, MOST_FAILURES).map(failure), more]) : nothing,
      workflow.phases.length > 0 ? section("Phases", phasesTable(workflow)) : nothing,
    ];
  }

  #renderAgent(model: SwarmModel, agent: Agent): unknown {
    const { id, error, validation } = agent;
    const texts = this.#texts;
    const task = taskText(texts, agent);
    const result = this.#result.get([this.swarm, id], [agent], () => model.result(id));
    return [
      error === null ? nothing : section("Error", html`<div class="failed">${errorText(texts, agent, error)}</div>`),
      validation ? section("Validation", validationText(validation)) : nothing,
      this.#analysis.time(model, agent),
      task ? section("Task", task) : nothing,
      result == null
        ? nothing
        : section(agent.kind === "main" ? "Latest answer" : "Result", resultText(texts, agent, result)),
      hasRunAgain(agent) ? this.#renderEarlierRuns(model, agent) : nothing,
      this.#renderFiles(model, agent),
      section("Tokens by model", tokensByModel(agent)),
      agent.toolCount > 0 ? this.#calls.render(model, agent) : nothing,
    ];
  }

  #renderFiles(model: SwarmModel, subject: Agent | Dispatch): unknown {
    return this.#analysis.files(model, subject, (id) => this.#link(this.roster.subject(id)));
  }

  #renderEarlierRuns(model: SwarmModel, agent: Agent): unknown {
    const runs =
      this.#runs.get([this.swarm, agent.id], [model, agent.runs, agent.attempts], () => readRuns(model, agent)) ?? [];
    const titles = runTitles(runs);
    const earlier = runs.slice(0, -1).map(
      (run, index) =>
        html`<div class="run">
          <div class="verdict">${statusIcon(run.status)}${titles[index]}: ${lookOf(run.status).label}</div>
          ${runOutcome(this.#texts, run)}
        </div>`,
    );
    return earlier.length > 0 ? section("Earlier runs", earlier) : nothing;
  }

  #link(to: Agent | Dispatch | undefined): TemplateResult | undefined {
    return (
      to &&
      html`<button class="link" @click=${() => this.choose(to.id)}>
        <span class="clip">${displayName(to)}</span>
      </button>`
    );
  }

  #renderFacts(subject: Agent | Dispatch): TemplateResult {
    const agent = isAgent(subject) ? subject : null;
    const workflow = this.roster.subject(agent?.dispatchId ?? null);
    const facts = {
      "Started by": this.#link(this.roster.subject(subject.parentId)),
      Workflow: this.#link(workflow?.kind === "workflow" ? workflow : undefined),
      Phase: agent?.phase,
      Type: agent && [agent.type, agent.background && "in the background"].filter(Boolean).join(", "),
      Context: agent?.context && contextText(agent.context),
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
}

define("swarm-detail", SwarmDetail);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-detail": SwarmDetail;
  }
}
