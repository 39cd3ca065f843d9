// Writes a script as the events of GitHub Copilot CLI.
import { T0 } from "../../support/model.js";
import { oneLog, write } from "./runtimes.js";

const modeOf = ({ background }) => (background ? "background" : "sync");

/** Unless `isFile`, it is the stream, which has no usage and names its session only at the end. */
export function writeCopilot(steps, isFile) {
  const sessionId = steps[0].agent.id;
  let count = 0;
  const event = ({ at, agent }, type, data = {}) => ({
    type,
    data,
    agentId: agent.parent && agent.id,
    parentId: `e${count}`,
    id: `e${++count}`,
    timestamp: new Date(T0 + at).toISOString(),
  });

  function call(step, { id, kind, child }) {
    const input = kind === "spawn" ? { description: child.name, prompt: child.task, mode: modeOf(child) } : {};
    return event(step, "tool.execution_start", {
      toolCallId: id,
      toolName: kind === "spawn" ? "task" : kind,
      arguments: input,
    });
  }

  const records = write(steps, isFile ? oneLog : () => "stream.jsonl", {
    start(step) {
      const { parent, name, task } = step.agent;
      const about = { toolCallId: step.call?.id, agentDescription: name, executionMode: modeOf(step.agent) };
      return [
        ...(parent ? [] : [event(step, "session.start", { sessionId })]),
        ...(parent && !step.continues
          ? [event(step, "subagent.started", { ...about, parentId: parent.parent && parent.id })]
          : []),
        event(step, "user.message", { content: task }),
      ];
    },
    reply(step) {
      const { input, output, cacheRead, cacheWrite } = step.usage;
      const usage = {
        apiCallId: step.id,
        inputTokens: input + cacheRead + cacheWrite,
        outputTokens: output,
        cacheReadTokens: cacheRead,
        cacheWriteTokens: cacheWrite,
      };
      const toolRequests = step.calls.map(({ id }) => ({ toolCallId: id }));
      return [
        event(step, "session.usage_record", { usage }),
        event(step, "assistant.message", { content: step.text ?? "", model: "model", toolRequests }),
        ...step.calls.map((each) => call(step, each)),
      ];
    },
    result(step) {
      const success = step.status === "ok" && step.ending?.status !== "failed";
      const said = success ? { result: { content: "fine" } } : { error: { message: step.ending?.text ?? "No" } };
      return step.status === "interrupted"
        ? []
        : event(step, "tool.execution_complete", { toolCallId: step.call.id, success, ...said });
    },
    end(step) {
      if (step.status === "failed") return event(step, "subagent.failed", { error: step.text });
      if (step.status === "stopped") return event(step, "subagent.completed", { cancelled: true });
      return [event(step, "assistant.turn_end"), ...(step.agent.parent ? [event(step, "subagent.completed")] : [])];
    },
  });
  return isFile ? records : records.filter(({ record }) => !record.type.startsWith("session."));
}
