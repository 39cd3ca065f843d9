// One model in a worker, driven by the calls of its page.
import type { SwarmOptions } from "../model/api.js";
import type { Replay } from "../model/intake.js";
import { assemble } from "../model/swarm.js";
import { type Channel, packError } from "../threads/channel.js";
import { Handles } from "./handles.js";
import type { Handle, Opening, PageSide, WorkerSide } from "./protocol.js";
import { Publisher } from "./publisher.js";

export interface ServedModel {
  model: Handle;
  calls: Omit<WorkerSide, "open">;
}

/** The wasm must be loaded. */
export function serveModel(page: Channel<PageSide>, opening: Opening): ServedModel {
  let { now } = opening;
  const ask =
    (option: string) =>
    async (...args: unknown[]): Promise<unknown> => {
      // A namer or a validator may look at the snapshot. A price is what the snapshot waits for.
      if (option === "namer" || option === "validate") await publisher.publish();
      return page.call("ask", option, args);
    };
  const { swarm, runtime, feeder } = assemble({
    ...opening.options,
    ...(Object.fromEntries(opening.callbacks.map((option) => [option, ask(option)])) as SwarmOptions),
    now: () => now ?? Date.now(),
    onError(error) {
      if (!runtime.isOver) page.tell("error", packError(error));
    },
  });
  runtime.onFailure = (failure) => page.tell("fail", packError(failure));
  if (now !== undefined) runtime.onDeadline = () => page.tell("wake");
  const publisher = new Publisher(runtime, page);
  const handles = new Handles();
  const replays = new Map<number | undefined, Replay>();

  let lastInLine: Promise<unknown> = Promise.resolve();
  function inTurn<T>(run: () => T | Promise<T>): Promise<T> {
    const outcome = lastInLine.then(run);
    // The page hears of a failure from the answer to its call, or else from `fail`.
    lastInLine = outcome.catch(() => undefined);
    return outcome;
  }

  const calls: ServedModel["calls"] = {
    async invoke(handle, name, args) {
      // A function that waits for the page, such as `read`, begins in its turn and holds up no other.
      const { result } = await inTurn(async () => {
        await runtime.priced();
        return { result: handles.invoke(handle, name, args) };
      }).catch((error: unknown) => ({ result: Promise.reject(error) }));
      return Promise.resolve(result)
        .finally(() => publisher.publish())
        .then((value) => handles.outcomeOf(value));
    },
    catchUp: () => inTurn(() => publisher.publish()),
    setClock: (time) => void inTurn(() => (now = time)),
    listen: (type, isListening) => void inTurn(() => publisher.listen(type, isListening)),
    noteThrow: (what, message) => void inTurn(() => runtime.noteThrow(what, message)),
    close: () => void inTurn(() => handles.clear()),

    ingest: (input, options, replay) => inTurn(() => feeder.ingest(input, { ...options, replay: replays.get(replay) })),
    end: (source) => void inTurn(() => feeder.end(source)),
    beginReplay: (replay, owner, announce) =>
      void inTurn(() => replays.set(replay, feeder.beginReplay(owner, announce))),
    endReplay: (replay) =>
      void inTurn(() => {
        replays.get(replay)?.done();
        replays.delete(replay);
      }),
    report: (code, source, message) => void inTurn(() => feeder.report(code, source, message)),
  };
  return { model: handles.add(swarm), calls };
}
