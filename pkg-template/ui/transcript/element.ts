import { type TemplateResult, html, nothing } from "lit";
import { property } from "lit/decorators.js";
import type { Json } from "../../model/api.js";
import type { Agent, Dispatch, Entry, SubagentSegment } from "../../model/rows.js";
import { isActive } from "../../model/status.js";
import { formatExact } from "../../text/figures.js";
import type { SwarmModel } from "../api.js";
import { callLineStyles } from "../shared/call-line.js";
import { SwarmElement, define } from "../shared/element.js";
import { ancestorsOf, forestOf, isSelectable } from "../shared/forest.js";
import { GrowingList } from "../shared/growing-list.js";
import { ICONS, icon } from "../shared/icons.js";
import { Memo } from "../shared/memo.js";
import { Read } from "../shared/read.js";
import { displayName, isAgent } from "../shared/roster.js";
import { statusIcon } from "../shared/status.js";
import { sharedStyles } from "../shared/styles.js";
import { Tail } from "../shared/tail.js";
import { hasRunAgain, readRuns } from "../shared/text/agent-texts.js";
import { textStyles } from "../shared/text/styles.js";
import { type Fold, Texts, keyOf } from "../shared/text/texts.js";
import { type ListLayout, VirtualList, rowId } from "../shared/virtual-list.js";
import { type RowContext, isFailure, rowContent } from "./row.js";
import { type TranscriptRow, holds, layOut } from "./rows.js";
import { transcriptStyles } from "./styles.js";

const LAYOUT: ListLayout = { rowPx: 80, measured: true };
const ENTRIES_PER_PAGE = 200;
const PROSE_FOLD: Fold = { characters: 6000, lines: 90 };
const NO_ROWS: TranscriptRow[] = [];
const NO_RUNS: SubagentSegment[] = [];

type Stop = "failure" | "subagent";

/** `<swarm-transcript>`: the whole conversation of the selected agent. With no selection, the main agent's. */
export class SwarmTranscript extends SwarmElement {
  /** @internal */
  static override styles = [sharedStyles, textStyles, callLineStyles, transcriptStyles];

  /** An entry of the selected agent to open and scroll to, such as a match of `findText`. */
  @property({ attribute: false }) entry: Entry | null = null;

  readonly #list = new VirtualList<TranscriptRow>(this);
  readonly #tail = new Tail(this, this.#list);
  readonly #texts = new Texts(this, PROSE_FOLD, () => this.#tail.set(false));
  readonly #histories = new Memo<GrowingList<Entry>[]>();
  readonly #versions = new Memo<{ eventCount: number }>();
  readonly #runs = new Read<SubagentSegment[]>(this.redraw);
  readonly #results = new Read<Json | undefined>(this.redraw);
  readonly #rows = new Memo<TranscriptRow[]>();
  readonly #stops = new Memo<{ own: number[]; children: number[] }>();
  readonly #failures = new Memo<number[]>();
  /** The rows that the reader has opened or closed. */
  readonly #open = new Memo<Map<string, boolean>>();
  #shownId: string | undefined;
  /** Finds the row to go to, once it has been read. */
  #sought: ((row: TranscriptRow) => boolean) | null = null;
  /** The `entry` that has been gone to. */
  #ledTo: Entry | null = null;
  #complete = true;

  /** @internal */
  protected override willUpdate(): void {
    const { model, subject, entry } = this;
    if (subject && subject.id !== this.#shownId) {
      // Coming back from a child returns to where it was started.
      const cameFrom = this.#shownId;
      const isChild = this.#childrenOf(subject).some(({ id }) => id === cameFrom);
      this.#sought = isChild ? ({ key }) => key === cameFrom : null;
      this.#shownId = subject.id;
      this.#list.cursor = null;
      this.#tail.reset();
    }
    if (entry && entry !== this.#ledTo && entry.agentRef === subject?.id) {
      this.#ledTo = entry;
      this.#texts.unfold(keyOf(entry));
      this.#sought = (row) => holds(row, entry);
    }
    if (subject && !this.#sought && (isActive(subject.status) || this.inPast)) this.#tail.offer();
    this.#list.setRows(model && subject ? this.#layOut(model, subject) : NO_ROWS, LAYOUT);

    const target = this.#sought && this.#list.rows.find(this.#sought);
    if (target) this.#goTo(target);
    if (target || this.#complete) this.#sought = null;
  }

  /** @internal */
  protected override render(): TemplateResult {
    const { subject, model, roster } = this;
    const list = this.#list;
    const bar = this.#renderBar(subject);
    if (!subject || !model || list.rows.length === 0) {
      return html`${bar}
        <p class="empty" part="empty" tabindex="-1">${this.#emptyMessage(subject)}</p>`;
    }
    const context: RowContext = {
      roster,
      subject,
      texts: this.#texts,
      result: this.#results.get([this.swarm, subject.id], [subject], () =>
        isAgent(subject) ? model.result(subject.id) : null,
      ),
      now: this.tickingNow,
      open: this.#openRows,
      setOpen: (key, open) => {
        this.#openRows.set(key, open);
        this.#tail.set(false);
      },
      choose: (id) => this.choose(id),
    };
    const renderRow = (row: TranscriptRow, index: number) =>
      html`<article
        class="item ${row.key === list.cursor ? "cursor" : ""} ${index === list.rows.length - 1 ? "last" : ""}"
        part="entry"
        id=${rowId(index)}
        data-index=${index}
        aria-posinset=${index + 1}
        aria-setsize=${list.rows.length}
      >
        ${rowContent(row, context)}
      </article>`;
    return html`${bar}
      <div
        class="scroller"
        role="feed"
        tabindex="0"
        aria-label="Transcript"
        aria-busy=${!this.#complete}
        @scroll=${this.#tail.onScroll}
        @keydown=${this.#onKey}
      >
        ${list.render(renderRow)}
      </div>`;
  }

  get #openRows(): Map<string, boolean> {
    return this.#open.get([this.swarm, this.#shownId], () => new Map());
  }

  #childrenOf({ id }: Agent | Dispatch): (Agent | Dispatch)[] {
    const { roster } = this;
    return (forestOf(roster).nodes.get(id)?.children ?? [])
      .flatMap((node) => (node.kind === "phase" ? node.children : node))
      .flatMap((node) => (node.internal && !this.filter.internal ? [] : (roster.subject(node.key) ?? [])));
  }

  #layOut(model: SwarmModel, subject: Agent | Dispatch): TranscriptRow[] {
    const { roster } = this;
    const children = forestOf(roster).nodes.get(subject.id)?.children ?? [];
    const childCount = isAgent(subject) ? children.length : roster.shapeVersion;
    const shape = [roster, roster.arrangement, childCount, this.filter.internal, subject.id];
    if (!isAgent(subject)) {
      this.#complete = true;
      return this.#rows.get(shape, () => this.#childrenOf(subject).map(({ id }) => ({ kind: "child", key: id })));
    }
    const { id, status, runs: runCount, attempts, taskPreview } = subject;
    const lists = this.#histories.get([model, id], () =>
      (["history", "thoughts"] as const).map(
        (read) => new GrowingList((page) => model[read](id, { ...page, limit: ENTRIES_PER_PAGE })),
      ),
    );
    // Its row also changes with all that its children do, which is no reason to read its own entries again.
    const { eventCount, lastEventAt, currentTool, failedToolCount } = subject;
    const own = [id, eventCount, lastEventAt, status, currentTool, failedToolCount, this.inPast && roster.snapshot];
    const version = this.#versions.get(own, () => ({ eventCount }));
    for (const list of lists) this.redrawIn(list.advance(version, this.#tail.following));
    const [{ items: entries, complete }, { items: thoughts }] = lists as [GrowingList<Entry>, GrowingList<Entry>];
    this.#complete = complete;
    const runs =
      this.#runs.get([this.swarm, id], [model, runCount, attempts], () =>
        hasRunAgain(subject) ? readRuns(model, subject) : NO_RUNS,
      ) ?? NO_RUNS;
    return this.#rows.get([...shape, entries, thoughts, complete, runs, status, taskPreview], () =>
      layOut({ agent: subject, entries, thoughts, complete, runs, children: this.#childrenOf(subject) }),
    );
  }

  /** The indexes of the rows that can be jumped to. */
  #stopsIn(subject: Agent | Dispatch): Record<Stop, number[]> {
    const { roster } = this;
    const { rows } = this.#list;
    const where = (among: number[], test: (row: TranscriptRow) => boolean) =>
      among.filter((index) => test(rows[index]!));
    const failed = (row: TranscriptRow): boolean => isFailure(row, { subject, roster });
    const { own, children } = this.#stops.get([rows], () => ({
      own: where([...rows.keys()], (row) => row.kind !== "child" && failed(row)),
      children: where([...rows.keys()], ({ kind }) => kind === "child"),
    }));
    // A child can fail with no change to the rows.
    const failure = this.#failures.get([own, roster.statusVersion], () =>
      [...own, ...where(children, failed)].toSorted((a, b) => a - b),
    );
    return { failure, subagent: children };
  }

  #renderBar(subject: Agent | Dispatch | undefined): TemplateResult {
    const { roster } = this;
    const above = subject && [...ancestorsOf(forestOf(roster).nodes.get(subject.id))].find(isSelectable);
    const parent = roster.subject(above?.key ?? null);
    const back = (to: Agent | Dispatch) =>
      html`<button
        class="square"
        aria-label="Back to ${displayName(to)}"
        title="Back to ${displayName(to)} (U)"
        @click=${() => this.choose(to.id)}
      >
        ${icon(ICONS.back)}
      </button>`;
    const jump = (stop: Stop, mark: TemplateResult) => {
      const count = subject ? this.#stopsIn(subject)[stop].length : 0;
      return count === 0
        ? nothing
        : html`<button
            aria-label="Next ${stop} ${formatExact(count)}"
            title="Go to the next ${stop} (${stop[0]!.toUpperCase()}; with Shift, the one before)"
            @click=${({ shiftKey }: MouseEvent) => this.#jump(stop, shiftKey)}
          >
            ${mark}<span class="word">Next ${stop}</span> <b>${formatExact(count)}</b>
          </button>`;
    };
    return html`<div class="bar" part="bar">
      <slot name="title"></slot>
      ${parent ? back(parent) : nothing}
      ${subject ? html`<h2 class="clip" part="name" title=${subject.name}>${displayName(subject)}</h2>` : nothing}
      <span class="grow"></span>
      ${jump("failure", statusIcon("failed"))}${jump("subagent", icon(ICONS.child))}${this.#tail.button()}<slot></slot>
    </div>`;
  }

  #emptyMessage(subject: Agent | Dispatch | undefined): string {
    if (!subject) return this.inPast ? "It had not started by then." : "Select an agent to read its conversation.";
    if (!this.#complete) return "Reading…";
    return isAgent(subject) ? "No record holds anything that it said or did." : "It has no members yet.";
  }

  #goTo(row: TranscriptRow): void {
    if (row.kind !== "child") this.#openRows.set(row.key, true);
    this.#list.reveal(row.key, "start");
    this.#tail.set(false);
  }

  /** Goes on from the other end after the last. */
  #jump(stop: Stop, backwards: boolean): void {
    const { subject } = this;
    const { rows, position } = this.#list;
    const stops = subject ? this.#stopsIn(subject)[stop] : [];
    const index = backwards
      ? (stops.findLast((at) => at < position) ?? stops.at(-1))
      : (stops.find((at) => at > position) ?? stops[0]);
    if (index !== undefined) this.#goTo(rows[index]!);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const list = this.#list;
    const key = event.key.toLowerCase();
    if (key === "f" || key === "s") this.#jump(key === "f" ? "failure" : "subagent", event.shiftKey);
    else if (key === "u") this.renderRoot.querySelector<HTMLElement>(".bar .square")?.click();
    else if (key === "end") this.#tail.set(true);
    else if (key === "home") {
      this.#tail.set(false);
      list.scrollTo(0);
    } else if (key === "enter" && event.target === event.currentTarget)
      list.scroller?.querySelector<HTMLElement>(".cursor button")?.click();
    else return;
    event.preventDefault();
  }
}

define("swarm-transcript", SwarmTranscript);

declare global {
  interface HTMLElementTagNameMap {
    "swarm-transcript": SwarmTranscript;
  }
}
