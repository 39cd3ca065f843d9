// The records of a Codex rollout. Times are milliseconds after `T0`.
import { T0, iso } from "../../support/model.js";

/** A version 7 UUID that was minted at this time. */
export function uuid(at, serial = 0) {
  const hex = (T0 + at).toString(16).padStart(12, "0");
  return `${hex.slice(0, 8)}-${hex.slice(8)}-7000-8000-${String(serial).padStart(12, "0")}`;
}

export const line = (at, type, payload) => ({ timestamp: iso(T0 + at), type, payload });
export const event = (at, type, fields) => line(at, "event_msg", { type, ...fields });
export const item = (at, type, fields) => line(at, "response_item", { type, ...fields });
export const numbered = (records) => records.map((record, ordinal) => ({ ordinal, ...record }));

export const completedItem = (at, type, fields, started = at) =>
  event(at, "item_completed", { item: { type, ...fields }, started_at_ms: T0 + started, completed_at_ms: T0 + at });

export const meta = (at, id, fields) =>
  line(at, "session_meta", { id, timestamp: iso(T0 + at), cwd: "/srv/orchard", source: "cli", ...fields });

export function childMeta(at, id, { parent, depth = 1, path = null, role = null, ...fields }) {
  const spawn = { parent_thread_id: parent, depth, agent_path: path, agent_nickname: "Noether", agent_role: role };
  return meta(at, id, { source: { subagent: { thread_spawn: spawn } }, ...fields });
}

/** A turn that began at `began`, which in a fork's copy is long before it is written. */
export const turn = (at, began = at) => [
  event(at, "task_started", { turn_id: uuid(began), started_at: Math.floor((T0 + began) / 1000) }),
  line(at, "turn_context", { turn_id: uuid(began), model: "gpt-5.5", approval_policy: "never" }),
];

export const done = (at, answer, error) =>
  event(at, "task_complete", { last_agent_message: answer, error: error && { message: error } });

export const userText = (at, text) => item(at, "message", { role: "user", content: [{ type: "input_text", text }] });
export const prompt = (at, text) => [userText(at, text), event(at, "user_message", { message: text })];

export const say = (at, text) => [
  event(at, "agent_message", { message: text }),
  item(at, "message", { role: "assistant", content: [{ type: "output_text", text }] }),
];

export const call = (at, id, name, args = {}) =>
  item(at, "function_call", { call_id: id, name, arguments: JSON.stringify(args) });

export const output = (at, id, value) =>
  item(at, "function_call_output", { call_id: id, output: typeof value === "string" ? value : JSON.stringify(value) });

export const commandOutput = (code, text = "") =>
  `Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;

export const counts = (input, outputTokens, cached = 0, written = 0) => ({
  input_tokens: input,
  cached_input_tokens: cached,
  cache_write_input_tokens: written,
  output_tokens: outputTokens,
});

export const tokenCount = (at, last, total = last) =>
  event(at, "token_count", { info: { last_token_usage: last, total_token_usage: total } });

export const usageRecord = (at, id, usage) => line(at, "token_usage_record", { response_id: id, usage });

export const activity = (at, kind, id, thread, path) =>
  completedItem(at, "SubAgentActivity", { id, kind, agent_thread_id: thread, agent_path: path });

export const collab = (at, tool, id, thread, state) =>
  completedItem(at, "CollabAgentToolCall", {
    id,
    tool,
    status: "completed",
    receiver_thread_ids: [thread],
    agents_states: { [thread]: state },
  });

export function mail(at, kind, author, recipient, text) {
  const head = `Message Type: ${kind}\nTask name: ${recipient}\nSender: ${author}\nPayload:\n`;
  const content =
    kind === "NEW_TASK"
      ? [
          { type: "input_text", text: head },
          { type: "encrypted_content", encrypted_content: text },
        ]
      : [{ type: "input_text", text: head + text }];
  return item(at, "agent_message", { author, recipient, content });
}

export const notification = (at, thread, status) =>
  userText(at, `<subagent_notification>\n${JSON.stringify({ agent_path: thread, status })}\n</subagent_notification>`);
