// Writes a script in the formats that are a plain stream of events.
import { T0 } from "../../support/model.js";
import * as agentmux from "../records/agentmux.js";
import * as openclaw from "../records/openclaw.js";
import * as ouroboros from "../records/ouroboros.js";

/** Applies the writer for each step's kind. */
export function write(steps, sourceOf, writers) {
  return steps.flatMap((step) =>
    [writers[step.kind]?.(step) ?? []].flat().map((record) => ({ source: sourceOf(step), at: step.at, record })),
  );
}

/** Each agent has a log of its own, so that a child can be heard of before its parent. */
export const ownLog = ({ agent }) => `${agent.id}.jsonl`;
export const oneLog = () => "events.jsonl";

export function writeSwarmEvents(steps) {
  const event = ({ at, agent }, type, fields) => ({
    swarmlensEvent: 1,
    sessionId: steps[0].agent.id,
    agentId: agent.parent && agent.id,
    at: T0 + at,
    type,
    ...fields,
  });
  return write(steps, ownLog, {
    start(step) {
      const { parent, name, task, background, flow, phase } = step.agent;
      if (!parent) return event(step, "message", { role: "user", text: task });
      const workflow = flow && { id: flow.id, name: flow.name, phase };
      const link = { parentId: parent.id, toolUseId: step.call?.id, continuation: step.continues };
      return event(step, "agent.start", { name, task, background, workflow, ...link });
    },
    reply: (step) => [
      event(step, "usage", { messageId: step.id, tokens: step.usage }),
      ...(step.text ? [event(step, "message", { role: "assistant", text: step.text })] : []),
      ...step.calls.map(({ id, kind }) => event(step, "tool.start", { toolUseId: id, name: kind })),
    ],
    result: (step) => event(step, "tool.end", { toolUseId: step.call.id, status: step.status }),
    end(step) {
      const said = { [step.status === "failed" ? "error" : "result"]: step.text };
      return event(step, step.agent.parent ? "agent.end" : "turn.end", { status: step.status, ...said });
    },
  });
}

export const sessionKey = ({ id, parent }) => (parent ? `agent:main:subagent:${id}` : "agent:main:main");

/** A subscriber gets all that a passive client does, and each call again, and each stored message. */
export function writeOpenClaw(steps, isSubscriber) {
  const runs = new Map();
  const nameOf = ({ kind }) => (kind === "spawn" ? "sessions_spawn" : kind);
  const endings = { completed: { stopReason: "stop" }, failed: { phase: "error" }, stopped: { aborted: true } };
  const subscribed = (...records) => (isSubscriber ? records : []);
  const item = (at, agent, call, data) =>
    runs.get(agent).event(at, "item", { kind: "tool", toolCallId: call.id, name: nameOf(call), ...data });
  function task(at, agent, runId) {
    const keys = { sessionKey: sessionKey(agent.parent), childSessionKey: sessionKey(agent) };
    const fields = { runtime: "subagent", status: "running", title: agent.name, createdAt: T0 + at };
    return openclaw.frame({ task: { runId, ...keys, ...fields } }, "task");
  }
  function message({ at, agent, id, text = "", usage }) {
    const stored = { role: "assistant", content: [{ type: "text", text }], timestamp: T0 + at, usage };
    return openclaw.frame({ sessionKey: sessionKey(agent), messageId: id, message: stored }, "session.message");
  }
  const records = write(steps, ownLog, {
    start({ at, agent, call }) {
      const fields = { sessionKey: sessionKey(agent), spawnedBy: agent.parent && sessionKey(agent.parent) };
      runs.set(agent, openclaw.run(`run-${call?.id}`, fields));
      return [...(agent.parent ? [task(at, agent, `run-${call.id}`)] : []), runs.get(agent).start(at)];
    },
    reply(step) {
      const { at, agent, text, calls } = step;
      return [
        ...(text ? [text.slice(0, 3), text] : []).map((soFar) => runs.get(agent).text(at, soFar)),
        ...subscribed(message(step)),
        ...calls.flatMap((call) => [
          item(at, agent, call, { phase: "start" }),
          ...subscribed(
            runs.get(agent).call(at, call.id, nameOf(call), { label: call.child?.name, task: call.child?.task }),
          ),
        ]),
      ];
    },
    result({ at, agent, call, status }) {
      if (status === "interrupted") return [];
      const result = call.kind === "spawn" ? openclaw.accepted(sessionKey(call.child), `run-${call.id}`) : "fine";
      return [
        ...subscribed(runs.get(agent).result(at, call.id, nameOf(call), result, status === "error")),
        item(at, agent, call, { phase: "end", status: status === "error" ? "failed" : "completed" }),
      ];
    },
    end: ({ at, agent, status, text }) =>
      runs.get(agent).end(at, { ...endings[status], error: status === "failed" ? text : undefined }),
  });
  return records.map((it, seq) => (it.record.type ? it : { ...it, record: openclaw.frame(it.record, "agent", seq) }));
}

export const executionId = ({ id, parent }) => (parent ? `${executionId(parent)}_child_${id.slice(1)}` : id);

export function writeOuroboros(steps) {
  function event({ at, agent }, type, data) {
    if (!agent.parent) return ouroboros.event(at, `cycle.${type}`, agent.id);
    const parent = { parent_execution_id: executionId(agent.parent) };
    const record = ouroboros.event(at, `subagent.${type}`, executionId(agent), { ...parent, ...data });
    return at % 2 === 0 ? record : ouroboros.row(record);
  }
  return write(steps, ownLog, {
    start: (step) => event(step, "started", { child_ac: step.agent.task, depth: step.agent.depth }),
    end: (step) =>
      event(step, step.status, step.status === "failed" ? { error_message: step.text } : { success: true }),
  });
}

export function writeArawn(steps) {
  const context = ({ at, agent }, fields) => ({
    received_at: T0 + at,
    payload: { parent_session_id: agent.parent.id, subagent_name: "helper", ...fields },
  });
  const startOf = (agent) => steps.find((step) => step.agent === agent).at;
  const ofChildren = steps.filter(({ agent }) => agent.parent);
  return write(ofChildren, oneLog, {
    start: (step) => context(step, { task_preview: step.agent.task }),
    end: (step) =>
      context(step, {
        result_preview: step.text,
        duration_ms: step.at - startOf(step.agent),
        success: step.status !== "failed",
      }),
  });
}

export function writeAgentMux(steps) {
  const pane = agentmux.block("block", steps[0].agent.id);
  const dispatchOf = (agent) => agent.flow?.id ?? `solo:${agent.id}`;
  const activity = (agent, events) => [
    ...(agent.flow ? [] : [pane.activity(agent.id, events)]),
    pane.batch(dispatchOf(agent), [{ agentId: agent.id, events }]),
  ];
  const ofChildren = steps.filter(({ agent }) => agent.parent);
  return write(ofChildren, oneLog, {
    start: ({ at, agent }) => [
      pane.spawned(agent.id, dispatchOf(agent)),
      pane.named(agent.id, agent.name),
      ...activity(agent, [agentmux.item(at, "text", { content: "" })]),
    ],
    reply: ({ at, agent, calls }) =>
      activity(
        agent,
        calls.map(({ id, kind }) => agentmux.item(at, "tool_use", { name: kind, input: { id } })),
      ),
    result: ({ at, agent, status }) =>
      activity(agent, [agentmux.item(at, "tool_result", { is_error: status === "error", preview: status })]),
    end: ({ agent }) => pane.completed(agent.id, dispatchOf(agent)),
  });
}
