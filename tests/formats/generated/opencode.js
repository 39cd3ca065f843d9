// Writes a script as opencode's event stream, and makes its other two formats from that.
import { T0 } from "../../support/model.js";
import { oneLog, write } from "./runtimes.js";

const ERRORS = {
  failed: (message) => ({ name: "APIError", data: { message } }),
  stopped: () => ({ name: "MessageAbortedError", data: { message: "Aborted" } }),
};

/** Gives the calls ids as long as a provider's random ones. */
export function withRandomIds(steps) {
  for (const call of steps.flatMap(({ calls = [] }) => calls)) call.id += "_Zq81xK";
  return steps;
}

export function writeEvents(steps) {
  const [replies, calledAt] = [new Map(), new Map()];
  const event = ({ agent }, type, properties) => ({ type, properties: { sessionID: agent.id, ...properties } });
  const message = (step, info) => event(step, "message.updated", { info: { sessionID: step.agent.id, ...info } });
  const part = (step, messageID, fields) =>
    event(step, "message.part.updated", {
      time: T0 + step.at,
      part: { sessionID: step.agent.id, messageID, ...fields },
    });

  function tool(step, call, state) {
    const { id, kind, child } = call;
    const isTask = kind === "spawn" || kind === "send";
    const input = isTask
      ? { description: child.name, prompt: child.task, task_id: kind === "send" ? child.id : undefined }
      : {};
    const metadata = isTask ? { sessionId: child.id, background: child.background } : state.metadata;
    const { messageID, start } = calledAt.get(call);
    const time = { start, end: state.status === "running" ? undefined : T0 + step.at };
    return part(step, messageID, {
      id,
      type: "tool",
      tool: isTask ? "task" : kind,
      callID: id,
      state: { ...state, input, metadata, time },
    });
  }

  function newReply(step, id) {
    replies.set(step.agent, { id, role: "assistant", modelID: "model", time: { created: T0 + step.at } });
    return message(step, replies.get(step.agent));
  }

  return write(steps, oneLog, {
    start(step) {
      const { id, parent, name, task } = step.agent;
      const [time, promptId] = [{ created: T0 + step.at }, `prompt_${step.call?.id}`];
      const info = { id, projectID: "global", parentID: parent?.id, title: `${name} (@general subagent)`, time };
      // A call that is running names its session before that has a message.
      const named = parent ? [tool({ ...step, agent: parent }, step.call, { status: "running" })] : [];
      return [
        ...(step.continues ? [] : [event(step, "session.created", { info })]),
        ...named,
        message(step, { id: promptId, role: "user", time }),
        part(step, promptId, { id: promptId, type: "text", text: task }),
      ];
    },
    reply(step) {
      const { id, text, calls, usage } = step;
      const tokens = {
        ...usage,
        output: usage.output - 1,
        reasoning: 1,
        cache: { read: usage.cacheRead, write: usage.cacheWrite },
      };
      for (const call of calls) calledAt.set(call, { messageID: id, start: T0 + step.at });
      const running = (call) => {
        const record = tool(step, call, { status: "running" });
        delete record.properties.part.state.metadata;
        return record;
      };
      return [
        newReply(step, id),
        ...(text ? [part(step, id, { id: `${id}_text`, type: "text", text, time: { end: T0 + step.at } })] : []),
        ...calls.map(running),
        part(step, id, {
          id: `${id}_step`,
          type: "step-finish",
          reason: calls.length > 0 ? "tool-calls" : "stop",
          tokens,
        }),
      ];
    },
    result(step) {
      const { call, status, ending } = step;
      if (ending?.status === "failed") {
        return tool(step, call, {
          status: "error",
          error: `Subagent failed (task_id: ${call.child.id}): ${ending.text}`,
        });
      }
      if (status === "ok")
        return tool(step, call, { status: "completed", output: `<task_result>\n${ending?.text}\n</task_result>` });
      return tool(step, call, { status: "error", error: "No", metadata: { interrupted: status === "interrupted" } });
    },
    end(step) {
      const error = ERRORS[step.status]?.(step.text);
      const opened = error ? [newReply(step, `error_${step.call.id}`)] : [];
      const reply = replies.get(step.agent);
      const ended = message(step, {
        ...reply,
        finish: "stop",
        error,
        time: { ...reply.time, completed: T0 + step.at },
      });
      return [...opened, ended, ended, event(step, "session.idle")];
    },
  });
}

/** One record for each session, with the last version of each of its messages and parts. */
export function writeExports(steps) {
  const sessions = new Map();
  for (const { type, properties } of writeEvents(steps).map(({ record }) => record)) {
    const { sessionID, info, part } = properties;
    if (type === "session.created") sessions.set(sessionID, { info, messages: new Map() });
    const { messages } = sessions.get(sessionID);
    if (type === "message.updated") messages.set(info.id, { parts: new Map(), ...messages.get(info.id), info });
    if (part) messages.get(part.messageID).parts.set(part.id, part);
  }
  return [...sessions].map(([id, session]) => {
    const messages = [...session.messages.values()].map(({ info, parts }) => ({ info, parts: [...parts.values()] }));
    return { source: `${id}.json`, record: { info: session.info, messages } };
  });
}

/** The main session's finished parts. */
export function writeRun(steps) {
  const sessionID = steps[0].agent.id;
  const types = { text: "text", tool: "tool_use", "step-finish": "step_finish" };
  return writeEvents(steps.filter(({ agent }) => !agent.parent)).flatMap(({ at, source, record }) => {
    const { part } = record.properties;
    const isShown = part && !part.id.startsWith("prompt") && part.state?.status !== "running";
    return isShown ? [{ at, source, record: { type: types[part.type], timestamp: T0 + at, sessionID, part } }] : [];
  });
}
