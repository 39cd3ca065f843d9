// Starts a worker from the text of its script, in a browser or in Node, and notices when a worker dies.
import type { Endpoint } from "./endpoint-type.js";
import { listen, nodeThreads } from "./endpoint.js";

export interface Thread {
  endpoint: Endpoint;
  isOurs: boolean;
  /** In Node: whether it keeps the process alive. */
  setBusy: (isBusy: boolean) => void;
  stop: () => void;
}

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

/** Throws, or gives a worker that dies at once, where none is allowed. */
export const spawn = (script: string): Thread =>
  typeof Worker === "function" ? browserThread(script) : nodeThread(script);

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
