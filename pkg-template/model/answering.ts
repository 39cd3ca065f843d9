import type { Swarm } from "./api.js";

/** These functions of a model, each of which may answer with a promise. */
export type Answering<Name extends keyof Swarm> = {
  readonly [Key in Name]: Swarm[Key] extends (...given: infer Given) => infer Result
    ? (...given: Given) => Result | Promise<Result>
    : never;
};
