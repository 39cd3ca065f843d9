// Writes a script in Gemini CLI's three formats.
import { T0 } from "../../support/model.js";
import { oneLog, write } from "./runtimes.js";

const iso = (at) => new Date(T0 + at).toISOString();
const toolOf = ({ kind }) => (kind === "spawn" ? "invoke_agent" : kind);
const argsOf = ({ id, child, args }) => args ?? (child ? { agent_name: "helper", prompt: child.task } : { id });

function outputOf({ ending }) {
  if (!ending) return "fine";
  const words = { completed: "finished.\nTermination Reason: GOAL\nResult:\n", failed: "failed. Error: " };
  return `Subagent 'helper' ${words[ending.status]}${ending.text}`;
}

/** A subagent answers by a call, only its parent is told of its failure, and nothing is written to a cache. */
export function asGeminiWorks(steps) {
  return steps.flatMap((step) => {
    const { at, kind, agent, calls, text, ending } = step;
    if (kind === "reply") step.usage.cacheWrite = 0;
    if (kind === "reply" && agent.parent && calls.length === 0) {
      const call = { id: `${step.id}_done`, kind: "complete_task", args: { result: text } };
      return [
        { ...step, calls: [call], text: undefined },
        { at, kind: "result", agent, call, status: "ok" },
      ];
    }
    if (kind === "end" && step.status === "failed") return [];
    return ending?.status === "failed" ? [{ ...ending, at, kind: "end", agent: step.call.child }, step] : [step];
  });
}

export function writeChats(steps) {
  const session = steps[0].agent.id;
  const messageOf = new Map();
  const sourceOf = ({ agent }) => (agent.parent ? `chats/${session}/${agent.id}.jsonl` : "chats/session-1.jsonl");
  return write(steps, sourceOf, {
    start: ({ at, agent }) => [
      { sessionId: agent.id, projectHash: "0f", startTime: iso(at), kind: agent.parent ? "subagent" : "main" },
      { id: `${agent.id}_task`, timestamp: iso(at), type: "user", content: [{ text: agent.task }] },
    ],
    reply({ at, id, text = "", calls, usage }) {
      const tokens = {
        input: usage.input + usage.cacheRead,
        cached: usage.cacheRead,
        output: usage.output - 1,
        thoughts: 1,
      };
      const first = { id, timestamp: iso(at), type: "gemini", content: text, tokens, model: "model" };
      const scheduled = (call) => ({
        id: call.id,
        name: toolOf(call),
        args: argsOf(call),
        status: "scheduled",
        timestamp: iso(at),
      });
      const message = { ...first, toolCalls: calls.map(scheduled) };
      for (const call of calls) messageOf.set(call, message);
      return [first, { $set: { lastUpdated: iso(at) } }, structuredClone(message)];
    },
    result(step) {
      const { id, child } = step.call;
      const message = messageOf.get(step.call);
      const call = message.toolCalls.find((each) => each.id === id);
      const result = [{ functionResponse: { id, response: { output: outputOf(step) } } }];
      Object.assign(call, {
        status: step.status === "ok" ? "success" : "error",
        timestamp: iso(step.at),
        result,
        agentId: child?.id,
      });
      return structuredClone(message);
    },
  });
}

export function writeStream(steps) {
  const line = ({ at }, type, fields) => ({ type, timestamp: iso(at), ...fields });
  const ofMain = steps.filter(({ agent }) => !agent.parent);
  return write(ofMain, oneLog, {
    start: (step) => line(step, "init", { session_id: step.agent.id, model: "model" }),
    reply: (step) => [
      ...(step.text ? [line(step, "message", { role: "assistant", content: step.text, delta: true })] : []),
      ...step.calls.map((call) =>
        line(step, "tool_use", { tool_name: toolOf(call), tool_id: call.id, parameters: argsOf(call) }),
      ),
    ],
    result: (step) =>
      line(step, "tool_result", { tool_id: step.call.id, status: step.status === "ok" ? "success" : "error" }),
    end: (step) => line(step, "result", { status: "success" }),
  });
}

export function writeHooks(steps) {
  const hook = ({ at }, name, fields) => ({
    session_id: steps[0].agent.id,
    hook_event_name: name,
    timestamp: iso(at),
    ...fields,
  });
  const tool = (call) => ({ tool_name: toolOf(call), tool_input: argsOf(call) });
  return write(steps, () => "hooks.jsonl", {
    start: (step) => (step.agent.parent ? [] : hook(step, "BeforeAgent", { prompt: step.agent.task })),
    reply: (step) => step.calls.map((call) => hook(step, "BeforeTool", tool(call))),
    result: (step) => hook(step, "AfterTool", { ...tool(step.call), tool_response: { llmContent: outputOf(step) } }),
    end: (step) => (step.agent.parent ? [] : hook(step, "AfterAgent", { prompt_response: step.text })),
  });
}
