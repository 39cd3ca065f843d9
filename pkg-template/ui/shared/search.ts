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
    const agents = [...snapshot.agents].filter(
      ({ id, sessionId }) => sessionId === (this.#sessionId ?? sessionId) && !alreadyFound.has(id),
    );
    let [sliceEnd, unreadable] = [-Infinity, 0];
    for (const agent of agents) {
      const before = this.#readings.get(agent.id);
      // More entries take no match away.
      const holds =
        before && (before.matched ? before.eventCount <= agent.eventCount : before.eventCount === agent.eventCount);
      if (!holds && performance.now() > sliceEnd) {
        await new Promise(requestAnimationFrame);
        sliceEnd = performance.now() + SLICE_MS;
      }
      const reading = holds ? before : await this.#read(agent, signal);
      if (reading.matched !== (before?.matched ?? false)) this.#matchVersion++;
      this.#readings.set(agent.id, reading);
      if (!reading.matched) unreadable += reading.unreadable;
    }
    this.#unreadable = unreadable;
    this.#readOf = snapshot;
    const ended = performance.now();
    this.#notBefore = ended + Math.min(5000, Math.max(REPORT_EVERY_MS, (ended - started) * REST_FACTOR));
  }

  async #read({ id: agentId, eventCount }: Agent, signal: AbortSignal): Promise<Reading> {
    const reading = { eventCount, matched: false, unreadable: 0 };
    const onUnreadable = (): void => void reading.unreadable++;
    for await (const _ of await this.#model.findText(this.#words, { agentId, signal, onUnreadable })) {
      return { ...reading, matched: true };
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
