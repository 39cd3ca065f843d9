// The public interface of a model that lives in a worker.
import type { ExportFormat, ExportOptions } from "../export/index.js";
import type { Swarm, SwarmOptions } from "../model/api.js";
import type { Endpoint } from "../threads/endpoint-type.js";

export type { Endpoint };

export interface WorkerSwarmOptions extends SwarmOptions {
  /** A worker that runs `swarmlens.worker.js`, or a port whose other end has `serveSwarm`. It stays the host's to close. */
  worker?: Endpoint;
}

/** A value as it arrives from a worker. A model or a backfill stays there, and is reached through promises. */
export type RemoteValue<Value> = Value extends { getSnapshot: unknown }
  ? Remote<Value> & Exporter
  : Value extends { done: () => void }
    ? Remote<Value>
    : Value;

/** The same functions. All but those that the page answers by itself return promises. */
export type Remote<Target> = {
  [Name in keyof Target]: Name extends "getSnapshot" | "subscribe" | "on" | "findText"
    ? Target[Name]
    : Target[Name] extends (...args: infer Args) => infer Result
      ? (...args: Args) => Promise<RemoteValue<Awaited<Result>>>
      : Target[Name];
};

export interface Exporter {
  /** `exportSwarm`, run in the worker. */
  export: (format: ExportFormat, options?: ExportOptions) => Promise<string>;
}

/** A model in a worker. Once one of its promises resolves, the snapshot reflects that call. */
export type WorkerSwarm = Remote<Swarm> & Exporter;
