// A snapshot's rows by id, kept up to date at the cost of what changed. All elements of one model share it.
import type { Agent, Dispatch, Session, Snapshot } from "../../model/rows.js";
import type { SwarmModel } from "../api.js";
import { Censuses } from "./census.js";

const EMPTY: Snapshot = { sessions: [], agents: [], dispatches: [], diagnostics: [] };

const sameAgentPlace = (a: Agent, b: Agent): boolean =>
  a.parentId === b.parentId &&
  a.sessionId === b.sessionId &&
  a.dispatchId === b.dispatchId &&
  a.phase === b.phase &&
  a.kind === b.kind &&
  a.retired === b.retired;

const sameDispatchPlace = (a: Dispatch, b: Dispatch): boolean =>
  a.parentId === b.parentId &&
  a.sessionId === b.sessionId &&
  a.retired === b.retired &&
  a.phases.length === b.phases.length;

const sameSessionPlace = (a: Session, b: Session): boolean => a.mainId === b.mainId;

export class Roster {
  snapshot = EMPTY;
  readonly sessions = new Map<string, Session>();
  readonly agents = new Map<string, Agent>();
  readonly dispatches = new Map<string, Dispatch>();
  /** Grows when a row comes, goes, moves or is dismissed. */
  shapeVersion = 0;
  /** Grows when a status changes. */
  statusVersion = 0;
  /** Grows with `shapeVersion`, except for the usual case of an agent that starts after all the others. */
  arrangement = 0;
  /** The ids of such agents, since `arrangement` last grew. */
  readonly arrivals: string[] = [];
  readonly censuses = new Censuses();
  #latestStart = -Infinity;
  /** For each of the maps, the rows that it was last made from. */
  readonly #merged = new Map<unknown, { rows: unknown; copy: unknown[] }>();

  /** What a selection refers to. */
  subject(id: string | null): Agent | Dispatch | undefined {
    return id === null ? undefined : (this.agents.get(id) ?? this.dispatches.get(id));
  }

  get newestSession(): Session | undefined {
    const { sessions } = this.snapshot;
    return sessions.findLast((session) => session.startedAt !== null) ?? sessions.at(-1);
  }

  update(snapshot: Snapshot): void {
    if (snapshot === this.snapshot) return;
    this.snapshot = snapshot;
    this.#merge(this.sessions, snapshot.sessions, sameSessionPlace, () => this.#rearrange());
    this.#merge(this.dispatches, snapshot.dispatches, sameDispatchPlace, (dispatch) => {
      if (dispatch.kind === "workflow") this.#rearrange();
    });
    this.#merge(this.agents, snapshot.agents, sameAgentPlace, (agent) => {
      if (agent.startedAt === null || agent.startedAt < this.#latestStart) return this.#rearrange();
      this.arrivals.push(agent.id);
      this.shapeVersion++;
    });
    this.#latestStart = snapshot.agents.findLast(({ startedAt }) => startedAt !== null)?.startedAt ?? -Infinity;
  }

  #rearrange(): void {
    this.shapeVersion++;
    this.arrangement++;
    this.arrivals.length = 0;
  }

  #merge<Row extends Session | Agent | Dispatch>(
    byId: Map<string, Row>,
    rows: readonly Row[],
    samePlace: (a: Row, b: Row) => boolean,
    onNew: (row: Row) => void,
  ): void {
    const { rows: known, copy: before = [] } = this.#merged.get(byId) ?? {};
    if (rows === known) return;
    // Indexing a frozen array costs ten times as much as copying it.
    const after = [...rows];
    this.#merged.set(byId, { rows, copy: after });
    for (let index = 0; index < after.length; index++) {
      const row = after[index]!;
      if (row === before[index]) continue;
      const previous = byId.get(row.id);
      byId.set(row.id, row);
      if (previous) this.#count(previous, -1);
      this.#count(row, 1);
      if (!previous) onNew(row);
      else if (previous.startedAt !== row.startedAt || !samePlace(previous, row)) this.#rearrange();
      else if (previous.status !== row.status) this.statusVersion++;
    }
    if (byId.size === after.length) return;
    this.#rearrange();
    for (const row of byId.values()) this.#count(row, -1);
    byId.clear();
    for (const row of after) {
      byId.set(row.id, row);
      this.#count(row, 1);
    }
  }

  #count(row: Session | Agent | Dispatch, by: 1 | -1): void {
    if ("kind" in row) this.censuses.count(row, by);
  }
}

const NO_SWARM = new Roster();
const rosters = new WeakMap<SwarmModel, Roster>();

export function rosterOf(swarm: SwarmModel | null): Roster {
  if (!swarm) return NO_SWARM;
  let roster = rosters.get(swarm);
  if (!roster) rosters.set(swarm, (roster = new Roster()));
  roster.update(swarm.getSnapshot());
  return roster;
}

export const isAgent = (subject: Agent | Dispatch | Session): subject is Agent => "agentId" in subject;

/** Within one session, its main agent goes by its role. */
export const displayName = (subject: Agent | Dispatch): string =>
  subject.kind === "main" ? "Main agent" : subject.name;
