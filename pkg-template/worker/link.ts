// The page's end of a model in a worker: it carries the calls, runs the host's functions, and knows when it is over.
import { wasmBase64 } from "../generated/wasm-base64.js";
import type { SwarmOptions } from "../model/api.js";
import { formats } from "../model/checks.js";
import { SwarmError, disposedError, messageOf } from "../model/errors.js";
import { guard, readClock, tellHost } from "../model/host.js";
import { Jobs } from "../model/jobs.js";
import { LoadedFiles } from "../model/loaded-files.js";
import { callbacksOf, dataOf } from "./callbacks.js";
import { Channel, type Envelope, unpackError } from "../threads/channel.js";
import { receive } from "../threads/endpoint.js";
import { type Thread, watchThread } from "../threads/thread.js";
import { watchLifeline } from "./lifeline.js";
import { Mirror } from "./mirror.js";
import type { Handle, PageSide, WorkerSide } from "./protocol.js";
import { greet } from "./start.js";

const MODEL_HANDLE = 0;

export class Link {
  readonly mirror = new Mirror((callback) => this.guard(callback));
  readonly jobs = new Jobs((callback) => this.guard(callback));
  readonly files = new LoadedFiles();
  readonly #id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  readonly #thread: Thread;
  readonly options: SwarmOptions;
  readonly #channel: Channel<WorkerSide>;
  readonly #closed = new AbortController();
  /** What every call gets once the model is over. */
  #ending: SwarmError | undefined;
  #disposal: Promise<void> | undefined;
  #sentTime: number | undefined;

  constructor(thread: Thread, options: SwarmOptions) {
    this.#thread = thread;
    this.options = options;
    this.#channel = new Channel(thread.endpoint, this.#id);
    this.#channel.onBusy = thread.setBusy;
  }

  async open(): Promise<Handle> {
    const { endpoint, isOurs } = this.#thread;
    const { signal } = this.#closed;
    const callbacks = callbacksOf(this.options, this.files, (error, what) => this.#reportError(error, what));
    const ours = this.#pageSide(callbacks);
    let isOpen = false;
    const die = (why: string): void => {
      const remedy = "This swarm has stopped, and keeps its last snapshot. Make another with createWorkerSwarm().";
      const error = new SwarmError("worker-died", `The worker died: ${why}. ${remedy}`);
      if (isOpen) this.#fail(error);
      else this.#close(error);
    };
    try {
      await greet(this.#thread);
      receive(endpoint, (message: Envelope) => this.#channel.take(message, ours), signal);
      watchThread(endpoint, isOurs, die, signal);
      const opened = await this.#channel.call("open", {
        options: dataOf(this.options),
        callbacks: Object.keys(callbacks),
        now: this.options.now && readClock(this.options),
        wasm: isOurs ? wasmBase64 : undefined,
      });
      for (const name of opened.formats) formats.add(name);
      if (!isOurs) await watchLifeline(this.#id, () => die("it was terminated"), signal);
      signal.throwIfAborted();
      isOpen = true;
      return opened.model;
    } catch (error) {
      this.#close(disposedError());
      throw error;
    }
  }

  /** Throws once the model is over. */
  check(): void {
    if (this.#ending) throw this.#ending;
  }

  get isDisposed(): boolean {
    return this.#ending?.code === "disposed";
  }

  /** Throws at once when the model is over. */
  readonly call: Channel<WorkerSide>["call"] = (name, ...args) => {
    this.check();
    this.#sendTime();
    return this.#channel.call(name, ...args);
  };

  /** Harmless once the model is over. */
  readonly tell: Channel<WorkerSide>["tell"] = (name, ...args) => {
    if (this.#ending) return;
    this.#sendTime();
    this.#channel.tell(name, ...args);
  };

  guard(callback: () => unknown, what = "A listener"): void {
    guard(callback, (error) => this.#reportError(error, what));
  }

  dispose(): Promise<void> {
    return (this.#disposal ??= this.#dispose());
  }

  async #dispose(): Promise<void> {
    const error = (this.#ending ??= disposedError());
    this.jobs.close();
    this.files.clear();
    this.mirror.audience.dropSubscribers();
    this.mirror.audience.dropListeners();
    // The last snapshot reflects every call before this one, unless the worker dies first.
    await this.#channel.call("catchUp").catch(() => undefined);
    this.#close(error);
  }

  #pageSide(callbacks: ReturnType<typeof callbacksOf>): PageSide {
    return {
      patch: (bytes) => this.mirror.addPatch(bytes),
      commit: () => this.mirror.commit(),
      notify: (notifications) => this.mirror.notify(notifications),
      ask: async (option, args) => {
        // The last snapshot needs its prices, but a host hears no other question after `dispose`.
        if (option !== "pricing") this.check();
        const answer = await callbacks[option]?.(...args);
        this.#sendTime();
        return answer;
      },
      wake: () => this.guard(() => this.call("invoke", MODEL_HANDLE, "tick", []), "The clock"),
      error: (error) => {
        if (!this.#ending) tellHost(this.options, unpackError(error));
      },
      fail: (error) => this.#fail(unpackError(error) as SwarmError),
    };
  }

  /** A worker cannot wait for the page's clock, so the time goes ahead of each call. */
  #sendTime(): void {
    if (!this.options.now) return;
    const time = readClock(this.options);
    if (time !== this.#sentTime) this.#channel.tell("setClock", (this.#sentTime = time));
  }

  #reportError(error: unknown, what: string): void {
    if (error === this.#ending && error !== undefined) return;
    this.#channel.tell("noteThrow", what, messageOf(error));
    tellHost(this.options, error);
  }

  #fail(error: SwarmError): void {
    const wasOver = this.#ending !== undefined;
    this.#close(error);
    if (wasOver) return;
    this.jobs.close(undefined, error);
    this.mirror.fail(error);
    tellHost(this.options, error);
  }

  #close(error: SwarmError): void {
    this.#ending ??= error;
    this.#channel.tell("close");
    this.#channel.close(this.#ending);
    this.#closed.abort(this.#ending);
    this.#thread.stop();
  }
}
