// Finds the agents that a filter's words match: first in what the model keeps, then in their whole texts.
import type { Agent, Snapshot } from "../../model/rows.js";
import type { SwarmModel } from "../api.js";
import { Memo } from "./memo.js";
import { unlessDisposed } from "./read.js";
import { Sweep } from "./sweep.js";

/** Elements with different filters can share a model, so a few searches are kept. */
const KEPT_SEARCHES = 4;
/** The time given to whole texts in one frame. */
const SLICE_MS = 2;
/** How often the elements take in what whole texts have turned up. */
const REPORT_EVERY_MS = 150;
/** Between two passes over whole texts, the rest is this many times the length of the last. */
const REST_FACTOR = 2;

/** What reading one agent's whole texts showed, when it had this many entries. */
interface Reading {
  eventCount: number;
  matched: boolean;
  unreadable: number;
  /** Its calls that match. With hooks, a child's task is only in the call that started it. */
  calls: Set<string | null>;
}

export class Search {
  readonly #model: SwarmModel;
  readonly #words: string;
  readonly #sessionId: string | null;
  readonly #kept: Sweep<string>;
  readonly #readings = new Map<string, Reading>();
  readonly #found = new Memo<Set<string>>();
  /** Grows when whole texts give or lose a match. */
  #matchVersion = 0;
  #unreadable = 0;
  /** The snapshot of the last pass over whole texts that came to its end. */
  #readOf: Snapshot | null = null;
  #pass: AbortController | null = null;
  #notBefore = 0;

  constructor(model: SwarmModel, words: string, sessionId: string | null) {
    this.#model = model;
    this.#words = words;
    this.#sessionId = sessionId;
    this.#kept = new Sweep((cursor) => model.search(words, { sessionId: sessionId ?? undefined, cursor }));
  }

  /** The ids of the agents found so far. The set keeps its identity until they change. */
  get found(): ReadonlySet<string> {
    const { items } = this.#kept;
    return this.#found.get([items, this.#matchVersion], () => {
      const found = new Set(items);
      for (const [id, { matched }] of this.#readings) if (matched) found.add(id);
      return found;
    });
  }

  /** Whether every agent has been searched at least once. */
  get complete(): boolean {
    return this.#readOf !== null;
  }

  /** The texts of unmatched agents that were out of reach, so that only their previews were searched. */
  get unreadable(): number {
    return this.#unreadable;
  }

  /** Returns the milliseconds until there may be news, or null when the answer is current. */
  advance(snapshot: Snapshot): number | null {
    const keptInMs = this.#kept.advance(snapshot);
    if (!this.#kept.complete || snapshot === this.#readOf) return keptInMs;
    if (!this.#pass && performance.now() >= this.#notBefore) {
      const pass = (this.#pass = new AbortController());
      void this.#readWholeTexts(snapshot, pass.signal)
        .catch((error: unknown) => pass.signal.aborted || unlessDisposed(error))
        .finally(() => (this.#pass = null));
    }
    return Math.min(keptInMs ?? Infinity, REPORT_EVERY_MS);
  }

  /** Stops reading until the next `advance`, which goes on from where this left off. */
  pause(): void {
    this.#pass?.abort();
  }

  async #readWholeTexts(snapshot: Snapshot, signal: AbortSignal): Promise<void> {
    const started = performance.now();
    const alreadyFound = new Set(this.#kept.items);
    let [sliceEnd, unreadable] = [-Infinity, 0];
    // A parent starts before its children, and so is read before them.
    for (const agent of Array.from(snapshot.agents)) {
      const { id, sessionId, parentId, spawnToolUseId, eventCount, rollup } = agent;
      if (sessionId !== (this.#sessionId ?? sessionId) || (alreadyFound.has(id) && rollup.descendants === 0)) continue;
      const before = this.#readings.get(id);
      // More entries take no match away.
      const stillMatches = before?.matched && before.eventCount <= eventCount && rollup.descendants === 0;
      let reading = stillMatches || before?.eventCount === eventCount ? before : undefined;
      if (!reading && performance.now() > sliceEnd) {
        await new Promise(requestAnimationFrame);
        sliceEnd = performance.now() + SLICE_MS;
      }
      reading ??= await this.#read(agent, signal);
      const isTasked = spawnToolUseId !== null && this.#readings.get(parentId ?? "")?.calls.has(spawnToolUseId);
      if (isTasked && !reading.matched) reading = { ...reading, matched: true };
      if (reading.matched !== (before?.matched ?? false)) this.#matchVersion++;
      this.#readings.set(id, reading);
      if (!reading.matched && !alreadyFound.has(id)) unreadable += reading.unreadable;
    }
    this.#unreadable = unreadable;
    this.#readOf = snapshot;
    const ended = performance.now();
    this.#notBefore = ended + Math.min(5000, Math.max(REPORT_EVERY_MS, (ended - started) * REST_FACTOR));
  }

  async #read({ id: agentId, eventCount, rollup }: Agent, signal: AbortSignal): Promise<Reading> {
    const reading: Reading = { eventCount, matched: false, unreadable: 0, calls: new Set() };
    const onUnreadable = (): void => void reading.unreadable++;
    for await (const { entry } of await this.#model.findText(this.#words, { agentId, signal, onUnreadable })) {
      reading.matched = true;
      if (rollup.descendants === 0) break;
      if (entry.kind === "tool-call") reading.calls.add(entry.toolUseId);
    }
    return reading;
  }
}

const searches = new WeakMap<SwarmModel, Map<string, Search>>();

/** The search for these words, shared by all the elements that ask for it. */
export function searchFor(model: SwarmModel, words: string, sessionId: string | null): Search {
  let recent = searches.get(model);
  if (!recent) searches.set(model, (recent = new Map()));
  const key = JSON.stringify([words, sessionId]);
  const search = recent.get(key) ?? new Search(model, words, sessionId);
  recent.delete(key);
  recent.set(key, search);
  if (recent.size > KEPT_SEARCHES) recent.delete(recent.keys().next().value!);
  return search;
}
