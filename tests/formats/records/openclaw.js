// OpenClaw's agent events. Times are milliseconds after `T0`.
import { T0 } from "../../support/model.js";

export const frame = (payload, event = "agent", seq = 1) => ({ type: "event", event, seq, payload });

/** Makes the events of one run, numbered in the order in which they are made. */
export function run(runId, fields) {
  let seq = 0;
  const event = (at, stream, data) => ({ runId, seq: ++seq, stream, ts: T0 + at, ...fields, data });
  return {
    event,
    start: (at) => event(at, "lifecycle", { phase: "start", startedAt: T0 + at }),
    end: (at, data) => event(at, "lifecycle", { phase: "end", endedAt: T0 + at, ...data }),
    text: (at, text, data) => event(at, "assistant", { text, ...data }),
    call: (at, toolCallId, name, args) => event(at, "tool", { phase: "start", toolCallId, name, args }),
    result: (at, toolCallId, name, result, isError = false) =>
      event(at, "tool", { phase: "result", toolCallId, name, result, isError }),
  };
}

export const accepted = (childSessionKey, runId) => ({ details: { status: "accepted", childSessionKey, runId } });
