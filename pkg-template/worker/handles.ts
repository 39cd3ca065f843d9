// The objects in a worker whose functions its page may call.
import { type ExportFormat, type ExportOptions, exportSwarm } from "../export/index.js";
import type { Swarm } from "../model/api.js";
import { disposedError } from "../model/errors.js";
import { hasMethod } from "../model/load-pull.js";
import { type Handle, LAST_CALLS, type Outcome } from "./protocol.js";

type Target = Record<string, (...args: never[]) => unknown>;

const withExport = (model: Swarm): object => ({
  ...model,
  export: (format: ExportFormat, options?: ExportOptions) => exportSwarm(model, format, options),
});

export class Handles {
  readonly #targets = new Map<number, Target>();
  #count = 0;

  add(object: object): Handle {
    const target = (hasMethod(object, "getSnapshot") ? withExport(object as Swarm) : object) as Target;
    const handle = this.#count++;
    this.#targets.set(handle, target);
    return { handle, functions: Object.keys(target).filter((name) => hasMethod(target, name)) };
  }

  invoke(handle: number, name: string, args: unknown[]): unknown {
    const target = this.#targets.get(handle);
    if (LAST_CALLS.includes(name)) this.#targets.delete(handle);
    else if (!target) throw disposedError();
    return target?.[name]?.(...(args as never[]));
  }

  /** A result as the page gets it. */
  outcomeOf(value: unknown): Outcome {
    if (!LAST_CALLS.some((name) => hasMethod(value, name))) return { value, isFrozen: Object.isFrozen(value) };
    return { ...this.add(value as object), snapshot: (value as Partial<Swarm>).getSnapshot?.() };
  }

  /** The model is disposed last, after those that it made. */
  clear(): void {
    for (const target of [...this.#targets.values()].toReversed()) target.dispose?.();
    this.#targets.clear();
  }
}
