// A change to a file, line by line.
import { structuredPatch } from "diff";
import { type TemplateResult, html } from "lit";

const CONTEXT_LINES = 3;
/** Two texts that differ in more lines are shown as one removed and one added, which takes no search. */
const MOST_EDITS = 600;

const linesOf = (text: string, mark: string): string[] =>
  text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => mark + line);

const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

/** The lines of a unified diff, with no file names or line numbers: the texts are often only parts of a file. */
export function diffOf(before: string, after: string): string {
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const hunks = structuredPatch("", "", ended(before), ended(after), undefined, undefined, options)?.hunks;
  if (!hunks) return [...linesOf(before, "-"), ...linesOf(after, "+")].join("\n");
  return hunks.map(({ lines }) => lines.join("\n")).join("\n@@\n");
}

/** Each line keeps its `+` or `-`, so that nothing depends on colour. */
export function diffBlock(diff: string): TemplateResult {
  const lines = diff.split("\n").map((line) => {
    if (line.startsWith("+")) return html`<ins>${line}</ins>`;
    if (line.startsWith("-")) return html`<del>${line}</del>`;
    return line.startsWith("@@")
      ? html`<span class="muted">${line === "@@" ? "⋯" : line}</span>`
      : html`<span>${line}</span>`;
  });
  return html`<pre class="text code diff" part="code diff">${lines}</pre>`;
}
