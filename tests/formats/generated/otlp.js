// Writes a script as OpenTelemetry traces. A span is sent when it ends, in a request that may be a file of its own.
import { messages, request, runIdOf, span } from "../records/otlp.js";

const BATCH_MS = 700;

const allInput = ({ input, cacheRead, cacheWrite }) => input + cacheRead + cacheWrite;

/** Each of `writers` takes a step and a function that makes a span of the script's trace, which ends at that step. */
function write(steps, writers) {
  const startOf = ({ kind, agent, call }) =>
    steps.find((step) => (kind === "result" ? step.calls?.includes(call) : step.agent === agent)).at;
  return steps.flatMap((step) => {
    const from = step.kind === "reply" ? step.at - 1 : startOf(step);
    const make = (shape, attributes) => span({ trace: steps[0].agent.id, from, to: step.at, ...shape }, attributes);
    const source = `${Math.floor(step.at / BATCH_MS)}.json`;
    return (writers[step.kind]?.(step, make) ?? []).map((made) => ({ source, at: step.at, record: request([made]) }));
  });
}

const errorOf = ({ status, text }) => (status === "failed" || status === "error" ? (text ?? "Failed") : undefined);

/** Usage is stated three times: by an SDK, by the framework around it, and in the agent's total. */
export function writeGenAi(steps) {
  const usageOf = (replies) => {
    const sum = (count) => replies.reduce((total, { usage }) => total + count(usage), 0);
    return {
      "gen_ai.usage.input_tokens": sum(allInput),
      "gen_ai.usage.output_tokens": sum(({ output }) => output),
      "gen_ai.usage.cache_read.input_tokens": sum(({ cacheRead }) => cacheRead),
      "gen_ai.usage.cache_write.input_tokens": sum(({ cacheWrite }) => cacheWrite),
    };
  };
  return write(steps, {
    reply(step, make) {
      const attributes = { "gen_ai.operation.name": "chat", "gen_ai.response.id": step.id, ...usageOf([step]) };
      return [
        make({ id: `sdk ${step.id}`, parent: step.id }, attributes),
        make({ id: step.id, parent: step.agent.id }, attributes),
      ];
    },
    result: (step, make) => [
      make(
        { id: step.call.id, parent: step.agent.id, error: errorOf(step) },
        { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": step.call.id },
      ),
    ],
    end({ agent, ...ending }, make) {
      const replies = steps.filter((step) => step.kind === "reply" && step.agent === agent);
      const attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.call.id": agent.id,
        "gen_ai.agent.name": "helper",
        "gen_ai.conversation.id": agent.id,
        "gen_ai.input.messages": messages("user", agent.task),
        "gen_ai.output.messages": messages("assistant", ending.text),
        ...(replies.length > 0 && usageOf(replies)),
      };
      return [make({ id: agent.id, parent: agent.call?.id, error: errorOf(ending) }, attributes)];
    },
  });
}

export const spanIds = (steps) => (agent) => (agent.parent ? runIdOf(steps[0].agent.id, agent.id) : agent.id);

/** A chain lies between each agent and its parent, and between it and its work. */
export function writeOpenInference(steps) {
  const kind = (name) => ({ "openinference.span.kind": name });
  return write(steps, {
    reply: ({ id, agent, usage }, make) => [
      make(
        { id, parent: `turn ${agent.id}` },
        {
          ...kind("LLM"),
          "llm.token_count.prompt": allInput(usage),
          "llm.token_count.completion": usage.output,
          "llm.token_count.prompt_details.cache_read": usage.cacheRead,
          "llm.token_count.prompt_details.cache_write": usage.cacheWrite,
        },
      ),
    ],
    result: (step, make) => [
      make({ id: step.call.id, parent: `turn ${step.agent.id}`, error: errorOf(step) }, kind("TOOL")),
    ],
    end: ({ agent, ...ending }, make) => [
      make({ id: `turn ${agent.id}`, parent: agent.id }, kind("CHAIN")),
      make(
        { id: agent.id, parent: agent.parent && `chain ${agent.id}`, error: errorOf(ending) },
        { ...kind("AGENT"), "session.id": steps[0].agent.id, "input.value": agent.task, "output.value": ending.text },
      ),
      ...(agent.parent ? [make({ id: `chain ${agent.id}`, parent: agent.call.id }, kind("CHAIN"))] : []),
    ],
  });
}

export function writeClaudeSpans(steps) {
  const named = (kind, agent, shape, attributes) => [
    { name: `claude_code.${kind}`, parent: agent.parent ? `execution ${agent.call.id}` : agent.id, ...shape },
    { "session.id": steps[0].agent.id, "gen_ai.conversation.id": agent.id, ...attributes },
  ];
  const modelRequest = (agent, shape, attributes) => {
    const source = agent.parent ? "agent.builtin.Explore" : "sdk";
    return named("llm_request", agent, shape, {
      agent_id: agent.parent && agent.id,
      query_source_safe: source,
      ...attributes,
    });
  };
  return write(steps, {
    reply({ id, agent, usage, calls }, make) {
      const attributes = {
        "gen_ai.response.id": id,
        "gen_ai.usage.input_tokens": allInput(usage),
        input_tokens: usage.input,
        output_tokens: usage.output,
        cache_read_tokens: usage.cacheRead,
        cache_creation_tokens: usage.cacheWrite,
        stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
      };
      return [make(...modelRequest(agent, { id }, attributes))];
    },
    result(step, make) {
      const { agent, call, ending } = step;
      const attributes = { tool_use_id: call.id, tool_name: call.child ? "Agent" : "Read" };
      const execution = { id: `execution ${call.id}`, parent: call.id, error: errorOf(ending ?? step) };
      return [
        make(...named("tool.execution", agent, execution, attributes)),
        make(...named("tool", agent, { id: call.id }, attributes)),
      ];
    },
    end({ agent, ...ending }, make) {
      const error = errorOf(ending);
      if (!agent.parent) return [make(...named("interaction", agent, { id: agent.id, parent: undefined }))];
      return error ? [make(...modelRequest(agent, { id: `last ${agent.id}`, from: ending.at - 1, error }))] : [];
    },
  });
}
