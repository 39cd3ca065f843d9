// Compiles the wasm, once for all models and all entry points, and hands out instances of it.
import { formats } from "./checks.js";
import { SwarmError, messageOf } from "./errors.js";
import { Instance } from "./instance.js";
import type { WasmSource } from "./wasm-source.js";

type WasmProvider = () => WasmSource | Promise<WasmSource>;

/** Each reserves gigabytes of addresses, of which Chromium has enough for about a hundred. */
const MOST_INSTANCES = 32;

let loading: Promise<void> | undefined;
let compiled: WebAssembly.Module | undefined;
/** Weak, so that a model which is dropped without `dispose` is still collected. */
let instances: WeakRef<Instance>[] = [];
let forHelpers: Instance | undefined;

/** Bytes are used even for a response, since streaming needs a MIME type that `file://` and many servers lack. */
async function bytesOf(source: WasmSource): Promise<BufferSource | WebAssembly.Module> {
  const isAddress = typeof source === "string" || source instanceof URL;
  // Naming `Response` makes Node load its whole HTTP client, so it is known by its shape.
  if (!isAddress && !("arrayBuffer" in source)) return source;
  const response = isAddress ? await fetch(source) : (source as Response);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response.arrayBuffer();
}

async function compile(provide: WasmProvider): Promise<void> {
  try {
    const wasm = await bytesOf(await provide());
    compiled = wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm);
    // A module that is not ours fails here, and not in the first call that needs it.
    for (const name of helperInstance("init").call((glue) => glue.format_names())) formats.add(name);
  } catch (cause) {
    loading = compiled = undefined;
    if (cause instanceof SwarmError) throw cause;
    const remedy =
      "It needs WebAssembly with SIMD, and under a Content Security Policy, 'wasm-unsafe-eval' in script-src.";
    throw new SwarmError("wasm-unavailable", `swarmlens could not load its wasm: ${messageOf(cause)}. ${remedy}`, {
      cause,
    });
  }
}

export function loadEngine(provide: WasmProvider): Promise<void> {
  return (loading ??= compile(provide));
}

/** The compiled wasm. */
export function requireEngine(caller: string): WebAssembly.Module {
  if (compiled) return compiled;
  throw new SwarmError("not-initialized", `${caller}() needs the wasm: await init() or createSwarm() first.`);
}

/**
 * An instance of its own, so that a trap in one model harms no other, and `dispose` gives its memory back.
 * When no more can be had, the one with the fewest tenants.
 */
export function instanceForModel(): Instance {
  const module = requireEngine("createSwarm");
  instances = instances.filter((each) => each.deref()?.tenants.size);
  const [emptiest] = instances
    .flatMap((each) => each.deref() ?? [])
    .toSorted((a, b) => a.tenants.size - b.tenants.size);
  if (emptiest && instances.length >= MOST_INSTANCES) return emptiest;
  try {
    const instance = new Instance(module);
    instances.push(new WeakRef(instance));
    return instance;
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    if (emptiest) return emptiest;
    throw new SwarmError("memory-limit", `There is no memory for the wasm: ${cause.message}`, { cause });
  }
}

/** The instance of the functions that need no model. After a trap it is replaced. */
export function helperInstance(caller: string): Instance {
  requireEngine(caller);
  if (!forHelpers) {
    forHelpers = instanceForModel();
    forHelpers.tenants.add({ evict: () => (forHelpers = undefined) });
  }
  return forHelpers;
}
