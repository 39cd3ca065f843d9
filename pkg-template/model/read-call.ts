// Puts a tool call together from its records.
import type { Json, ToolCall } from "./api.js";
import { helperInstance } from "./engine.js";
import { type Records, wholeText } from "./records.js";
import type { CallRecords, CallTexts, Entry } from "./rows.js";

/** Some producers give a call's arguments as a string of JSON. */
function argumentsOf(text: string): Json {
  try {
    return /^\s*[[{]/.test(text) ? (JSON.parse(text) as Json) : text;
  } catch {
    return text;
  }
}

export async function readCall(records: Records, places: CallRecords): Promise<ToolCall | null> {
  const { opening, call, result, others, cwd } = places;
  const entries = [call, result, ...others].filter((entry) => entry !== null);
  const found = new Map<Entry, string>();
  for (const entry of entries) {
    const record = await records.read(entry);
    if (record !== null) found.set(entry, record);
  }
  const [first] = entries;
  if (!first || found.size === 0) return null;

  const head = opening && (await records.read(opening));
  const inOrder: [Entry, string][] = opening && head ? [[opening, head], ...found] : [...found];
  const [sources, texts] = [inOrder.map(([{ source }]) => source), inOrder.map(([, record]) => record)];
  const told = JSON.parse(
    helperInstance("read").call((glue) => glue.read_call(first.toolUseId, cwd, sources, texts)),
  ) as CallTexts;

  let whole = found.size === entries.length;
  const textOf = (entry: Entry): string => {
    const record = found.get(entry);
    const text = record === undefined ? null : wholeText(entry, record);
    if (text === null) whole = false;
    return text ?? entry.preview;
  };
  const input = call && argumentsOf(textOf(call));
  // A reader that sees a record alone lacks what came before it, such as the pieces of a streamed text.
  const output = result && (told.output && result.part !== 0 ? told.output : textOf(result));
  const untold = places.edits.filter(({ path }) => !told.edits.some((edit) => edit.path === path));
  return { name: first.toolName, input, output, edits: [...told.edits, ...untold], whole };
}
