// Puts a model together from its parts. Each function checks its arguments and passes them on.
import type { ParentState, Swarm, SwarmOptions } from "./api.js";
import { KINDS, check, checkListener, checkOptions, checkSwarmOptions, oneOf } from "./checks.js";
import { type SourcePosition, bytesOf } from "./chunk.js";
import { connect } from "./connect.js";
import { CoreHandle } from "./core-handle.js";
import { coreOptions } from "./core-options.js";
import { DEFAULT_SOURCE, Feeder } from "./feeder.js";
import { readClock } from "./host.js";
import { load } from "./load.js";
import { asId, readsOf } from "./reads.js";
import { Records } from "./records.js";
import { Requests } from "./requests.js";
import type { Notification } from "./rows.js";
import { Runtime, parse } from "./runtime.js";

const IS_ACTIVE: Record<ParentState, boolean | undefined> = { active: true, idle: false, unknown: undefined };

/** The wasm must be loaded. */
export const newSwarm = (given: SwarmOptions): Swarm => assemble(given).swarm;

/** A model with the parts that a worker drives directly. */
export function assemble(given: SwarmOptions): { swarm: Swarm; runtime: Runtime; feeder: Feeder } {
  checkSwarmOptions(given);
  const { restore, ...options } = given;
  const [saved, settings] = [bytesOf(restore), coreOptions(options)];
  const runtime = new Runtime(
    options,
    saved ? CoreHandle.restore(saved, settings, readClock(options)) : CoreHandle.open(settings),
  );
  if (saved) runtime.changedQuietly();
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

  const swarm: Swarm = {
    ...readsOf(runtime, records),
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

    on(type, listener) {
      checkListener(type, listener);
      return runtime.listen({ type, call: listener as (notification: Notification) => void });
    },
    tick: () => runtime.tick(),
    at(time, scope = {}) {
      void runtime.core;
      check(time, KINDS.number, "The time");
      checkOptions(scope, { sessionId: KINDS.text });
      const past = runtime.at(time, scope.sessionId);
      return { ...readsOf(past, records), dispose: () => past.dispose() };
    },

    save(scope = {}) {
      const { core } = runtime;
      checkOptions(scope, { sessionId: KINDS.text, includeContent: KINDS.flag });
      return core.save(scope.sessionId, scope.includeContent ?? true) as Uint8Array<ArrayBuffer>;
    },
    positions: () => parse<SourcePosition[]>(runtime.core.positions()) ?? [],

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
    unretire: (id) => command((core) => core.unretire(asId(id))),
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
    dispose() {
      feeder.close();
      records.files.clear();
      runtime.dispose();
    },
  };
  return { swarm, runtime, feeder };
}
