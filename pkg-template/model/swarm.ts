// Puts a model together from its parts. Each function checks its arguments and passes them on.
import type { FilteredContext, ParentState, Swarm, SwarmOptions } from "./api.js";
import { KINDS, check, checkListener, checkOptions, checkSwarmOptions, checkedPaging, oneOf } from "./checks.js";
import { connect } from "./connect.js";
import { DEFAULT_SOURCE, Feeder } from "./feeder.js";
import { findText } from "./find-text.js";
import { load } from "./load.js";
import { Records } from "./records.js";
import { Requests, valueOf } from "./requests.js";
import type { AgentResult, Entry, Lane, Notification, Page, Period } from "./rows.js";
import { Runtime, parse } from "./runtime.js";
import { deepFreeze } from "./store.js";

const IS_ACTIVE: Record<ParentState, boolean | undefined> = { active: true, idle: false, unknown: undefined };

/** No id is empty, so what is not a string is simply unknown. */
const asId = (id: unknown): string => (typeof id === "string" ? id : "");
const page = <T>(json: string | undefined): Page<T> => parse<Page<T>>(json) ?? { items: [], next: null };

/** The wasm must be loaded. */
export const newSwarm = (given: SwarmOptions): Swarm => assemble(given).swarm;

/** A model with the parts that a worker drives directly. */
export function assemble(given: SwarmOptions): { swarm: Swarm; runtime: Runtime; feeder: Feeder } {
  checkSwarmOptions(given);
  const options = { ...given };
  const runtime = new Runtime(options);
  const records = new Records(runtime, options);
  const feeder = new Feeder(runtime, records);
  const requests = new Requests(runtime, options);
  runtime.onRequests = (outbox) => requests.take(outbox);
  runtime.onFailure = (failure) => feeder.close(undefined, failure);

  /** Runs a command, and then tells the host what came of it. */
  function command<T>(run: (core: Runtime["core"]) => T): T {
    const outcome = run(runtime.core);
    runtime.changed();
    return outcome;
  }

  function checkEntry(entry: Entry): Entry {
    void runtime.core;
    check(entry, KINDS.object, "The entry");
    check(entry.source, KINDS.text, "The entry's source");
    return entry;
  }

  const swarm: Swarm = {
    ingest: (input, ingestOptions = {}) => feeder.ingest(input, ingestOptions),
    end(source = DEFAULT_SOURCE) {
      void runtime.core;
      check(source, KINDS.text, "The source");
      feeder.end(source);
      // It keeps quiet about a trap, which this caller has to hear of.
      void runtime.core;
    },
    load: (input, loadOptions = {}) => load(feeder, input, loadOptions),
    connect: (feed, connectOptions = {}) => connect(feeder, feed, connectOptions),

    getSnapshot: () => runtime.snapshot(),
    subscribe(listener) {
      check(listener, KINDS.callback, "The listener");
      return runtime.subscribe(listener);
    },
    on(type, listener) {
      checkListener(type, listener);
      return runtime.listen({ type, call: listener as (notification: Notification) => void });
    },
    tick: () => runtime.tick(),

    agent(id) {
      const { core } = runtime;
      runtime.snapshot();
      return runtime.store.agent(id) ?? runtime.store.agent(core.agent_id(asId(id)) ?? "");
    },
    result: (id) =>
      runtime.core.agent_id(asId(id)) === undefined ? undefined : valueOf(parse<AgentResult>(runtime.core.result(id))),
    history: (id, paging = {}) => page(runtime.core.history(asId(id), checkedPaging(paging))),
    segments(sessionId, paging = {}) {
      checkOptions(paging, { itemLimit: KINDS.amount });
      return page(runtime.core.segments(asId(sessionId), checkedPaging(paging), paging.itemLimit ?? 200));
    },
    segmentItems: (id, paging = {}) => page(runtime.core.segment_items(asId(id), checkedPaging(paging))),
    lane(id, range = {}) {
      checkOptions(range, { from: KINDS.number, to: KINDS.number, resolution: KINDS.amount });
      return parse<Lane>(runtime.core.lane(asId(id), range));
    },
    periods: (sessionId) => parse<Period[]>(runtime.core.periods(asId(sessionId))) ?? [],
    search(words, scope = {}) {
      check(words, KINDS.text, "The words");
      checkOptions(scope, { sessionId: KINDS.text, cursor: KINDS.cursor });
      return page(runtime.core.search(words, scope.sessionId, scope.cursor ?? undefined));
    },
    findText(words, scope) {
      void runtime.core;
      return findText(swarm, words, scope);
    },
    read: async (entry) => records.read(checkEntry(entry)),
    readText: async (entry) => records.readText(checkEntry(entry)),

    setParentState(sessionId, state) {
      check(sessionId, KINDS.text, "The session id");
      check(state, oneOf(IS_ACTIVE), "The state");
      command((core) => core.set_parent_state(sessionId, IS_ACTIVE[state], runtime.now()));
    },
    rename(id, name) {
      check(name, KINDS.text, "The name");
      return command((core) => core.rename(asId(id), name, runtime.now()));
    },
    retire: (id) => command((core) => core.retire(asId(id))),
    async nameBacklog(limit = 20) {
      check(limit, KINDS.amount, "The limit");
      return requests.nameBacklog(limit);
    },
    prune(owner) {
      if (typeof owner !== "string") return command(() => false);
      feeder.close(owner);
      records.files.prune(owner);
      runtime.notePruned(owner);
      return command((core) => core.prune(owner));
    },
    beginBackfill(owner) {
      if (owner !== undefined) check(owner, KINDS.text, "The owner");
      return { done: feeder.beginReplay(owner, true).done };
    },
    contextFor(parentId, request) {
      checkOptions(request, { keywords: KINDS.words });
      check(request.task, KINDS.text, "The task");
      return deepFreeze(parse<FilteredContext<Entry>>(runtime.core.context_for(asId(parentId), request)));
    },
    dispose() {
      feeder.close();
      records.files.clear();
      runtime.dispose();
    },
  };
  return { swarm, runtime, feeder };
}
