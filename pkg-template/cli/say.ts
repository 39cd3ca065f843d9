import { inertLine } from "../text/inert.js";

/** Prints one line on standard error. File names and agents' text can hold terminal escapes. */
export function say(message: string): void {
  process.stderr.write(`swarmlens: ${inertLine(message)}\n`);
}
