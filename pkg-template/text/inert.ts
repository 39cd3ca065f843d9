// Agents' text is only text: these keep it from acting on a terminal or a Markdown page.

/** Controls, and the marks that reorder text on the screen. */
const ACTIVE = /[\p{Cc}\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

/** One line that is safe to print. */
export const inertLine = (text: string): string => text.replace(/\s+/g, " ").trim().replace(ACTIVE, "\ufffd");

/** JSON with the characters escaped that `JSON.stringify` leaves raw and a terminal would act on. */
export const inertJson = (value: unknown): string =>
  JSON.stringify(value).replace(ACTIVE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * One line for a heading or a table cell. GitHub makes links of mentions, issue numbers and addresses even when
 * they are escaped, so words that could become one are set as code.
 */
export function inertMarkdown(text: string): string {
  return inertLine(text).replace(/\S+/g, (word) => {
    if (!/[@#]|:\S|www\.|gh-\d/i.test(word)) return word.replace(/[\\`*_[\]<>|~&$!]/g, "\\$&");
    return `\`${word.replaceAll("`", "'").replace(/\\*\|/g, "\\|")}\``;
  });
}
