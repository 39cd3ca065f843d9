// Writes a script as an AG-UI stream, with LangGraph's raw events.
import { T0 } from "../../support/model.js";
import { oneLog, write } from "./runtimes.js";

/** With `chunked`, text comes in the events that have no start and no end. */
export function writeAgUi(steps, chunked) {
  const run = { threadId: steps[0].agent.id, runId: "run" };
  const event = ({ at, agent }, type, fields) => ({
    type,
    timestamp: T0 + at,
    subagentRunId: agent.parent && agent.id,
    ...fields,
  });
  const streamed = (step, family, middle, ids, whole) => [
    event(step, `${family}_START`, ids),
    ...[whole.slice(0, 5), whole.slice(5)].map((delta) => event(step, `${family}_${middle}`, { ...ids, delta })),
    event(step, `${family}_END`, ids),
  ];
  const raw = (step, name, output) => event(step, "RAW", { event: { event: name, run_id: step.id, data: { output } } });

  function text(step) {
    if (!step.text) return [];
    if (!chunked) return streamed(step, "TEXT_MESSAGE", "CONTENT", { messageId: step.id }, step.text);
    return [{ messageId: step.id, delta: step.text.slice(0, 5) }, { delta: step.text.slice(5) }].map((fields) =>
      event(step, "TEXT_MESSAGE_CHUNK", fields),
    );
  }

  return write(steps, oneLog, {
    start(step) {
      if (!step.agent.parent) return event(step, "RUN_STARTED", run);
      return event(step, "SUBAGENT_STARTED", { name: "helper", description: "Helps.", parentToolCallId: step.call.id });
    },
    reply(step) {
      const { input, output, cacheRead, cacheWrite } = step.usage;
      const usage = {
        input_tokens: input + cacheRead + cacheWrite,
        output_tokens: output,
        input_token_details: { cache_read: cacheRead, cache_creation: cacheWrite },
      };
      const calls = step.calls.flatMap(({ id, kind, child }) =>
        streamed(
          step,
          "TOOL_CALL",
          "ARGS",
          { toolCallId: id, toolCallName: kind },
          JSON.stringify({ prompt: child?.task }),
        ),
      );
      return [...text(step), ...calls, raw(step, "on_chat_model_end", { usage_metadata: usage })];
    },
    result: (step) => [
      raw(step, "on_tool_end", { tool_call_id: step.call.id, status: step.status }),
      event(step, "TOOL_CALL_RESULT", { toolCallId: step.call.id, content: "fine" }),
    ],
    end(step) {
      if (!step.agent.parent)
        return event(step, "RUN_FINISHED", { ...run, usage: [{ inputTokens: 9, outputTokens: 9 }] });
      return step.status === "failed"
        ? event(step, "SUBAGENT_ERROR", { message: step.text })
        : event(step, "SUBAGENT_FINISHED");
    },
  });
}
