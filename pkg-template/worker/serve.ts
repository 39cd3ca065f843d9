// The worker's end of an endpoint. It holds a model for each page that opens one.
import { formats } from "../model/checks.js";
import { disposedError } from "../model/errors.js";
import type { Endpoint } from "./api.js";
import { Channel, type Envelope } from "../threads/channel.js";
import { checkEndpoint, listen, receive } from "../threads/endpoint.js";
import { holdLifeline } from "./lifeline.js";
import type { Greeting, Opening, PageSide, WorkerSide } from "./protocol.js";
import { release } from "./release.js";
import { type ServedModel, serveModel } from "./served-model.js";

type LoadWasm = (given: string | undefined) => Promise<void>;

class Visit {
  readonly #id: string;
  readonly #page: Channel<PageSide>;
  readonly #loadWasm: LoadWasm;
  readonly #over = new AbortController();
  #served: ServedModel | undefined;

  constructor(endpoint: Endpoint, id: string, loadWasm: LoadWasm) {
    this.#id = id;
    this.#page = new Channel(endpoint, id);
    this.#loadWasm = loadWasm;
  }

  take(message: Envelope): void {
    this.#page.take(message, this.#served?.calls ?? { open: (opening: Opening) => this.#open(opening) });
  }

  async #open(opening: Opening): ReturnType<WorkerSide["open"]> {
    await this.#loadWasm(opening.wasm);
    if (opening.wasm === undefined) await holdLifeline(this.#id, this.#over.signal);
    this.#over.signal.throwIfAborted();
    this.#served = serveModel(this.#page, opening);
    // A model that was restored has rows already.
    await this.#served.calls.catchUp();
    return { model: this.#served.model, formats: [...formats] };
  }

  close(): void {
    this.#page.close(disposedError());
    this.#served?.calls.close();
    this.#over.abort();
  }
}

export function serve(endpoint: Endpoint, loadWasm: LoadWasm): void {
  checkEndpoint(endpoint);
  const visits = new Map<string, Visit>();
  const over = new AbortController();
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- An endpoint is not a window.
  const greet = (): void => endpoint.postMessage({ swarmlensModel: "", release } satisfies Greeting);

  function take(message: Envelope): void {
    const { swarmlensModel: id } = message;
    const name = "name" in message ? message.name : undefined;
    if (id === "") return greet();
    if (name === "open") visits.set(id, new Visit(endpoint, id, loadWasm));
    if (name !== "close") return visits.get(id)?.take(message);
    visits.get(id)?.close();
    visits.delete(id);
  }

  function stop(): void {
    for (const visit of visits.values()) visit.close();
    over.abort();
  }

  receive(endpoint, take, over.signal);
  listen(endpoint, "close", stop, over.signal);
  greet();
}
