/** Prints one line on standard error. Control characters become spaces, since file names can hold terminal escapes. */
export function say(message: string): void {
  process.stderr.write(`swarmlens: ${message.replaceAll(/\p{Cc}+/gu, " ")}\n`);
}
