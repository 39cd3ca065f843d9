// Owns one core in the wasm.
import type { Core } from "../generated/swarmlens.js";
import { instanceForModel } from "./engine.js";
import type { SwarmError } from "./errors.js";
import type { Instance, Tenant } from "./instance.js";

export type { Core };

/** The same methods, each of which is called through the instance. */
function guarded(raw: Core, instance: Instance): Core {
  const methods = Object.getPrototypeOf(raw) as Record<string, (...args: unknown[]) => unknown>;
  const through =
    (name: string) =>
    (...args: unknown[]): unknown =>
      instance.call(() => methods[name]?.apply(raw, args));
  return Object.fromEntries(
    Object.getOwnPropertyNames(methods).map((name) => [name, through(name)]),
  ) as unknown as Core;
}

export class CoreHandle implements Tenant {
  /** Its methods throw nothing but a `SwarmError`. */
  readonly core: Core;
  readonly instance: Instance;
  /** Called once when the instance traps, before the call that trapped throws. */
  onFailure: (failure: SwarmError) => void = () => {};
  readonly #raw: Core;

  private constructor(instance: Instance, raw: Core) {
    this.instance = instance;
    this.#raw = raw;
    this.core = guarded(raw, instance);
    instance.tenants.add(this);
  }

  static open(options: object, instance = instanceForModel()): CoreHandle {
    return new CoreHandle(
      instance,
      instance.call((glue) => new glue.Core(options)),
    );
  }

  static restore(saved: Uint8Array, options: object, now: number, instance = instanceForModel()): CoreHandle {
    return new CoreHandle(
      instance,
      instance.call((glue) => glue.Core.restore(saved, options, now)),
    );
  }

  /** Takes on a core that this one has made. It lives in the same instance, and either may be freed first. */
  adopt(made: Core): CoreHandle {
    return new CoreHandle(this.instance, made);
  }

  free(): void {
    if (this.instance.tenants.delete(this)) this.core.free();
  }

  evict(failure: SwarmError): void {
    try {
      // This cancels the glue's finalizer, whose error nothing could catch.
      this.#raw.free();
    } catch {
      // The core is still borrowed by the call that trapped. Its memory goes with the instance.
    }
    this.onFailure(failure);
  }
}
