// The whole task of an agent that has no prompt among its entries, as with hooks: the call that started it holds it.
import type { Swarm } from "../../model/api.js";
import type { Agent, Entry, Page } from "../../model/rows.js";

/** A few milliseconds of work. */
const ENTRIES_PER_STEP = 500;

async function findCall(swarm: Swarm, agentId: string, toolUseId: string): Promise<Entry | undefined> {
  for (let cursor: string | null = null; ;) {
    const page: Page<Entry> = swarm.history(agentId, { reverse: true, limit: ENTRIES_PER_STEP, cursor });
    const call = page.items.find((entry) => entry.kind === "tool-call" && entry.toolUseId === toolUseId);
    if (call || page.next === null) return call;
    cursor = page.next;
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/** Runtimes name the field differently, so it is told by how it starts. Rejects when the input is not JSON. */
export async function readTask(swarm: Swarm, { parentId, spawnToolUseId, taskPreview }: Agent): Promise<string | null> {
  if (parentId === null || spawnToolUseId === null || taskPreview === null) return null;
  const call = await findCall(swarm, parentId, spawnToolUseId);
  const input = call && (await swarm.readText(call));
  if (!input) return null;
  const start = taskPreview.replace(/\s+/g, "");
  const isTask = (value: unknown): value is string =>
    typeof value === "string" && value.replace(/\s+/g, "").startsWith(start);
  return Object.values(JSON.parse(input) as object).find(isTask) ?? null;
}
