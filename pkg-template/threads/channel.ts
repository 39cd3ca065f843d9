// Calls between the two ends of an endpoint, about one model.
import { type ErrorCode, SwarmError, messageOf } from "../model/errors.js";
import type { Endpoint } from "./endpoint-type.js";
import type { Tagged } from "./endpoint.js";

/** Cloning an error would lose its class and its code. */
export interface SentError {
  code: ErrorCode | undefined;
  message: string;
}

/** A call without an `id` wants no answer. */
type Body = { name: string; args: unknown[]; id?: number } | { answers: number; value?: unknown; error?: SentError };
export type Envelope = Tagged & Body;

type Functions<Side> = Record<keyof Side, (...args: never[]) => unknown>;

export const packError = (error: unknown): SentError => ({
  code: error instanceof SwarmError ? error.code : undefined,
  message: messageOf(error),
});

export const unpackError = ({ code, message }: SentError): Error =>
  code === undefined ? new Error(message) : new SwarmError(code, message);

export class Channel<Theirs extends Functions<Theirs>> {
  /** Called when the first call begins to wait for its answer, and when the last has it. */
  onBusy: (isBusy: boolean) => void = () => {};
  readonly #endpoint: Endpoint;
  readonly #model: string;
  readonly #waiting = new Map<number, { resolve: (value: never) => void; reject: (error: Error) => void }>();
  #lastId = 0;
  #closedBy: Error | undefined;

  constructor(endpoint: Endpoint, model: string) {
    this.#endpoint = endpoint;
    this.#model = model;
  }

  call<Name extends keyof Theirs & string>(
    name: Name,
    ...args: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const id = ++this.#lastId;
      this.#post({ name, args, id });
      this.#waiting.set(id, { resolve, reject });
      if (this.#waiting.size === 1) this.onBusy(true);
    });
  }

  /** A call with no answer. It is harmless once the channel is closed. */
  tell<Name extends keyof Theirs & string>(name: Name, ...args: Parameters<Theirs[Name]>): void {
    this.#post({ name, args });
  }

  /** Runs a call with one of `ours`, or settles the call that the message answers. */
  take<Ours extends Functions<Ours>>(message: Envelope, ours: Ours): void {
    if (this.#closedBy || message.swarmlensModel !== this.#model) return;
    if ("answers" in message) {
      const call = this.#waiting.get(message.answers);
      this.#waiting.delete(message.answers);
      if (this.#waiting.size === 0) this.onBusy(false);
      if (message.error) call?.reject(unpackError(message.error));
      else call?.resolve(message.value as never);
      return;
    }
    const run = (): unknown => ours[message.name as keyof Ours](...(message.args as never[]));
    if (message.id === undefined) run();
    else void this.#answer(message.id, run);
  }

  /** Rejects the calls that are waiting, and all later ones. */
  close(error: Error): void {
    this.#closedBy ??= error;
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }

  async #answer(answers: number, run: () => unknown): Promise<void> {
    try {
      this.#post({ answers, value: await run() });
    } catch (error) {
      this.#post({ answers, error: packError(error) });
    }
  }

  #post(body: Body): void {
    if (this.#closedBy) return;
    try {
      // oxlint-disable-next-line unicorn/require-post-message-target-origin -- An endpoint is not a window.
      this.#endpoint.postMessage({ swarmlensModel: this.#model, ...body } satisfies Envelope);
    } catch (cause) {
      const message = `Only plain data can pass between a page and its worker: ${messageOf(cause)}`;
      throw new SwarmError("invalid-argument", message, { cause });
    }
  }
}
