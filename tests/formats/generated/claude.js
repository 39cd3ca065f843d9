// Writes a script as Claude Code would: transcripts with their sidecars and journals, hooks and stream-json.
import { T0, iso } from "../../support/model.js";

const TOOL_NAMES = { tool: "Bash", spawn: "Agent", stop: "TaskStop", send: "SendMessage", workflow: "Workflow" };
const CUT_SHORT = "Agent terminated early due to an API error";
const INTERRUPTED = "[Request interrupted by user for tool use]";
const textBlocks = (text) => [{ type: "text", text }];
const typeOf = (agent) => (agent.flow ? "workflow-subagent" : "general-purpose");

function inputOf({ kind, child, id }) {
  if (kind === "send") return { to: child.id, message: "Go on." };
  if (kind !== "spawn") return { command: id };
  return {
    description: child.name,
    prompt: child.task,
    subagent_type: typeOf(child),
    run_in_background: child.background,
  };
}

/** A call's result as data and as text, and whether it is an error. */
function outcomeOf({ call: { kind, child, flow }, status, ending }) {
  if (status !== "ok") return { text: status === "error" ? "Exit code 1" : INTERRUPTED, isError: true };
  if (ending?.status === "failed") {
    return { text: `${CUT_SHORT}: ${ending.text}. Use SendMessage with to: '${child.id}' to go on.`, isError: true };
  }
  if (ending)
    return { text: ending.text, data: { status: "completed", agentId: child.id, content: textBlocks(ending.text) } };
  const data = {
    tool: () => ({ stdout: "fine" }),
    spawn: () => ({ status: "async_launched", isAsync: true, agentId: child.id }),
    stop: () => ({ task_id: child.id }),
    send: () => ({ resumedAgentId: child.id }),
    workflow: () => ({ status: "async_launched", taskId: flow.task, runId: flow.id, workflowName: flow.name }),
  }[kind]();
  return { data, text: kind === "spawn" ? `Async agent launched successfully.\nagentId: ${child.id}` : "fine" };
}

export function writeClaude(steps) {
  const session = steps[0].agent.id;
  const records = [];
  const folder = ({ flow }) => `${session}/subagents${flow ? `/workflows/${flow.id}` : ""}`;
  const fileOf = (agent) => (agent.parent ? `${folder(agent)}/agent-${agent.id}.jsonl` : `${session}.jsonl`);
  let at = 0;
  const put = (channel, source, record) => records.push({ channel, source, at, record });
  const newUuid = () => `u${records.length}`;

  function hook(agent, name, fields) {
    const own = agent.parent && { agent_id: agent.id, agent_type: typeOf(agent) };
    const payload = { hook_event_name: name, session_id: session, ...own, ...fields };
    put("hooks", "hooks.jsonl", { received_at: T0 + at, payload });
  }

  const stream = (type, fields) =>
    put("stream", "stream.jsonl", { type, session_id: session, uuid: newUuid(), written_at: iso(T0 + at), ...fields });

  /** A line of the conversation. The stream has it under the same uuid, unless `streamed` is null. */
  function line(agent, type, message, { data, streamed = {}, ...fields } = {}) {
    const [common, agentId] = [{ uuid: newUuid(), timestamp: iso(T0 + at), message }, agent.parent && agent.id];
    const place = { sessionId: session, agentId, isSidechain: Boolean(agentId), parentUuid: "u", version: "2.1.358" };
    put("files", fileOf(agent), { type, ...place, ...common, toolUseResult: agentId ? undefined : data, ...fields });
    if (streamed && !agent.flow) {
      const own = { agent_id: agentId, parent_tool_use_id: agent.call?.id ?? null, tool_use_result: data };
      stream(type, { ...common, ...own, ...streamed });
    }
  }

  function notify(task, call, status, text) {
    const answer = status === "completed" ? `<result>${text}</result>` : "";
    const ids = `<task-id>${task}</task-id><tool-use-id>${call.id}</tool-use-id>`;
    const content = `<task-notification>${ids}<status>${status}</status><summary>${text}</summary>${answer}</task-notification>`;
    const record = {
      type: "queue-operation",
      operation: "enqueue",
      sessionId: session,
      timestamp: iso(T0 + at),
      content,
    };
    put("files", `${session}.jsonl`, record);
  }

  const journal = (agent, type, fields) =>
    put("files", `${folder(agent)}/journal.jsonl`, { type, key: `v2:${agent.id}`, agentId: agent.id, ...fields });

  function start({ agent, call, continues }) {
    const opening = continues ? { isMeta: true, origin: { kind: "coordinator" } } : { parentUuid: null };
    line(agent, "user", { role: "user", content: continues ? "Go on." : agent.task }, { ...opening, streamed: null });
    if (!agent.parent) {
      hook(agent, "SessionStart", { source: "startup" });
      hook(agent, "UserPromptSubmit", { prompt: agent.task });
      return stream("system", { subtype: "init" });
    }
    hook(agent, "SubagentStart");
    const parent = agent.depth > 1 ? agent.parent.id : undefined;
    if (!continues) {
      const requestShape = agent.background && !agent.flow ? "background" : "foreground";
      const sidecar = { agentType: typeOf(agent), description: agent.name, toolUseId: call?.id, parentAgentId: parent };
      put("files", `${folder(agent)}/agent-${agent.id}.meta.json`, {
        ...sidecar,
        requestShape,
        workflowPhase: agent.phase,
      });
    }
    if (agent.flow) return journal(agent, "started", { label: agent.name, phase: agent.phase });
    const task = { task_id: agent.id, tool_use_id: call.id, task_type: "local_agent", parent_task_id: parent };
    const profile = { description: agent.name, prompt: agent.task, is_backgrounded: agent.background };
    stream("system", { subtype: "task_started", ...task, ...profile, subagent_type: typeOf(agent) });
  }

  function reply({ agent, id, calls, text, usage }) {
    const uses = calls.map((call) => ({
      type: "tool_use",
      id: call.id,
      name: TOOL_NAMES[call.kind],
      input: inputOf(call),
    }));
    const cache = { cache_read_input_tokens: usage.cacheRead, cache_creation_input_tokens: usage.cacheWrite };
    const counts = { input_tokens: usage.input, output_tokens: usage.output, ...cache };
    for (const block of [...(text ? textBlocks(text) : []), ...uses]) {
      const stop = calls.length > 0 ? "tool_use" : "end_turn";
      const message = { id, role: "assistant", model: "claude-x", content: [block], stop_reason: stop, usage: counts };
      const provisional = { ...message, stop_reason: null, usage: { ...counts, output_tokens: 1 } };
      line(agent, "assistant", message, { streamed: { message: provisional } });
    }
    for (const use of uses)
      hook(agent, "PreToolUse", { tool_use_id: use.id, tool_name: use.name, tool_input: use.input });
  }

  function result(step) {
    const [{ agent, call }, { data, text, isError }] = [step, outcomeOf(step)];
    const block = { type: "tool_result", tool_use_id: call.id, content: text, is_error: isError };
    line(agent, "user", { role: "user", content: [block] }, { data });
    if (step.status === "interrupted") return;
    const tool = { tool_use_id: call.id, tool_name: TOOL_NAMES[call.kind], tool_input: inputOf(call) };
    hook(agent, isError ? "PostToolUseFailure" : "PostToolUse", {
      ...tool,
      tool_response: data,
      error: isError ? text : undefined,
    });
  }

  function end({ agent, status, text, call }) {
    const said = { last_assistant_message: text };
    if (!agent.parent) {
      hook(agent, "Stop", said);
      return stream("result", { subtype: "success", result: text });
    }
    if (status === "completed") hook(agent, "SubagentStop", { ...said, agent_transcript_path: fileOf(agent) });
    if (status === "stopped") line(agent, "user", { role: "user", content: textBlocks(INTERRUPTED) });
    if (status === "failed") {
      const message = { id: newUuid(), model: "<synthetic>", content: textBlocks(text) };
      line(agent, "assistant", message, { isApiErrorMessage: true, streamed: { error: "server_error" } });
      hook(agent, "StopFailure", said);
    }
    if (agent.flow) return status === "failed" ? journal(agent, "failed") : journal(agent, "result", { result: text });
    const told = status === "stopped" ? "killed" : status;
    stream("system", { subtype: "task_updated", task_id: agent.id, patch: { status: told, end_time: T0 + at } });
    stream("system", { subtype: "task_notification", task_id: agent.id, tool_use_id: call.id, status, summary: text });
    if (agent.background) notify(agent.id, call, told, text ?? agent.name);
  }

  function endWorkflow({ flow, call }) {
    notify(flow.task, call, "completed", "Done");
    stream("system", { subtype: "task_notification", task_id: flow.task, tool_use_id: call.id, status: "completed" });
  }

  const writers = {
    start,
    reply,
    result,
    end,
    "workflow-end": endWorkflow,
    exit: ({ agent }) => hook(agent, "SessionEnd"),
  };
  for (const step of steps) {
    at = step.at;
    writers[step.kind](step);
  }
  return records;
}
