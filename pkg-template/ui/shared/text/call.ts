// What an opened tool call shows: its command, its edits as diffs, its other arguments and its output.
import { type TemplateResult, html, nothing } from "lit";
import type { Json } from "../../../model/api.js";
import type { Entry, FileEdit, ToolPair } from "../../../model/rows.js";
import type { SwarmModel } from "../../api.js";
import { callLine } from "../call-line.js";
import { diffOf } from "./diff.js";
import { plainText } from "./plain.js";
import { OUT_OF_REACH, type TextStyle, type Texts, keyOf } from "./texts.js";

/** An argument up to this long, on one line, is listed beside its name. */
const SHORT_ARGUMENT = 160;
const COMMAND = /^(command|cmd)$/;
/** Arguments that are written for a model or a person to read. */
const PROSE = /^(prompt|message|task|plan|instructions|question)$/;

/** A call's input, taken apart for reading. */
export interface CallInput {
  command: string | null;
  /** What the command is for, in its caller's words. */
  purpose: string | null;
  edits: { title: string; diff: string }[];
  short: [name: string, value: string][];
  long: [name: string, value: string, style: TextStyle][];
}

function takeApart(input: Json, edits: readonly FileEdit[]): CallInput {
  const parts: CallInput = {
    command: null,
    purpose: null,
    edits: edits.map((edit) => ({
      title: edit.action === "delete" ? `Deleted ${edit.path}` : edit.path,
      diff: edit.diff ?? diffOf(edit.old ?? "", edit.new ?? ""),
    })),
    short: [],
    long: [],
  };
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  const edited = new Set(edits.flatMap((edit) => [edit.path, edit.old, edit.new]));
  for (const [name, value] of isObject ? Object.entries(input) : [["Input", input] as const]) {
    if (value === null || (typeof value === "string" && edited.has(value))) continue;
    const text = typeof value === "string" ? value : JSON.stringify(value);
    if (isObject && text.length <= SHORT_ARGUMENT && !text.includes("\n") && !COMMAND.test(name))
      parts.short.push([name, text]);
    // What is left of an edit's input is the patch that the diffs were made from.
    else if (edits.length > 0) continue;
    else if (COMMAND.test(name)) parts.command = Array.isArray(value) ? value.join(" ") : text;
    else if (typeof value === "string") parts.long.push([name, value, PROSE.test(name) ? "prose" : { language: "" }]);
    else parts.long.push([name, JSON.stringify(value, null, 2), { language: "json" }]);
  }
  const described = parts.short.findIndex(([name]) => name === "description");
  if (parts.command !== null && described >= 0) parts.purpose = plainText(parts.short.splice(described, 1)[0]![1]);
  return parts;
}

async function readInput(model: SwarmModel, entry: Entry): Promise<CallInput | null> {
  const call = await model.readCall(entry);
  // A preview that stands in for the input is no more than the entry has.
  if (!call || (!call.whole && entry.truncated && call.input === entry.preview)) return null;
  return takeApart(call.input, call.edits);
}

/** Undefined while it is being read, and null when its source is out of reach. */
export const inputOf = (texts: Texts, call: Entry): CallInput | null | undefined =>
  texts.read(keyOf(call), (model) => readInput(model, call));

const part = (label: string, content: unknown): TemplateResult =>
  html`<div>
    <div class="caption">${plainText(label)}</div>
    ${content}
  </div>`;

function inputParts(texts: Texts, call: Entry): unknown {
  const key = keyOf(call);
  const input = inputOf(texts, call);
  if (!input) {
    const preview = texts.block(key, call.preview, { language: "" });
    return part("Input", [preview, input === null && call.truncated ? OUT_OF_REACH : nothing]);
  }
  const { command, edits, short, long } = input;
  const argument = ([name, value]: [string, string]) =>
    html`<dt>${plainText(name)}</dt>
      <dd class="code">${plainText(value)}</dd>`;
  return [
    command === null ? nothing : html`<div>${texts.block(`${key} command`, command, { language: "bash" })}</div>`,
    edits.map(({ title, diff }, index) => {
      const block = diff && texts.block(`${key} edit ${index}`, diff, "diff");
      // The call's line names a lone file already.
      return edits.length === 1 && diff && title.endsWith(call.preview)
        ? html`<div>${block}</div>`
        : part(title, block);
    }),
    short.length > 0 ? html`<dl class="arguments">${short.map(argument)}</dl>` : nothing,
    long.map(([name, value, style]) => part(name, texts.block(`${key} argument ${name}`, value, style))),
  ];
}

/** A call's line and, when it is open, its texts. An open command is written out below, so its line tells its purpose. */
export function callParts(texts: Texts, pair: ToolPair, open: boolean): [line: unknown, texts: unknown] {
  const purpose = open && pair.call ? inputOf(texts, pair.call)?.purpose : null;
  return [callLine(pair, open, purpose), open ? callTexts(texts, pair) : nothing];
}

const callTexts = (texts: Texts, { call, result }: ToolPair): TemplateResult =>
  html`<div class="call-texts" part="call-texts">
    ${call ? inputParts(texts, call) : nothing}${result ? part("Output", texts.entry(result, "output")) : nothing}
  </div>`;
