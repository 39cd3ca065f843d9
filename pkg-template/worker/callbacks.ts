// The options that are functions stay on the page, and the worker asks for their answers.
import type { RecordPlace, SwarmOptions, Verdict } from "../model/api.js";
import { messageOf } from "../model/errors.js";
import type { LoadedFiles } from "../model/loaded-files.js";
import { clonablePrice } from "../model/price.js";
import { deepFreeze } from "../model/store.js";

type Callback = (...args: unknown[]) => unknown;

/** The page calls these by itself. */
const NEVER_ASKED = ["now", "onError"];

export const dataOf = (options: SwarmOptions): SwarmOptions => ({
  ...Object.fromEntries(Object.entries(options).filter(([, value]) => typeof value !== "function")),
  ...(typeof options.pricing === "object" && {
    pricing: Object.fromEntries(Object.entries(options.pricing).map(([model, price]) => [model, clonablePrice(price)])),
  }),
});

/** A verdict's error may be any object, which might not survive cloning. */
function plainVerdict(given: unknown): Partial<Verdict> {
  const { ok, error } = (given ?? {}) as { ok?: unknown; error?: unknown };
  if (ok === false) return { ok, error: error === undefined ? undefined : messageOf(error) };
  return ok === true ? { ok } : {};
}

/** What one of them throws is reported here, so that `onError` gets the very error. That of `validate` is its verdict. */
export function callbacksOf(
  options: SwarmOptions,
  files: LoadedFiles,
  report: (error: unknown, what: string) => void,
): Record<string, Callback> {
  const callbacks: Record<string, Callback> = {};
  for (const [name, given] of Object.entries(options)) {
    if (typeof given !== "function" || NEVER_ASKED.includes(name)) continue;
    const run = async (args: unknown[]): Promise<unknown> => (given as Callback)(...args.map(deepFreeze));
    callbacks[name] = (...args) =>
      name === "validate"
        ? run(args).then(plainVerdict)
        : run(args)
            .then((answer) => (name === "pricing" ? clonablePrice(answer) : answer))
            .catch((error) => report(error, `The option ${name}`));
  }
  const { readSource } = callbacks;
  return { ...callbacks, readSource: async (place) => (await files.read(place as RecordPlace)) ?? readSource?.(place) };
}
