// The ways in which the sample's agents start one another.
import { Actor, MODELS } from "./actor.js";
import type { Recorder } from "./recorder.js";

export interface Part {
  name: string;
  task: string;
  type?: string;
  model?: string;
  /** What it does after it is given its task. */
  act: (agent: Actor) => unknown;
}

export function startSession(recorder: Recorder, project: string, seconds: number): Actor {
  const sessionId = recorder.uuid();
  const path = `projects/-made-up-${project}/${sessionId}`;
  return new Actor({ recorder, sessionId, cwd: `/made-up/${project}`, path }, `${path}.jsonl`, MODELS.opus, seconds);
}

function startChild({ place }: Actor, seconds: number, part: Part, sidecar: object, folder = "subagents"): Actor {
  const agentId = `a${place.recorder.hex(16)}`;
  const path = `${place.path}/${folder}/agent-${agentId}`;
  const meta = { agentType: part.type ?? "general-purpose", description: part.name, ...sidecar };
  place.recorder.write(seconds, `${path}.meta.json`, meta);
  const child = new Actor(place, `${path}.jsonl`, part.model ?? MODELS.sonnet, seconds, agentId);
  part.act(child.prompt(part.task));
  return child;
}

function spawn(
  parent: Actor,
  words: string,
  parts: readonly Part[],
  background: boolean,
): { child: Actor; callId: string }[] {
  const calls = parts.map(({ name, task, type = "general-purpose" }) => ({
    name: "Agent",
    input: { description: name, prompt: task, subagent_type: type, run_in_background: background },
  }));
  return parent.call(words, calls).map((callId, index) => {
    const requestShape = background ? "background" : "foreground";
    const sidecar = {
      toolUseId: callId,
      parentAgentId: parent.agentId,
      spawnDepth: parent.agentId ? 2 : 1,
      requestShape,
    };
    return { child: startChild(parent, parent.seconds + 0.2 + index * 0.5, parts[index]!, sidecar), callId };
  });
}

/** Runs the parts side by side, and waits for them all. */
export function delegate(parent: Actor, words: string, ...parts: Part[]): Actor[] {
  const started = spawn(parent, words, parts, false);
  for (const { child, callId } of started.toSorted((a, b) => a.child.seconds - b.child.seconds)) {
    const { text, failed } = child.outcome;
    const details = { status: "completed", agentId: child.agentId, content: [{ type: "text", text }] };
    const error = `Agent terminated early due to an API error: ${text}`;
    parent.seconds = child.seconds;
    parent.result(callId, failed ? error : text, { failed, details: failed ? `Error: ${error}` : details });
  }
  return started.map(({ child }) => child);
}

export function launch(parent: Actor, words: string, part: Part): Actor {
  const { child, callId } = spawn(parent, words, [part], true)[0]!;
  parent.seconds += 0.3;
  const details = { isAsync: true, status: "async_launched", agentId: child.agentId, description: part.name };
  parent.result(callId, `The agent is working in the background.\nagentId: ${child.agentId}`, { details });
  return child;
}

function notify({ place }: Actor, seconds: number, fields: Record<string, string>): void {
  const { recorder, sessionId, path } = place;
  const tags = Object.entries(fields).map(([tag, text]) => `<${tag}>${text}</${tag}>`);
  const content = ["<task-notification>", ...tags, "</task-notification>"].join("\n");
  const timestamp = recorder.timestamp(seconds);
  recorder.write(seconds, `${path}.jsonl`, {
    type: "queue-operation",
    operation: "enqueue",
    timestamp,
    sessionId,
    content,
  });
}

/** Gives a finished agent more to do, in the background. */
export function resume(main: Actor, child: Actor, message: string, act: Part["act"]): void {
  const [callId] = main.call("", [{ name: "SendMessage", input: { to: child.agentId, message } }]);
  main.seconds += 0.2;
  main.result(callId!, "The agent was resumed.", { details: { success: true, resumedAgentId: child.agentId } });
  child.seconds = main.seconds;
  act(child.prompt(message, { isMeta: true, origin: { kind: "coordinator" } }));
  const ending = { status: "completed", summary: "The agent finished", result: child.outcome.text };
  notify(main, child.seconds + 0.05, { "task-id": child.agentId!, "tool-use-id": callId!, ...ending });
}

export function stop(main: Actor, words: string, child: Actor): void {
  main.work(words, {
    name: "TaskStop",
    input: { task_id: child.agentId },
    output: "The task was stopped.",
    seconds: 0.2,
  });
  child.seconds = main.seconds;
  child.prompt("[Request interrupted by user]", { interruptedBySystem: true });
  notify(main, child.seconds + 0.05, { "task-id": child.agentId!, status: "killed", summary: "The agent was stopped" });
}

/** Launches a workflow whose phases run one after another, and the members of each side by side. */
export function runWorkflow(main: Actor, words: string, name: string, phases: Record<string, Part[]>): void {
  const { recorder, path } = main.place;
  const [runId, taskId] = [`wf_${recorder.hex(8)}-${recorder.hex(3)}`, `w${recorder.hex(8)}`];
  const [callId] = main.call(words, [{ name: "Workflow", input: { name } }]);
  main.seconds += 0.2;
  const details = { status: "async_launched", taskType: "local_workflow", taskId, runId, workflowName: name };
  main.result(callId!, `The workflow is running in the background. Task ID: ${taskId}`, { details });

  const folder = `subagents/workflows/${runId}`;
  const journal = (seconds: number, record: object) =>
    recorder.write(seconds, `${path}/${folder}/journal.jsonl`, record);
  let phaseStart = main.seconds;
  journal(phaseStart, { type: "launched" });
  for (const [phase, parts] of Object.entries(phases)) {
    const ends = parts.map((part, index) => {
      const start = phaseStart + 0.6 + index * 0.7;
      const sidecar = { agentType: "workflow-subagent", workflowPhase: phase, inWorkflowRun: true };
      const { agentId, seconds, outcome } = startChild(main, start, part, sidecar, folder);
      const key = `v2:${recorder.hex(16)}`;
      journal(start, { type: "started", key, agentId, label: part.name, phase });
      journal(seconds, { type: "result", key, agentId, result: outcome.text });
      return seconds;
    });
    phaseStart = Math.max(...ends);
  }
  notify(main, phaseStart + 0.2, {
    "task-id": taskId,
    "tool-use-id": callId!,
    status: "completed",
    summary: `Workflow "${name}" completed`,
  });
}
