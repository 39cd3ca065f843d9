// A model as of an instant that can be moved. The elements see one model that changes, and so keep their state.
import type { PastModel, SwarmModel } from "../api.js";
import { unlessDisposed } from "./read.js";

/** After a past is made on this thread, the page is left alone for this many times as long. */
const REST_FACTOR = 2;

export class Replay {
  /** Reads from the latest past that is ready, and until one is, from the present. It cannot be changed. */
  readonly model: SwarmModel;
  /** The instant that `model` shows. Null until the first past is ready. */
  time: number | null = null;
  readonly present: SwarmModel;
  readonly sessionId: string | null;

  readonly #listeners = new Set<() => void>();
  #past: PastModel | null = null;
  #wanted: number | null = null;
  #busy = false;

  constructor(present: SwarmModel, sessionId: string | null) {
    this.present = present;
    this.sessionId = sessionId;
    const subscribe = (listener: () => void) => {
      this.#listeners.add(listener);
      return () => void this.#listeners.delete(listener);
    };
    const own: Partial<SwarmModel> = { subscribe, readText: present.readText, retire: undefined, unretire: undefined };
    this.model = new Proxy(own as SwarmModel, {
      get: (_, name) => Reflect.get(name in own ? own : (this.#past ?? present), name),
    });
  }

  /** Moves to an instant. Those asked for while an earlier one is being made are skipped, but for the last. */
  seek(time: number): void {
    this.#wanted = time;
    if (!this.#busy && time !== this.time) void this.#catchUp().catch(unlessDisposed);
  }

  close(): void {
    this.#wanted = null;
    discard(this.#past);
    this.#past = null;
  }

  async #catchUp(): Promise<void> {
    this.#busy = true;
    try {
      for (let time = this.#wanted; time !== null && time !== this.time; time = this.#wanted) {
        const started = performance.now();
        const answer = this.present.at!(time, { sessionId: this.sessionId ?? undefined });
        const past = answer instanceof Promise ? await answer : answer;
        if (this.#wanted === null) return discard(past);
        discard(this.#past);
        [this.#past, this.time] = [past, time];
        for (const listener of this.#listeners) listener();
        const restMs = answer instanceof Promise ? 0 : (performance.now() - started) * REST_FACTOR;
        // The elements draw in the next frame, and must be able to read from this past by then.
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, restMs)));
      }
    } finally {
      this.#busy = false;
    }
  }
}

function discard(past: PastModel | null): void {
  void Promise.resolve(past?.dispose()).catch(unlessDisposed);
}
