// Gives the page the functions of a model in a worker. Those that are not named here pass straight through.
import type { Connection, Feed, SourceOptions, Swarm } from "../model/api.js";
import { KINDS, check, checkListener } from "../model/checks.js";
import { connect } from "../model/connect.js";
import { findText } from "../model/find-text.js";
import { load } from "../model/load.js";
import type { Notification, Snapshot } from "../model/rows.js";
import { deepFreeze } from "../model/store.js";
import type { WorkerSwarm } from "./api.js";
import type { Link } from "./link.js";
import { type Handle, LAST_CALLS } from "./protocol.js";
import { RemoteIntake, cloneable } from "./remote-intake.js";

function functionsOf(link: Link, { handle, functions }: Handle): object {
  const invoke = async (name: string, args: unknown[]): Promise<unknown> => {
    const outcome = await link.call("invoke", handle, name, args);
    if ("value" in outcome) return outcome.isFrozen ? deepFreeze(outcome.value) : outcome.value;
    const remote = functionsOf(link, outcome);
    return outcome.snapshot ? fixedModel(remote as WorkerSwarm, deepFreeze(outcome.snapshot)) : remote;
  };
  // Letting go of something is harmless when the whole model is gone.
  const letGo = (name: string): Promise<unknown> => invoke(name, []).catch(() => undefined);
  return Object.fromEntries(
    functions.map((name) => [
      name,
      (...args: unknown[]) => (LAST_CALLS.includes(name) ? letGo(name) : invoke(name, args)),
    ]),
  );
}

const neverCalls = (): (() => void) => () => {};

/** A model that does not change, such as that of `at`. */
function fixedModel(remote: WorkerSwarm, snapshot: Snapshot): object {
  const model: WorkerSwarm = {
    ...remote,
    getSnapshot: () => snapshot,
    subscribe: neverCalls,
    on: neverCalls,
    findText: (words, options) => findText(model, words, options),
  };
  return model;
}

async function connectThrough(link: Link, feed: Feed, options: SourceOptions | undefined): Promise<Connection> {
  const intake = new RemoteIntake(link);
  const connection = connect(intake, feed, options);
  return {
    get state() {
      return connection.state;
    },
    done: connection.done.then(async () => void (await intake.caughtUp())),
    close: connection.close,
  };
}

export function remoteSwarm(link: Link, handle: Handle): WorkerSwarm {
  const remote = functionsOf(link, handle) as WorkerSwarm;
  const { mirror } = link;
  const { audience } = mirror;

  const on: Swarm["on"] = (type, listener) => {
    checkListener(type, listener);
    link.check();
    if (!audience.hasListeners(type)) link.tell("listen", type, true);
    const unlisten = audience.listen({ type, call: listener as (notification: Notification) => void });
    return () => {
      unlisten();
      if (!audience.hasListeners(type)) link.tell("listen", type, false);
    };
  };

  const swarm: WorkerSwarm = {
    ...remote,
    getSnapshot: () => mirror.snapshot,
    subscribe(listener) {
      check(listener, KINDS.callback, "The listener");
      // A view that appears after the worker has died still shows the last snapshot.
      if (link.isDisposed) link.check();
      return audience.subscribe(listener);
    },
    on,
    findText(words, options) {
      link.check();
      return findText(swarm, words, options);
    },
    ingest: async (input, options) => remote.ingest(cloneable(input), options),
    async load(input, options) {
      const intake = new RemoteIntake(link);
      let refusal: Error | undefined;
      await load(intake, input, options).finally(async () => (refusal = await intake.caughtUp()));
      if (refusal) throw refusal;
    },
    connect: (feed, options) => connectThrough(link, feed, options),
    prune(owner) {
      if (typeof owner !== "string") return remote.prune(owner);
      link.jobs.close(owner);
      link.files.prune(owner);
      return mirror.whilePruning(owner, remote.prune(owner));
    },
    dispose: () => link.dispose(),
  };
  return swarm;
}
