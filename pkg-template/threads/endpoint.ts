// Gives workers and ports the same shape, whether they are event targets or Node's emitters.
import { SwarmError } from "../model/errors.js";
import { hasMethod } from "../model/load-pull.js";
import type { Endpoint } from "./endpoint-type.js";

/** Marks our messages, so that an endpoint can carry a host's as well. */
export interface Tagged {
  /** The model that the message is about, or the empty string for a greeting. */
  swarmlensModel: string;
}

type Listener = (event: unknown) => void;
type Emitter = Record<"on" | "off", (type: string, listener: Listener) => void>;

export function checkEndpoint(endpoint: unknown): void {
  if (hasMethod(endpoint, "postMessage") && (hasMethod(endpoint, "addEventListener") || hasMethod(endpoint, "on")))
    return;
  throw new SwarmError("invalid-option", "The worker must be a Worker or a MessagePort.");
}

/** Listens until the signal aborts. */
export function listen(endpoint: Endpoint, type: string, listener: Listener, signal: AbortSignal): void {
  if (hasMethod(endpoint, "addEventListener")) {
    const target = endpoint as unknown as EventTarget;
    target.addEventListener(type, listener);
    signal.addEventListener("abort", () => target.removeEventListener(type, listener));
  } else {
    const emitter = endpoint as unknown as Emitter;
    emitter.on(type, listener);
    signal.addEventListener("abort", () => emitter.off(type, listener));
  }
}

const isTagged = (value: unknown): boolean => typeof (value as Tagged | null)?.swarmlensModel === "string";

/** Node's `Worker` gives a message bare, and everything else as the `data` of an event. */
export function receive<Message extends Tagged>(
  endpoint: Endpoint,
  take: (message: Message) => void,
  signal: AbortSignal,
): void {
  const unwrap = (event: unknown): void => {
    const message = isTagged(event) ? event : (event as MessageEvent<unknown> | null)?.data;
    if (isTagged(message)) take(message as Message);
  };
  listen(endpoint, "message", unwrap, signal);
  if (hasMethod(endpoint, "start")) (endpoint as MessagePort).start();
}

/** Found without an import, which bundlers for the browser would try to resolve. */
export const nodeThreads = (): typeof import("node:worker_threads") | undefined =>
  globalThis.process?.getBuiltinModule?.("node:worker_threads");

/** In a worker: its link to the thread that started it. */
export const parentEndpoint = (): Endpoint => nodeThreads()?.parentPort ?? globalThis;
