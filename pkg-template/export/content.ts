// What `includeContent` adds, and what must stay out without it.
import type { Swarm } from "../model/api.js";
import type { Agent, Entry, Page } from "../model/rows.js";

/** What an exporter is given. */
export interface ExportContext {
  swarm: Swarm;
  includeContent: boolean;
}

export function resultTextOf(swarm: Swarm, agent: Agent): string | null {
  const result = swarm.result(agent.id) ?? null;
  return result === null || typeof result === "string" ? result : JSON.stringify(result);
}

/** The previews of an agent's tool results, by the id of their call. */
export function toolResultsOf(swarm: Swarm, agent: Agent): Map<string | null, string> {
  const results = new Map<string | null, string>();
  let cursor: string | null = null;
  do {
    const page: Page<Entry> = swarm.history(agent.id, { limit: 2000, cursor });
    for (const { kind, toolUseId, preview } of page.items) {
      if (kind === "tool-result" && toolUseId !== null) results.set(toolUseId, preview);
    }
    cursor = page.next;
  } while (cursor !== null);
  return results;
}

const squeezed = (text: string): string => text.replace(/[\s…]+/g, "");

/** An agent that nobody named goes by the start of its task, and then its name is content too. */
export function isNamedAfterTask(name: string, { kind, taskPreview }: Agent): boolean {
  if (kind === "main") return true;
  if (!taskPreview) return false;
  const [task, label] = [squeezed(taskPreview), squeezed(name)];
  return task.startsWith(label) || label.startsWith(task);
}
