// Agents' text as a person would want to read it, without what was meant for a terminal or a model.
import stripAnsi from "strip-ansi";

/** Controls other than tab and newline, and the marks that reorder text on the screen. */
const UNSEEN = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Drops colours and cursor moves. Of a line that was written over, as by a progress bar, the last state is kept. */
export function plainText(text: string): string {
  const lastState = (line: string): string => line.split("\r").findLast(Boolean) ?? "";
  const bare = stripAnsi(text);
  return (bare.includes("\r") ? bare.split("\n").map(lastState).join("\n") : bare).replace(UNSEEN, "\ufffd");
}

/** A tag such as `<command-name>`. No name in HTML itself has a hyphen or an underscore. */
const TAG_NAME = "[a-z][a-z0-9]*(?:[-_][a-z0-9]+)+";
const OPENING = new RegExp(`\\s*<(${TAG_NAME})((?: [^<>\\n]{0,400})?)>`, "y");
const ANY_TAG = new RegExp(`</?${TAG_NAME}(?: [^<>]{0,400})?>|</?[a-z_-]*$`, "g");

export interface TextPart {
  /** The name of the tag that it was in, in words, with the values of its attributes. Null outside of one. */
  label: string | null;
  text: string;
}

/** Takes apart the tags in which a client wraps what it adds before a message. */
export function partsOf(text: string): TextPart[] {
  const parts: TextPart[] = [];
  let at = 0;
  for (;;) {
    OPENING.lastIndex = at;
    const [, tag, attributes = ""] = OPENING.exec(text) ?? [];
    if (tag === undefined) break;
    // A preview may stop before the closing tag.
    const close = text.indexOf(`</${tag}>`, OPENING.lastIndex);
    const end = close < 0 ? text.length : close;
    const values = [...attributes.matchAll(/="([^"]+)"/g)].map(([, value]) => value);
    const label = [tag[0]!.toUpperCase() + tag.slice(1).replace(/[-_]/g, " "), ...values].join(" · ");
    parts.push({ label, text: text.slice(OPENING.lastIndex, end).trim() });
    at = end + tag.length + 3;
  }
  if (at === 0) return [{ label: null, text }];
  const all = [...parts, { label: null, text: text.slice(at).trim() }];
  return all.some((part) => part.text) ? all.filter((part) => part.text) : parts.slice(0, 1);
}

/** A preview on one line, without escapes or a client's tags. */
export function plainLine(preview: string): string {
  const text = plainText(preview);
  OPENING.lastIndex = 0;
  return (OPENING.test(text) ? text.replace(ANY_TAG, " ") : text).replace(/\s+/g, " ").trim();
}

/** The same for prose, whose Markdown cannot be shown on one line. */
export const gistOf = (preview: string): string => plainLine(preview).replace(/(?<=^| )#{1,6} |\*\*|`+/g, "");
