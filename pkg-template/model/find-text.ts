// Searches whole texts, which only the sources hold. It uses nothing but a model's public reads.
import type { FindOptions, Json, Swarm, TextMatch } from "./api.js";
import { KINDS, check, checkOptions } from "./checks.js";
import { createPacer } from "./load-pace.js";
import type { Entry, Page } from "./rows.js";

const ENTRIES_PER_PAGE = 200;
/** Texts are asked for this many at a time, since a source may be a server. */
const READS_AT_ONCE = 16;
const EXCERPT_BEFORE = 60;
const EXCERPT_AFTER = 140;

interface Reads extends Pick<Swarm, "getSnapshot" | "readText"> {
  history: (...given: Parameters<Swarm["history"]>) => Page<Entry> | Promise<Page<Entry>>;
}

const valuesIn = (value: Json): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(valuesIn) : [String(value)];

/** A call's arguments are searched as they were given, without JSON's keys and escapes. */
function searchable({ kind, toolName }: Entry, text: string): string {
  if (kind !== "tool-call") return text;
  try {
    return [toolName, ...valuesIn(JSON.parse(text) as Json)].join(" ");
  } catch {
    return [toolName, text].join(" ");
  }
}

const patternOf = (words: readonly string[]): RegExp =>
  new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("\\s+"), "iu");

/** One line around a position, with no half of a surrogate pair at either end. */
function excerptAt(text: string, at: number): string {
  const [from, to] = [Math.max(0, at - EXCERPT_BEFORE), at + EXCERPT_AFTER];
  const line = text
    .slice(from, to)
    .replace(/^\p{Cs}|\p{Cs}$/gu, "")
    .replace(/\s+/g, " ")
    .trim();
  return `${from > 0 ? "…" : ""}${line}${to < text.length ? "…" : ""}`;
}

async function* entriesOf(swarm: Reads, agentId: string): AsyncGenerator<Entry[]> {
  let cursor: string | null = null;
  do {
    const { items, next }: Page<Entry> = await swarm.history(agentId, { limit: ENTRIES_PER_PAGE, cursor });
    for (let at = 0; at < items.length; at += READS_AT_ONCE) yield items.slice(at, at + READS_AT_ONCE);
    cursor = next;
  } while (cursor !== null);
}

function agentsOf(swarm: Reads, { sessionId, agentId }: FindOptions): string[] {
  if (agentId !== undefined && sessionId === undefined) return [agentId];
  const { agents } = swarm.getSnapshot();
  return agents.flatMap(({ id, sessionId: own }) => (own === (sessionId ?? own) && id === (agentId ?? id) ? id : []));
}

async function* matchesOf(swarm: Reads, words: string[], options: FindOptions): AsyncGenerator<TextMatch> {
  const { signal, onUnreadable } = options;
  const [phrase, each] = [patternOf(words), words.map((word) => patternOf([word]))];
  const pace = createPacer();
  signal?.throwIfAborted();
  if (words.length === 0) return;
  for (const id of agentsOf(swarm, options)) {
    for await (const entries of entriesOf(swarm, id)) {
      const wholes = await Promise.all(
        entries.map((entry) => (entry.truncated ? swarm.readText(entry) : entry.preview)),
      );
      await pace();
      for (const [index, entry] of entries.entries()) {
        signal?.throwIfAborted();
        if (wholes[index] === null) onUnreadable?.(entry);
        const text = searchable(entry, wholes[index] ?? entry.preview);
        if (!each.every((word) => word.test(text))) continue;
        const at = (phrase.exec(text) ?? each[0]!.exec(text))!.index;
        yield { agentId: entry.agentRef, entry, excerpt: excerptAt(text, at) };
      }
    }
  }
}

/** `Swarm.findText`, for any model with these reads. A mistake in the arguments throws at once. */
export function findText(swarm: Reads, words: string, options: FindOptions = {}): AsyncIterable<TextMatch> {
  const { text, signal, callback } = KINDS;
  check(words, text, "The words");
  checkOptions(options, { sessionId: text, agentId: text, signal, onUnreadable: callback });
  return matchesOf(swarm, words.match(/\S+/g) ?? [], options);
}
