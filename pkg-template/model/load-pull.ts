// Reads streams and async iterables alike, and can leave one that is stuck.

export type Pullable = ReadableStream<unknown> | AsyncIterable<unknown>;

export const hasMethod = (value: unknown, name: PropertyKey): boolean =>
  typeof (value as Record<PropertyKey, unknown> | null | undefined)?.[name] === "function";

export const isPullable = (value: unknown): value is Pullable =>
  hasMethod(value, "getReader") || hasMethod(value, Symbol.asyncIterator);

interface Puller {
  next: () => Promise<{ done?: boolean | undefined; value?: unknown }>;
  cancel: () => unknown;
}

function pullerOf(input: Pullable): Puller {
  // Safari's streams are not async iterable.
  if ("getReader" in input) {
    const reader = input.getReader();
    return { next: () => reader.read(), cancel: () => reader.cancel() };
  }
  const iterator = input[Symbol.asyncIterator]();
  return {
    next: () => iterator.next(),
    cancel: () => {
      // A Node stream's iterator ends only after its pending read, which may never come.
      if (hasMethod(input, "destroy")) (input as unknown as { destroy: () => void }).destroy();
      return iterator.return?.();
    },
  };
}

/** Tells an input that it will not be read any further. Whether it minds is of no use to anyone by then. */
async function release(puller: () => Puller): Promise<void> {
  try {
    await puller().cancel();
  } catch {
    // It had already failed or ended.
  }
}

export const discard = (input: Pullable): void => void release(() => pullerOf(input));

/** Settles as `promise` does, or rejects as soon as `signal` aborts. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort);
    Promise.resolve(promise)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The values of `input`, each fetched only when asked for. Throws the reason once `signal` aborts. */
export async function* pull(input: Pullable, signal: AbortSignal): AsyncGenerator<unknown> {
  const puller = pullerOf(input);
  let finished = false;
  try {
    for (;;) {
      signal.throwIfAborted();
      const { done, value } = await unlessAborted(puller.next(), signal);
      finished = done === true;
      if (finished) return;
      yield value;
    }
  } finally {
    if (!finished) void release(() => puller);
  }
}
