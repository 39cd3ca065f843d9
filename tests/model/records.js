// Short ways to write the records of the session `s`. Times are milliseconds after `T0`.
import { T0, iso } from "../support/model.js";

export const hook = (name, fields) => ({ hook_event_name: name, session_id: "s", ...fields });
export const dated = (at, payload) => ({ received_at: iso(T0 + at), payload });

/** Hooks. An `agent` that is left out is the main one. */
export const prompt = (text = "Fix the cart") => hook("UserPromptSubmit", { prompt: text });
export const start = (agent, type = "Explore") => hook("SubagentStart", { agent_id: agent, agent_type: type });
export const stop = (agent, result) => hook("SubagentStop", { agent_id: agent, last_assistant_message: result });
export const failure = (agent, error = "Overloaded") => hook("StopFailure", { agent_id: agent, error });
export const turnEnd = (fields) => hook("Stop", fields);
export const sessionEnd = () => hook("SessionEnd");

const tool = (event, agent, id, name, fields) =>
  hook(event, { agent_id: agent, tool_use_id: id, tool_name: name, tool_input: { file_path: `${id}.js` }, ...fields });
export const pre = (id, name, agent, fields) => tool("PreToolUse", agent, id, name, fields);
export const post = (id, name, agent, fields) =>
  tool("PostToolUse", agent, id, name, { tool_response: "ok", ...fields });
export const postFailure = (id, name, agent, fields) =>
  tool("PostToolUseFailure", agent, id, name, { error: "No such file", ...fields });

/** The call that starts a subagent, and the two answers that it can get. */
export const spawn = (id, input, agent) =>
  pre(id, "Agent", agent, { tool_input: { subagent_type: "Explore", ...input } });
export const receipt = (id, child, agent) =>
  post(id, "Agent", agent, { tool_response: { status: "async_launched", isAsync: true, agentId: child } });
export const answer = (id, child, text) =>
  post(id, "Agent", undefined, {
    tool_response: { status: "completed", agentId: child, content: [{ type: "text", text }], totalTokens: 7000 },
  });

/** A `SwarmEvent`. */
export const event = (type, agentId, fields) => ({ swarmlensEvent: 1, sessionId: "s", type, agentId, ...fields });
export const begin = (agent, fields) => event("agent.start", agent, fields);
export const finish = (agent, fields) => event("agent.end", agent, fields);
export const say = (agent, text, fields) => event("message", agent, { role: "assistant", text, ...fields });
export const usage = (agent, model, tokens, fields) => event("usage", agent, { model, tokens, ...fields });

/** A line of stream-json. */
export const streamed = (type, fields) => ({ type, session_id: "s", ...fields });
export const streamedReply = (uuid, block) => streamed("assistant", { uuid, message: { id: uuid, content: [block] } });

export const notification = (task, status, result) =>
  [
    "<task-notification>",
    `<task-id>${task}</task-id>`,
    `<status>${status}</status>`,
    `<summary>Task ${status}</summary>`,
    ...(result === undefined ? [] : [`<result>${result}</result>`]),
    "</task-notification>",
  ].join("\n");

/** The bytes of a `Transcript` under a name. */
export const fileOf = (source, { lines }) => ({ source, bytes: Buffer.from(`${lines.join("\n")}\n`) });

/** Every order of a short list. */
export const orders = (list) =>
  list.length < 2
    ? [list]
    : list.flatMap((first, index) => orders(list.toSpliced(index, 1)).map((rest) => [first].concat(rest)));

/** All that a model tells, but for the counter of its changes. */
export function contents(swarm) {
  const { sessions, ...rest } = swarm.getSnapshot();
  return {
    ...rest,
    sessions: sessions.map((session) => ({ ...session, revision: undefined })),
    histories: rest.agents.map(({ id }) => swarm.history(id, { limit: Infinity }).items),
    results: rest.agents.map(({ id }) => swarm.result(id)),
    segments: sessions.map(({ id }) => swarm.segments(id, { limit: Infinity }).items),
  };
}

/** Claude Code's `sessions/PID.json`, as it is written at a time. */
export const clientState = (at, status, waitingFor) => ({
  pid: 7,
  sessionId: "s",
  startedAt: T0,
  status,
  waitingFor,
  statusUpdatedAt: T0 + at,
  updatedAt: T0 + at,
});
