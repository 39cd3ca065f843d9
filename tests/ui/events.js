// Small swarms in the package's own event format. Times are seconds after `START`, and each agent is named by its id.
import { START } from "../support/transcript.js";

export const event = (seconds, type, fields) => ({
  swarmlensEvent: 1,
  sessionId: "s1",
  at: seconds === null ? undefined : START + seconds * 1000,
  type,
  ...fields,
});

export const start = (seconds, agentId, fields) =>
  event(seconds, "agent.start", { agentId, name: agentId, task: `The task of ${agentId}`, ...fields });

export const end = (seconds, agentId, fields) => event(seconds, "agent.end", { agentId, ...fields });

export const say = (seconds, text, fields) => event(seconds, "message", { role: "assistant", text, ...fields });

/** Ten tokens cost a cent. */
export const use = (seconds, agentId, input) =>
  event(seconds, "usage", { agentId, model: "model-a", tokens: { input, output: 0 } });

export const openCall = (seconds, agentId, name, input = "input") =>
  event(seconds, "tool.start", { agentId, toolUseId: `${agentId}-${seconds}`, name, input });

export const call = (from, to, agentId, name, { input, ...ending } = {}) => [
  openCall(from, agentId, name, input),
  event(to, "tool.end", { agentId, toolUseId: `${agentId}-${from}`, output: "output", ...ending }),
];

const inPhase = (phase) => ({ workflow: { id: "w1", name: "audit", phase } });

/** At 60 s: planner runs, with a failed digger below it; writer is done; a workflow is in its second phase. */
export const TEAM = [
  say(0, "Ship the release", { role: "user" }),
  use(1, undefined, 1000),
  start(2, "planner"),
  use(3, "planner", 2000),
  start(4, "digger", { parentId: "planner" }),
  use(5, "digger", 500),
  ...call(5, 7, "digger", "Grep", { input: "needle in the haystack", status: "error", output: "no such folder" }),
  end(8, "digger", { status: "failed", error: "The disk is full" }),
  start(10, "writer"),
  ...call(11, 12, "writer", "Read"),
  ...call(13, 14, "writer", "Read"),
  ...call(15, 19, "writer", "Edit"),
  end(20, "writer", { result: "The notes are written" }),
  event(20, "agent.validated", { agentId: "writer", passed: true }),
  start(22, "scanner", inPhase("Scan")),
  end(28, "scanner", { result: { issues: 2 } }),
  start(30, "checker", inPhase("Verify")),
  openCall(40, "planner", "Bash", "npm test"),
];

export const TEAM_ROWS = [
  "Ship the release",
  "planner",
  "digger",
  "writer",
  "audit",
  "Scan",
  "scanner",
  "Verify",
  "checker",
];

/** Many finished agents, each with one call. */
export const crowd = (count) =>
  Array.from({ length: count }, (_, index) => {
    const [seconds, id] = [index / 100, `agent ${index}`];
    return [start(seconds, id), ...call(seconds + 1, seconds + 2, id, "Read"), end(seconds + 3, id)];
  }).flat();

const WORDS = "Lorem ipsum dolor sit amet, consectetur adipiscing elit. ";

/** A main agent's long and uneven talk: messages of one line to forty, and a subagent now and then. */
export const ramble = (count, from = 0) =>
  Array.from({ length: count }, (_, offset) => {
    const index = from + offset;
    const seconds = index / 100;
    const text = `Line ${index}. ${index % 7 === 0 ? `${WORDS.repeat(index % 5)}\n\n`.repeat(index % 20) : ""}`;
    const helper =
      index % 45 === 44 ? [start(seconds + 0.002, `helper ${index}`), end(seconds + 0.004, `helper ${index}`)] : [];
    return [say(seconds, text.trim(), { role: index % 30 === 0 ? "user" : "assistant" }), ...helper];
  }).flat();

/** Calls to tools named by their numbers, ten a second. */
export const calls = (from, to, agentId) =>
  Array.from({ length: to - from }, (_, offset) => {
    const index = from + offset;
    return call(index / 10, index / 10 + 0.05, agentId, `Tool${index}`, { output: `Output of ${index}` });
  }).flat();
