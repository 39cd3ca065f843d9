// Starts a model's worker or takes the host's, and waits until it serves.
import { SwarmError, messageOf } from "../model/errors.js";
import type { Endpoint } from "./api.js";
import { receive } from "../threads/endpoint.js";
import { type Thread, spawn, watchThread } from "../threads/thread.js";
import type { Greeting } from "./protocol.js";
import { release } from "./release.js";

const GREETING_MS = 30_000;

const OWN_REMEDY =
  "Under a Content Security Policy, allow blob: in worker-src, or pass a worker that runs swarmlens.worker.js. " +
  "createSwarm() needs no worker.";
const HOSTS_REMEDY = "It must run swarmlens.worker.js or call serveSwarm(), from the same release as the page.";

const unavailable = (why: string, isOurs: boolean, cause?: unknown): SwarmError =>
  new SwarmError("worker-unavailable", `The worker did not start: ${why}. ${isOurs ? OWN_REMEDY : HOSTS_REMEDY}`, {
    cause,
  });

export const hostsThread = (endpoint: Endpoint): Thread => ({ endpoint, isOurs: false, setBusy() {}, stop() {} });

export function startThread(script: string): Thread {
  try {
    return spawn(script);
  } catch (cause) {
    throw unavailable(messageOf(cause), true, cause);
  }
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
