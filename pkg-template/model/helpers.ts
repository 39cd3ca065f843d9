// Functions that need no model.
import type { ContextRequest, FilteredContext, Input, Json, Verdict } from "./api.js";
import { KINDS, check, checkOptions } from "./checks.js";
import { type Core, CoreHandle } from "./core-handle.js";
import { helperInstance } from "./engine.js";
import { SwarmError, messageOf } from "./errors.js";
import { DEFAULT_SOURCE } from "./feeder.js";
import { InputEncoder } from "./input.js";
import type { Segment, Span } from "./rows.js";
import { deepFreeze } from "./store.js";

/** Reads the records as they stand, at a time when none of them is old, so that an open span is still in progress. */
function readAll<T>(caller: string, records: Input, answer: (core: Core) => string): T[] {
  const instance = helperInstance(caller);
  const bytes = new InputEncoder().encode(records, DEFAULT_SOURCE);
  const handle = CoreHandle.open({ historyLimit: 2 ** 31 - 1 }, instance);
  const { core } = handle;
  try {
    if (!core.ingest(bytes, { source: DEFAULT_SOURCE, live: false }, 0)) {
      throw new SwarmError("memory-limit", `${caller}() was given more than fits in memory. Use a swarm's pages.`);
    }
    core.end(DEFAULT_SOURCE, 0);
    return JSON.parse(answer(core)) as T[];
  } finally {
    handle.free();
  }
}

/** The spans of every subagent in the records, in time order. */
export function extractSubagentSpans(records: Input): Span[] {
  return readAll("extractSubagentSpans", records, (core) => core.all_spans());
}

/** The segments of the records, in time order. */
export function buildSegments(records: Input): Segment[] {
  return readAll("buildSegments", records, (core) => core.all_segments());
}

export interface ParentContext<HistoryItem = Json> {
  summary?: string;
  facts?: readonly string[];
  history?: readonly HistoryItem[];
}

function copyOf<T>(item: T): T {
  try {
    return structuredClone(item);
  } catch (cause) {
    throw new SwarmError("invalid-argument", `A history item must be plain data: ${messageOf(cause)}`, { cause });
  }
}

/** A frozen copy of what a child may see: the facts that hold any keyword, and the last three history items. */
export function filterContext<HistoryItem = Json>(
  parent: ParentContext<HistoryItem>,
  request: ContextRequest,
): FilteredContext<HistoryItem> {
  const instance = helperInstance("filterContext");
  checkOptions(parent, { summary: KINDS.text, facts: KINDS.words, history: KINDS.list });
  checkOptions(request, { keywords: KINDS.words });
  check(request.task, KINDS.text, "The task");
  const { summary = "", facts = [], history = [] } = parent;
  const json = instance.call((glue) => glue.filter_context(summary, facts, history.length, request));
  const filtered = JSON.parse(json) as FilteredContext<number>;
  const recentHistory = filtered.recentHistory.map((position) => copyOf(history[position] as HistoryItem));
  return deepFreeze({ ...filtered, recentHistory });
}

export interface ResultRules {
  /** Default: discover, define, design and deliver. */
  requiredPhases?: readonly string[];
  /** For a result with `isDecomposed`. Default: discover and define. */
  decomposedPhases?: readonly string[];
}

/** The first levels of a value, as JSON data. What lies below them may be large or circular, and is not judged. */
function outlineOf(value: unknown, levels: number): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (levels === 0) return {};
  if (Array.isArray(value)) return value.map((item) => outlineOf(item, levels - 1));
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, member]) => [key, outlineOf(member, levels - 1)]));
}

/** Accepts a result that has `success: true` and each required phase among the keys of `phaseResults`. Never throws. */
export function validateResult(result: unknown, rules: ResultRules = {}): Verdict {
  try {
    const instance = helperInstance("validateResult");
    checkOptions(rules, { requiredPhases: KINDS.words, decomposedPhases: KINDS.words });
    const outline = JSON.stringify(outlineOf(result, 2)) ?? "null";
    const error = instance.call((glue) => glue.validate_result(outline, rules));
    return error === undefined ? { ok: true } : { ok: false, error };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}
