// One instance of the wasm. A trap leaves its memory in an unknown state, so the first one is the end of it.
import { newGlue } from "../generated/glue.js";
import { type ErrorCode, SwarmError, messageOf } from "./errors.js";

export type Glue = ReturnType<typeof newGlue>;

/** Something that lives in an instance. */
export interface Tenant {
  /** The instance has trapped, and cannot be called again. */
  evict: (failure: SwarmError) => void;
}

const PAGE_BYTES = 65_536;
const MIB = 2 ** 20;
/** What reading a byte of the densest input can allocate. */
const BYTES_PER_INPUT_BYTE = 32;

const STOPPED = "This swarm has stopped, and keeps its last snapshot.";

/** The binding refuses a call by throwing a plain object. */
const isRefusal = (thrown: unknown): thrown is { code: ErrorCode; message: string } =>
  typeof thrown === "object" && thrown !== null && Object.getPrototypeOf(thrown) === Object.prototype;

function explain(trap: unknown, panic: string | undefined): SwarmError {
  // The only abort in the core that is not a panic is that of a failed allocation.
  if (panic === undefined && trap instanceof WebAssembly.RuntimeError && /unreachable/i.test(trap.message)) {
    const remedy = "Make another with createSwarm(), and load less into it or give it a lower maxMemoryBytes.";
    return new SwarmError("memory-limit", `The wasm ran out of memory. ${STOPPED} ${remedy}`, { cause: trap });
  }
  const remedy = "Make another with createSwarm(), and please report this as a bug.";
  return new SwarmError("crashed", `The wasm crashed: ${panic ?? messageOf(trap)}\n${STOPPED} ${remedy}`, {
    cause: trap,
  });
}

/** The largest size of memory that the engine has given, and the smallest that it has refused. */
let [granted, refused] = [0, Infinity];

/** Asks for a memory that is never touched and is dropped at once, at most once for each power of two. */
function engineGrants(bytes: number): boolean {
  const size = 2 ** Math.ceil(Math.log2(Math.max(bytes, 16 * MIB)));
  if (size > granted && size < refused) {
    try {
      granted = new WebAssembly.Memory({ initial: size / PAGE_BYTES }).buffer.byteLength;
    } catch {
      refused = size;
    }
  }
  return size <= granted;
}

export class Instance {
  readonly tenants = new Set<Tenant>();
  readonly #glue = newGlue();
  readonly #memory: WebAssembly.Memory;
  #failure: SwarmError | undefined;

  constructor(module: WebAssembly.Module) {
    this.#memory = this.#glue.initSync({ module }).memory;
    this.#glue.record_panics();
  }

  /** Every call into the wasm goes through here, and so throws nothing but a `SwarmError`. */
  call<T>(run: (glue: Glue) => T): T {
    if (this.#failure) throw this.#failure;
    try {
      return run(this.#glue);
    } catch (thrown) {
      throw isRefusal(thrown) ? new SwarmError(thrown.code, thrown.message) : this.#fail(thrown);
    }
  }

  /**
   * Returns whether there is room to read this much input and to derive what follows from it, in which a large table
   * may double. While the engine would give that room, it is not taken, since a wasm memory never shrinks.
   */
  hasRoomFor(inputBytes: number): boolean {
    const size = this.#memory.buffer.byteLength;
    const roomAt = (memoryBytes: number): number => MIB + memoryBytes / 2 + BYTES_PER_INPUT_BYTE * inputBytes;
    return (
      engineGrants(size + roomAt(size)) || this.call((glue) => glue.make_room(roomAt(Math.min(size, granted / 2))))
    );
  }

  #fail(trap: unknown): SwarmError {
    const failure = (this.#failure = explain(trap, this.#panicMessage()));
    const evicted = [...this.tenants];
    this.tenants.clear();
    for (const tenant of evicted) tenant.evict(failure);
    return failure;
  }

  #panicMessage(): string | undefined {
    try {
      return this.#glue.panic_message();
    } catch {
      // The trap used up the stack or the memory that answering needs.
      return undefined;
    }
  }
}
