// `swarmlens/worker`: a model that lives in a worker, of which the page holds only the snapshot.
import { init } from "../index.js";
import { checkOptions, checkSwarmOptions } from "../model/checks.js";
import type { Endpoint, WorkerSwarm, WorkerSwarmOptions } from "./api.js";
import { checkEndpoint } from "../threads/endpoint.js";
import { Link } from "./link.js";
import { remoteSwarm } from "./remote-swarm.js";
import { script } from "./script.js";
import { serve } from "./serve.js";
import { hostsThread, startThread } from "./start.js";

export { type ErrorCode, SwarmError } from "../model/errors.js";
export type * from "./api.js";

/** Makes a model in a worker of its own, or in the one that is given. It takes the options of `createSwarm`. */
export async function createWorkerSwarm(given: WorkerSwarmOptions = {}): Promise<WorkerSwarm> {
  checkOptions(given, {});
  const { worker, ...options } = given;
  checkSwarmOptions(options);
  if (worker !== undefined) checkEndpoint(worker);
  const link = new Link(worker ? hostsThread(worker) : startThread(script), options);
  return remoteSwarm(link, await link.open());
}

/** Holds the models that the other end of this port asks for, until they are disposed or the port closes. */
export const serveSwarm = (port: Endpoint): void => serve(port, init);
