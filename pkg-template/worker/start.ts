// Starts a worker or takes the host's, and notices when it dies.
import { SwarmError, messageOf } from "../model/errors.js";
import type { Endpoint } from "./api.js";
import { listen, nodeThreads, receive } from "./endpoint.js";
import type { Greeting } from "./protocol.js";
import { release } from "./release.js";

const GREETING_MS = 30_000;

const OWN_REMEDY =
  "Under a Content Security Policy, allow blob: in worker-src, or pass a worker that runs swarmlens.worker.js. " +
  "createSwarm() needs no worker.";
const HOSTS_REMEDY = "It must run swarmlens.worker.js or call serveSwarm(), from the same release as the page.";

export interface Thread {
  endpoint: Endpoint;
  isOurs: boolean;
  /** In Node: whether it keeps the process alive. */
  setBusy: (isBusy: boolean) => void;
  stop: () => void;
}

const unavailable = (why: string, isOurs: boolean, cause?: unknown): SwarmError =>
  new SwarmError("worker-unavailable", `The worker did not start: ${why}. ${isOurs ? OWN_REMEDY : HOSTS_REMEDY}`, {
    cause,
  });

export const hostsThread = (endpoint: Endpoint): Thread => ({ endpoint, isOurs: false, setBusy() {}, stop() {} });

function browserThread(script: string): Thread {
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "swarmlens" });
  const stop = (): void => {
    worker.terminate();
    URL.revokeObjectURL(url);
  };
  return { endpoint: worker, isOurs: true, setBusy() {}, stop };
}

function nodeThread(script: string): Thread {
  const threads = nodeThreads();
  if (!threads) throw new Error("there are no workers here");
  // The flags of the process are about its own script, such as --input-type.
  const worker = new threads.Worker(script, { eval: true, execArgv: [] });
  const setBusy = (isBusy: boolean): void => (isBusy ? worker.ref() : worker.unref());
  return { endpoint: worker, isOurs: true, setBusy, stop: () => void worker.terminate() };
}

export function startThread(script: string): Thread {
  try {
    return typeof Worker === "function" ? browserThread(script) : nodeThread(script);
  } catch (cause) {
    throw unavailable(messageOf(cause), true, cause);
  }
}

/** Node gives an error, and a browser an event, which has no message when the script could not be loaded. */
const reasonIn = (event: unknown): string => (event as Partial<Error>).message || "its script could not be run";

/** An uncaught error in a browser's worker does not end it, so it counts only where it is `isFatal`. */
export function watchThread(
  endpoint: Endpoint,
  isFatal: boolean,
  onDeath: (why: string) => void,
  signal: AbortSignal,
): void {
  let lastError: string | undefined;
  const onError = (event: unknown): void => {
    lastError = reasonIn(event);
    if (isFatal) onDeath(lastError);
  };
  listen(endpoint, "error", onError, signal);
  listen(endpoint, "exit", (code) => onDeath(lastError ?? `it exited with code ${String(code)}`), signal);
  listen(endpoint, "close", () => onDeath("its port was closed"), signal);
}

/** Resolves when the other end is serving. */
export async function greet({ endpoint, isOurs }: Thread): Promise<void> {
  const over = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      const fail = (why: string): void => reject(unavailable(why, isOurs));
      const take = (message: Greeting): void => {
        if (message.release === release) resolve();
        else if (message.release !== undefined) fail(`it is of release ${message.release}, and the page of ${release}`);
      };
      timer = setTimeout(fail, GREETING_MS, `it gave no answer in ${GREETING_MS / 1000} seconds`);
      watchThread(endpoint, true, fail, over.signal);
      receive(endpoint, take, over.signal);
      // oxlint-disable-next-line unicorn/require-post-message-target-origin -- An endpoint is not a window.
      endpoint.postMessage({ swarmlensModel: "" } satisfies Greeting);
    });
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
