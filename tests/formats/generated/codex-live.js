// Writes a script as Codex tells it to a host: through its app server, its hooks, or `codex exec --json`.
import { T0 } from "../../support/model.js";
import { pathOf, threadIds } from "./codex.js";
import { write } from "./runtimes.js";

const COLLAB_TOOLS = { spawn: "spawnAgent", send: "followupTask", stop: "interruptAgent" };

export function writeAppServer(steps) {
  const [idOf, totals] = [threadIds(steps), new Map()];
  const note = (at, agent, method, params) => ({
    method,
    params: { threadId: idOf(agent), ...params },
    emittedAtMs: T0 + at,
  });
  const itemOf = ({ id, kind }) =>
    kind === "tool" ? { id, type: "commandExecution" } : { id, type: "collabAgentToolCall", tool: COLLAB_TOOLS[kind] };

  return write(steps, () => "app-server", {
    start({ at, agent, call, continues }) {
      const started = note(at, agent, "turn/started", { turn: { id: call?.id ?? "root", rootTurnId: "root" } });
      if (continues) return [started];
      if (!agent.parent) return [note(at, agent, "thread/started", { thread: { id: idOf(agent) } }), started];
      const link = { type: "subAgentActivity", kind: "started", agentThreadId: idOf(agent), agentPath: pathOf(agent) };
      return [note(at, agent.parent, "item/completed", { item: { id: call.id, ...link } }), started];
    },
    reply({ at, agent, id, calls, text, usage }) {
      const last = {
        inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
        outputTokens: usage.output,
        cachedInputTokens: usage.cacheRead,
        cacheWriteInputTokens: usage.cacheWrite,
      };
      totals.set(agent, (totals.get(agent) ?? 0) + last.inputTokens);
      return [
        ...(text ? [note(at, agent, "item/completed", { item: { id, type: "agentMessage", text } })] : []),
        ...calls.map((call) => note(at, agent, "item/started", { item: itemOf(call) })),
        note(at, agent, "thread/tokenUsage/updated", {
          tokenUsage: { last, total: { inputTokens: totals.get(agent) } },
        }),
      ];
    },
    result({ at, agent, call, status }) {
      if (call.kind === "spawn" || status === "interrupted") return [];
      const item = { ...itemOf(call), status: status === "error" ? "failed" : "completed" };
      return [note(at, agent, "item/completed", { item })];
    },
    end({ at, agent, status, text }) {
      const error = status === "failed" ? { message: text } : null;
      return [
        note(at, agent, "turn/completed", { turn: { status: status === "stopped" ? "interrupted" : status, error } }),
      ];
    },
  });
}

/** `dialect` is the namespace of the multi-agent tools. Under `collaboration`, a command has an id of its own. */
export function writeCodexHooks(steps, dialect = "multi_agent_v1") {
  const [idOf, turns] = [threadIds(steps), new Map()];
  const isV2 = dialect === "collaboration";
  const names = { spawn: "spawn_agent", send: isV2 ? "followup_task" : "send_input", stop: "close_agent" };
  const hook = (at, agent, name, fields) => ({
    received_at: T0 + at,
    payload: {
      hook_event_name: name,
      session_id: idOf(steps[0].agent),
      turn_id: turns.get(agent),
      transcript_path: `/codex/rollout-${idOf(agent)}.jsonl`,
      agent_id: agent.parent && idOf(agent),
      ...fields,
    },
  });
  const tool = ({ id, kind, child }) => ({
    tool_name: kind === "tool" ? "Bash" : dialect + names[kind],
    tool_use_id: kind === "tool" && isV2 ? `exec-${id}` : id,
    tool_input: { message: child?.task, task_name: isV2 ? child?.name : undefined },
  });

  return write(steps, () => "hooks", {
    start({ at, agent, continues }) {
      turns.set(agent, `turn-${at}`);
      const prompt = hook(at, agent, "UserPromptSubmit", { prompt: continues ? "Go on." : agent.task });
      if (!agent.parent) return [prompt];
      return [...(continues ? [] : [hook(at, agent, "SubagentStart")]), ...(isV2 ? [] : [prompt])];
    },
    reply: ({ at, agent, calls }) => calls.map((call) => hook(at, agent, "PreToolUse", tool(call))),
    result({ at, agent, call, status }) {
      if (status === "interrupted") return [];
      const receipt =
        call.kind === "spawn" && (isV2 ? { task_name: pathOf(call.child) } : { agent_id: idOf(call.child) });
      return [hook(at, agent, "PostToolUse", { ...tool(call), tool_response: JSON.stringify(receipt || {}) })];
    },
    end: ({ at, agent, status, text }) =>
      status === "completed"
        ? [hook(at, agent, agent.parent ? "SubagentStop" : "Stop", { last_assistant_message: text })]
        : [],
  });
}

/** It shows the top thread alone, so a child begins with the call that spawns it and ends with one that waits for it. */
export function writeExec(steps) {
  const idOf = threadIds(steps);
  const item = (stage, fields) => ({ type: `item.${stage}`, item: fields });
  const itemOf = ({ id, child }) =>
    child
      ? { id, type: "collab_tool_call", tool: "spawn_agent", prompt: child.task }
      : { id, type: "command_execution", command: "make" };
  const about = (child, state) => ({ receiver_thread_ids: [idOf(child)], agents_states: { [idOf(child)]: state } });

  const records = write(steps, () => "stdout", {
    start: ({ agent, call }) =>
      agent.parent
        ? item("completed", { ...itemOf(call), ...about(agent, { status: "pending_init" }), status: "completed" })
        : [{ type: "thread.started", thread_id: idOf(agent) }, { type: "turn.started" }],
    reply: ({ id, calls, text }) => [
      ...(text ? [item("completed", { id, type: "agent_message", text })] : []),
      ...calls.map((call) => item("started", itemOf(call))),
    ],
    result: ({ call, status }) =>
      call.child ? [] : item("completed", { ...itemOf(call), exit_code: status === "error" ? 1 : 0 }),
    end({ agent, status, text }) {
      if (!agent.parent) return { type: "turn.completed" };
      const state = { status: status === "failed" ? "errored" : status, message: text };
      return item("completed", {
        id: `wait-${agent.id}`,
        type: "collab_tool_call",
        tool: "wait",
        ...about(agent, state),
      });
    },
  });
  return records.map((each) => ({ ...each, record: { received_at: T0 + each.at, payload: each.record } }));
}
