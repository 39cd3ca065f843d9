// Why an agent or a workflow has its status, in plain words.
import type { Agent, Dispatch, Reason } from "../../model/rows.js";
import { formatDuration, formatPlural } from "../../text/figures.js";

function silence({ status, lastEventAt }: Agent, now: () => number): string {
  const heard = lastEventAt === null ? "for a long time" : `for ${formatDuration(now() - lastEventAt)}`;
  return status === "stalled"
    ? `Nothing has been heard from it ${heard}, and it has no tool call open. It may still come back.`
    : `It never reported an end, and nothing has been heard from it ${heard}.`;
}

const REASONS: Record<Reason, string | ((agent: Agent, now: () => number) => string)> = {
  working: "It was active recently and has not reported an end.",
  "tool-running": ({ currentTool }) => `Its call to ${currentTool ?? "a tool"} has not returned yet.`,
  "child-working": "An agent that it started is still at work.",
  "host-said": "The application that runs it says so.",
  // Most sources do not record an approval, so a call that was allowed and still runs looks the same.
  "permission-requested": ({ attention, currentTool }) =>
    `It asked for permission to use ${attention?.tool ?? currentTool ?? "a tool"}. No record shows an answer yet.`,
  "question-asked": "It asked a question. No record shows an answer yet.",
  "plan-proposed": "It proposed a plan for approval. No record shows an answer yet.",
  yielded: "It paused itself until other work reports back.",
  silent: silence,
  "turn-ended": "It finished its turn and is waiting for the next prompt.",
  "final-message": "It gave its final answer.",
  "last-message": "Its last message reads as an answer, though no record confirms the end.",
  "end-reported": "Its runtime reported how it ended.",
  "parent-told": "Its parent was told how it ended.",
  "marked-finished": "Its runtime marked it as finished, without saying how it went.",
  error: "It ended with an error.",
  rejected: "It finished, but its result was rejected.",
  interrupted: "It was stopped by its parent or by the user before it finished.",
  "timed-out": "It ran out of time and was stopped.",
  "limit-reached": "It used up the turns or the budget that it was given.",
  "parent-ended": "Its parent's turn ended, and no result from it ever arrived.",
  "workflow-ended": "Its workflow ended, and no result from it ever arrived.",
  "session-ended": ({ kind }) =>
    kind === "main" ? "Its session was closed." : "Its session was closed before it reported an end.",
  loading: "Its history is still being read, and no end has turned up so far.",
  "no-evidence": "Its records hold neither an end nor a time, so there is no telling.",
};

export function explainAgent(agent: Agent, now: () => number): string {
  const reason = REASONS[agent.reason] ?? `The evidence is "${agent.reason}".`;
  const sentences = [typeof reason === "string" ? reason : reason(agent, now)];
  if (agent.attempts > 1) sentences.push(`This is attempt ${agent.attempts}.`);
  if (agent.runs > 1)
    sentences.push(`It was continued ${agent.runs === 2 ? "once" : `${agent.runs - 1} times`} after finishing.`);
  if (agent.linkInferred) sentences.push("Which agent started it is a guess.");
  return sentences.join(" ");
}

export function explainWorkflow({ status, memberCount, membersDone, membersFailed }: Dispatch): string {
  const sentences = [
    `${membersDone} of ${formatPlural(memberCount, "member")} ${membersDone === 1 ? "has" : "have"} finished.`,
  ];
  if (membersFailed > 0) sentences.push(`${membersFailed} failed, which does not by itself fail the workflow.`);
  if (status === "running" && membersDone === memberCount) sentences.push("Another phase may still start.");
  if (status === "abandoned") sentences.push("It never reported an end, and nothing in it is still at work.");
  return sentences.join(" ");
}
