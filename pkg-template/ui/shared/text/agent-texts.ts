// An agent's task, error and result in full. Its row has only their starts, so they are looked for in its records.
import { type TemplateResult, html, nothing } from "lit";
import type { Json } from "../../../model/api.js";
import { createPacer } from "../../../model/load-pace.js";
import type { Agent, Entry, Page, SubagentSegment } from "../../../model/rows.js";
import type { SwarmModel } from "../../api.js";
import { type Texts, note } from "./texts.js";

/** A few milliseconds of work. */
const ENTRIES_PER_STEP = 500;
/** An ending is told among an agent's last few entries. */
const LAST_ENTRIES = 4;
/** A preview this long was probably cut, at 200 characters less any trailing space. */
const FULL_PREVIEW = 195;
/** The same for an error, which is cut at the last whole character within 2,000 bytes. */
const FULL_ERROR_BYTES = 1997;

async function findEntry(
  model: SwarmModel,
  agentId: string,
  reverse: boolean,
  isIt: (entry: Entry) => boolean,
): Promise<Entry | undefined> {
  const pace = createPacer();
  for (let cursor: string | null = null; ; await pace()) {
    const page: Page<Entry> = await model.history(agentId, { reverse, limit: ENTRIES_PER_STEP, cursor });
    const found = page.items.find(isIt);
    if (found || page.next === null) return found;
    cursor = page.next;
  }
}

/** A subagent's attempts and continuations, in order. */
export async function readRuns(model: SwarmModel, { id }: Agent): Promise<SubagentSegment[]> {
  const runs: SubagentSegment[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<SubagentSegment> = await model.runs(id, { itemLimit: 0, cursor });
    runs.push(...page.items);
    cursor = page.next;
  } while (cursor !== null);
  return runs;
}

export const hasRunAgain = ({ kind, runs, attempts }: Agent): boolean => kind !== "main" && (runs > 1 || attempts > 1);

/** Such as `Run 2` or `Run 1, attempt 2`, for each. */
export function runTitles(runs: readonly SubagentSegment[]): string[] {
  const continued = runs.some(({ cause }) => cause === "continuation");
  let [run, attempt] = [0, 0];
  return runs.map(({ cause }, index) => {
    [run, attempt] = cause === "retry" ? [run, attempt + 1] : [run + 1, 1];
    if (!continued) return `Attempt ${attempt}`;
    return attempt > 1 || runs[index + 1]?.cause === "retry" ? `Run ${run}, attempt ${attempt}` : `Run ${run}`;
  });
}

const squeezed = (text: string): string => text.replace(/\s+|…$/g, "");

/** Whether one text could be the start of the other. */
export function startAlike(a: string, b: string): boolean {
  const [first, second] = [squeezed(a.slice(0, 400)), squeezed(b.slice(0, 400))];
  return first !== "" && second !== "" && (first.startsWith(second) || second.startsWith(first));
}

const stringsIn = (value: Json): string[] =>
  typeof value === "string"
    ? [value]
    : typeof value === "object" && value !== null
      ? Object.values(value).flatMap(stringsIn)
      : [];

/** The string in an entry's text, which may be JSON, that goes on from `start`. Runtimes name the field differently. */
async function continuationIn(
  model: SwarmModel,
  entry: Entry | null | undefined,
  start: string,
): Promise<string | null> {
  const text = entry && (await model.readText(entry));
  if (!text) return null;
  const goesOn = (candidate: string): boolean => squeezed(candidate).startsWith(squeezed(start));
  if (goesOn(text)) return text;
  try {
    return stringsIn(JSON.parse(text) as Json).find(goesOn) ?? null;
  } catch {
    return null;
  }
}

async function spawningEntry(model: SwarmModel, { parentId, spawnToolUseId }: Agent, kind: Entry["kind"]) {
  if (parentId === null || spawnToolUseId === null) return undefined;
  return findEntry(model, parentId, true, (entry) => entry.kind === kind && entry.toolUseId === spawnToolUseId);
}

/** From its own prompt; or, as with hooks, from the call or the record that started it. */
async function readTask(model: SwarmModel, agent: Agent, start: string): Promise<string | null> {
  const isTask = ({ kind, preview }: Entry) => (kind === "prompt" || kind === "notice") && startAlike(preview, start);
  const prompt = await findEntry(model, agent.id, false, isTask);
  if (prompt) return prompt.truncated ? model.readText(prompt) : prompt.preview;
  return (
    (await continuationIn(model, await spawningEntry(model, agent, "tool-call"), start)) ??
    continuationIn(model, (await readRuns(model, agent))[0]?.startEvent, start)
  );
}

/** From its last entries, the record that ended it, or what its parent was told. */
async function readEnding(model: SwarmModel, agent: Agent, start: string): Promise<string | null> {
  const { items } = await model.history(agent.id, { reverse: true, limit: LAST_ENTRIES });
  for (const entry of items.toReversed()) {
    const whole = await continuationIn(model, entry, start);
    if (whole !== null) return whole;
  }
  return (
    (await continuationIn(model, (await readRuns(model, agent)).at(-1)?.stopEvent, start)) ??
    continuationIn(model, await spawningEntry(model, agent, "tool-result"), start)
  );
}

export function taskText(texts: Texts, agent: Agent): TemplateResult | null {
  const { id, taskPreview } = agent;
  if (taskPreview === null) return null;
  const key = `${id} task ${taskPreview}`;
  if ([...taskPreview].length < FULL_PREVIEW) return texts.block(key, taskPreview);
  return texts.whole(key, taskPreview, (model) => readTask(model, agent, taskPreview));
}

function endingText(texts: Texts, agent: Agent, kept: string, cut: boolean, what: "error" | "result"): TemplateResult {
  const key = `${agent.id} ${what} ${agent.runs} ${agent.attempts} ${agent.endedAt}`;
  const whole = cut ? texts.read(key, (model) => readEnding(model, agent, kept)) : kept;
  const why = `The model keeps only this much of the ${what}, and the rest cannot be read from its source.`;
  return html`${texts.block(key, whole ?? kept, what === "error" ? "plain" : "prose")}${whole === null ? note(why) : nothing}`;
}

const isCut = (error: string): boolean => new TextEncoder().encode(error).length >= FULL_ERROR_BYTES;

export const workflowError = (texts: Texts, id: string, error: string): TemplateResult =>
  html`${texts.block(`${id} error`, error, "plain")}${isCut(error) ? note("The model keeps only this much of a workflow's error.") : nothing}`;

export const errorText = (texts: Texts, agent: Agent, error: string): TemplateResult =>
  endingText(texts, agent, error, isCut(error), "error");

export const resultText = (texts: Texts, agent: Agent, result: Json): TemplateResult =>
  typeof result === "string"
    ? endingText(texts, agent, result, agent.resultTruncated, "result")
    : texts.block(`${agent.id} result`, JSON.stringify(result, null, 2), { language: "json" });

/** What one run ended with, if anything. */
export const runOutcome = (texts: Texts, { stopEvent, status }: SubagentSegment): TemplateResult | null =>
  stopEvent?.preview ? texts.entry(stopEvent, status === "completed" ? "prose" : "plain") : null;
