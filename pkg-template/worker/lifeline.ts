// Browsers raise no event when a worker is terminated or closes itself. They do release its Web Locks.

const lockOf = (model: string): string => `swarmlens ${model}`;

/** Absent outside secure contexts. In an opaque origin, every request is rejected. */
const locks = (): LockManager | undefined => globalThis.navigator?.locks;

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener("abort", resolve)));

/** In the worker. Resolves once the lock is held, or is known not to be had. */
export function holdLifeline(model: string, until: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const hold = (): Promise<unknown> => {
      resolve();
      return aborted(until);
    };
    (locks()?.request(lockOf(model), hold) ?? Promise.reject()).catch(() => resolve());
  });
}

/** On the page. A lock that is free from the start says only that the worker is in another origin or process. */
export async function watchLifeline(model: string, onDeath: () => void, signal: AbortSignal): Promise<void> {
  const name = lockOf(model);
  const isHeld = await locks()
    ?.request(name, { ifAvailable: true }, (lock) => lock === null)
    .catch(() => false);
  if (!isHeld) return;
  // It is rejected when the signal aborts.
  locks()
    ?.request(name, { signal }, onDeath)
    .catch(() => undefined);
}
