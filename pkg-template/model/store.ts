// The snapshot: immutable, and brought up to date by patches that leave every other row as it is.
import type { Agent, Diagnostic, Dispatch, Session, Snapshot } from "./rows.js";
import { type Packed, unpackAgent, unpackDiagnostic, unpackDispatch, unpackSession } from "./unpack.js";

type PackedChanges = [changed: Packed[], removed: string[]];
type PackedSplice = [head: number, tail: number, rows: Packed[]];
type PackedPatch = [[PackedChanges, PackedChanges, PackedChanges], PackedSplice | null];

interface Changes<T> {
  changed: T[];
  removed: string[];
}

export interface Patch {
  sessions: Changes<Session>;
  agents: Changes<Agent>;
  dispatches: Changes<Dispatch>;
  /** These rows replace all but the first `head` and the last `tail`. */
  diagnostics: { head: number; tail: number; rows: Diagnostic[] } | null;
}

interface Row {
  id: string;
  startedAt: number | null;
}

/** Beyond this many rows out of place, one sort is cheaper than a search and a shift for each. */
const FEW = 16;

export function deepFreeze<T>(value: T): T {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || Object.isFrozen(value)) return value;
  Object.freeze(value);
  for (const key in value) deepFreeze(value[key]);
  return value;
}

const decoder = new TextDecoder();

const unpackChanges = <T>([rows, removed]: PackedChanges, unpack: (row: Packed) => T): Changes<T> => ({
  changed: rows.map(unpack),
  removed,
});

export function readPatch(bytes: Uint8Array): Patch {
  const [[sessions, agents, dispatches], splice] = JSON.parse(decoder.decode(bytes)) as PackedPatch;
  return {
    sessions: unpackChanges(sessions, unpackSession),
    agents: unpackChanges(agents, unpackAgent),
    dispatches: unpackChanges(dispatches, unpackDispatch),
    diagnostics: splice && { head: splice[0], tail: splice[1], rows: splice[2].map(unpackDiagnostic) },
  };
}

function compare(a: Row, b: Row): number {
  const [first, second] = [a.startedAt ?? Infinity, b.startedAt ?? Infinity];
  if (first !== second) return first < second ? -1 : 1;
  return a.id < b.id ? -1 : a.id > b.id ? 1 : 0;
}

class Table<T extends Row> {
  readonly byId = new Map<string, T>();
  /** Its own copy, since a frozen array is slow to search and to copy. */
  #sorted: T[] = [];
  rows: T[] = deepFreeze([]);

  apply(changes: readonly Changes<T>[]): void {
    const changed = changes.flatMap((each) => each.changed);
    const removed = changes.flatMap((each) => each.removed);
    if (changed.length + removed.length === 0) return;
    const leaving = new Set<T>();
    const arriving: T[] = [];
    for (const id of removed) {
      const old = this.byId.get(id);
      if (old) leaving.add(old);
      this.byId.delete(id);
    }
    for (const row of changed) {
      const old = this.byId.get(row.id);
      this.byId.set(row.id, row);
      if (old?.startedAt === row.startedAt) {
        this.#sorted[this.#position(row)] = row;
      } else {
        if (old) leaving.add(old);
        arriving.push(row);
      }
    }
    if (leaving.size > 0) this.#sorted = this.#sorted.filter((row) => !leaving.has(row));
    if (arriving.length > FEW) this.#sorted = this.#sorted.concat(arriving).toSorted(compare);
    else for (const row of arriving) this.#sorted.splice(this.#position(row), 0, row);
    this.rows = Object.freeze(this.#sorted.slice()) as T[];
  }

  #position(row: T): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare(this.#sorted[middle] as T, row) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export class Store {
  readonly #sessions = new Table<Session>();
  readonly #agents = new Table<Agent>();
  readonly #dispatches = new Table<Dispatch>();
  /** Its own copy, as a table has. */
  readonly #diagnostics: Diagnostic[] = [];
  snapshot: Snapshot = deepFreeze({ sessions: [], agents: [], dispatches: [], diagnostics: [] });

  /** Takes all the patches that the core has, in which no row changes twice. */
  apply(patches: readonly Patch[]): void {
    this.#sessions.apply(patches.map((patch) => patch.sessions));
    this.#agents.apply(patches.map((patch) => patch.agents));
    this.#dispatches.apply(patches.map((patch) => patch.dispatches));
    this.snapshot = Object.freeze({
      sessions: this.#sessions.rows,
      agents: this.#agents.rows,
      dispatches: this.#dispatches.rows,
      diagnostics: this.#spliceDiagnostics(patches),
    });
  }

  #spliceDiagnostics(patches: readonly Patch[]): Diagnostic[] {
    const splices = patches.flatMap((patch) => patch.diagnostics ?? []);
    const all = this.#diagnostics;
    for (const { head, tail, rows } of splices) all.splice(head, all.length - head - tail, ...rows);
    return splices.length > 0 ? (Object.freeze(all.slice()) as Diagnostic[]) : this.snapshot.diagnostics;
  }

  agent(id: string): Agent | undefined {
    return this.#agents.byId.get(id);
  }
}
