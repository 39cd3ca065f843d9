// Mistakes in how the command was called.
import { type ParseArgsConfig, parseArgs } from "node:util";
import { messageOf } from "../model/errors.js";

/** The command prints its message as one line, and exits with 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

type Options = NonNullable<ParseArgsConfig["options"]>;
type Parsed<Flags extends Options> = ReturnType<typeof parseArgs<{ options: Flags; allowPositionals: true }>>;

/** Reads flags and paths. Throws a `UsageError` for a flag that is unknown or lacks its value. */
export function parseFlags<const Flags extends Options>(args: string[], options: Flags): Parsed<Flags> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    const [firstSentence] = messageOf(error).split(/\.\s/);
    throw new UsageError(`${firstSentence}. See swarmlens --help.`, { cause: error });
  }
}

/** Reads the value of a flag that takes a whole number. */
export function wholeNumber(flag: string, text: string, most: number = Number.MAX_SAFE_INTEGER): number {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  const range = most === Number.MAX_SAFE_INTEGER ? "" : ` from 0 to ${most}`;
  throw new UsageError(`--${flag} takes a whole number${range}, not "${text}".`);
}

/** Reads the values of a flag that takes a list with commas, and may be repeated. */
export function choicesOf<Choice extends string>(flag: string, given: string[], choices: readonly Choice[]): Choice[] {
  const named = given.flatMap((list) => list.split(",")).map((each) => each.trim() as Choice);
  const unknown = named.find((each) => !choices.includes(each));
  if (unknown === undefined) return [...new Set(named)];
  throw new UsageError(`--${flag} takes any of ${choices.join(",")}, not "${unknown}".`);
}
