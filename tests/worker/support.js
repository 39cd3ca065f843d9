import { createSwarm } from "swarmlens";
import { createWorkerSwarm } from "swarmlens/worker";
import { T0 } from "../support/model.js";

/** A model in a worker, on a clock that the test owns. What it gives to `onError` is in `errors`. */
export async function openInWorker(t, options) {
  const clock = { time: T0 };
  const errors = [];
  const swarm = await createWorkerSwarm({ now: () => clock.time, onError: (error) => errors.push(error), ...options });
  t.after(swarm.dispose);
  return { swarm, clock, errors };
}

export async function openHere(t, options) {
  const swarm = await createSwarm({ now: () => T0, ...options });
  t.after(swarm.dispose);
  return swarm;
}

/** The next notification of a type. A worker with nothing to do does not keep Node alive, so this does. */
export function next(swarm, type) {
  const keepAlive = setInterval(() => {}, 1000);
  return new Promise((resolve) => swarm.on(type, resolve)).finally(() => clearInterval(keepAlive));
}

export const codesOf = (swarm) => swarm.getSnapshot().diagnostics.map(({ code }) => code);
