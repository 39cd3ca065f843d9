// Reads that work alike on a model that answers at once and on a worker's, which answers with promises.

export type Answer<Value> = Value | Promise<Value>;

export const isDisposed = (error: unknown): boolean =>
  error instanceof Error && "code" in error && error.code === "disposed";

/** A host may dispose of its model while a read is under way. Any other failure is a fault, and is thrown on. */
export function unlessDisposed(error: unknown): void {
  if (!isDisposed(error)) throw error;
}

/** Like `then`, but with no delay for an answer that is there already. */
export const whenAnswered = <Value, Next>(answer: Answer<Value>, use: (value: Value) => Answer<Next>): Answer<Next> =>
  answer instanceof Promise ? answer.then(use) : use(answer);

/** Like `Promise.all`, but with no delay for answers that are there already. */
export function allAnswered<const Answers extends readonly unknown[]>(answers: Answers) {
  const all = answers.some((answer) => answer instanceof Promise) ? Promise.all(answers) : answers;
  return all as Answer<{ -readonly [At in keyof Answers]: Awaited<Answers[At]> }>;
}

const same = (a: readonly unknown[], b: readonly unknown[] | undefined): boolean =>
  a.length === b?.length && a.every((input, index) => Object.is(input, b[index]));

/** Between two costly reads about one subject, the rest is this many times the last, and no less than this. */
const REST_FACTOR = 6;
const LEAST_REST_MS = 250;

/** Keeps the answer to one read, with at most one request under way. */
export class Read<Value> {
  readonly #onAnswer: () => void;
  #kept: { subject: readonly unknown[]; version?: readonly unknown[]; value?: Value; waiting: boolean } | undefined;

  readonly #pacer: { redrawIn: (delayMs: number) => void } | undefined;
  #notBefore = 0;

  /**
   * `onAnswer` is called when a promised answer arrives. Give it the element's `redraw`.
   * For a costly read, give the element too: it then rests between two requests about one subject.
   */
  constructor(onAnswer: () => void, pacer?: { redrawIn: (delayMs: number) => void }) {
    this.#pacer = pacer;
    this.#onAnswer = onAnswer;
  }

  /**
   * Asks again when `subject` or `version` has changed. While the answer is awaited, the last one about the same
   * subject stands in for it, and there is none about a new subject.
   */
  get(subject: readonly unknown[], version: readonly unknown[], ask: () => Answer<Value>): Value | undefined {
    const kept = this.#kept && same(subject, this.#kept.subject) ? this.#kept : { subject, waiting: false };
    this.#kept = kept;
    if (kept.waiting || same(version, kept.version)) return kept.value;
    const started = performance.now();
    if (this.#pacer && kept.version && started < this.#notBefore) {
      this.#pacer.redrawIn(this.#notBefore - started);
      return kept.value;
    }
    const rest = (): void => {
      this.#notBefore = performance.now() + Math.max(LEAST_REST_MS, (performance.now() - started) * REST_FACTOR);
    };
    const answer = ask();
    rest();
    kept.version = version;
    if (!(answer instanceof Promise)) return (kept.value = answer);
    kept.waiting = true;
    void answer
      .then((value) => void (kept.value = value), unlessDisposed)
      .finally(() => {
        kept.waiting = false;
        rest();
        this.#onAnswer();
      });
    return kept.value;
  }
}
