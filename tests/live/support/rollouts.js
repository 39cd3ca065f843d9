// Made-up Codex rollouts.
import { START, uuid } from "../../support/transcript.js";

const line = (at, type, payload) =>
  `${JSON.stringify({ timestamp: new Date(START + at).toISOString(), type, payload })}\n`;

export const rolloutName = (id) => `2026/03/01/rollout-2026-03-01T14-00-00-${id}.jsonl`;

/** One finished turn. Old versions name a child's parent, and new ones its top thread too. */
export function rollout(id, { parent, top, messages = 1 } = {}) {
  const source = parent ? { subagent: { thread_spawn: { parent_thread_id: parent, depth: 1 } } } : "cli";
  const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: "The tax is right." }] };
  return [
    line(0, "session_meta", { session_id: top, id, cwd: "/home/dev/shop", source }),
    line(1, "event_msg", { type: "task_started", turn_id: "t1" }),
    ...Array.from({ length: messages }, (_, index) => line(2 + index, "response_item", message)),
    line(2 + messages, "event_msg", { type: "task_complete", turn_id: "t1", last_agent_message: "The tax is right." }),
  ].join("");
}

/** fixtures/rollout.jsonl.zst is this text, compressed by `zstd -19`. It spans several blocks. */
export const COMPRESSED = { id: uuid(7001), text: rollout(uuid(7001), { messages: 2000 }) };
export const COMPRESSED_FILE = new URL("../fixtures/rollout.jsonl.zst", import.meta.url);
