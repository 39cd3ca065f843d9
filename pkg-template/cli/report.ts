// `swarmlens report`: the agent tree of each session, and gates for CI.
import type { Session, Snapshot } from "../model/rows.js";
import { inertJson } from "../text/inert.js";
import { READING_FLAGS, noSessionIn, nowOf, readPaths } from "./read-paths.js";
import { findingsAsData, findingsOf } from "./report-findings.js";
import { gatesOf } from "./report-gates.js";
import { renderReport } from "./report-text.js";
import { say } from "./say.js";
import { parseBound, parseTime } from "./times.js";
import { UsageError, parseFlags } from "./usage.js";

const FLAGS = {
  ...READING_FLAGS,
  json: { type: "boolean" },
  at: { type: "string" },
  session: { type: "string" },
  timing: { type: "boolean" },
  since: { type: "string" },
  "fail-on": { type: "string", multiple: true },
  "max-cost": { type: "string" },
} as const;

const GATE_FAILED = 3;

function narrowed(snapshot: Snapshot, keeps: (session: Session) => boolean): Snapshot {
  const sessions = snapshot.sessions.filter(keeps);
  const ids = new Set(sessions.map(({ id }) => id));
  const isKept = ({ sessionId }: { sessionId: string }): boolean => ids.has(sessionId);
  return {
    ...snapshot,
    sessions,
    agents: snapshot.agents.filter(isKept),
    dispatches: snapshot.dispatches.filter(isKept),
  };
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, FLAGS);
  if (values.at !== undefined && values.now !== undefined)
    throw new UsageError("--at judges the run at its own time, so it cannot go with --now.");
  const at = values.at === undefined ? undefined : parseTime("--at", values.at);
  const since = values.since === undefined ? -Infinity : parseBound("--since", values.since, at ?? nowOf(values));
  const failuresOf = gatesOf(values["fail-on"], values["max-cost"]);

  const { swarm, exitCode } = await readPaths(positionals, values);
  const { sessions, diagnostics } = swarm.getSnapshot();
  const { session: only } = values;
  if (only !== undefined && !sessions.some(({ id }) => id === only)) throw noSessionIn(only);
  const model = at === undefined ? swarm : swarm.at(at);
  const whole = { ...model.getSnapshot(), diagnostics };
  const snapshot = narrowed(whole, ({ id, lastEventAt }) => (only ?? id) === id && (lastEventAt ?? since) >= since);
  if (at !== undefined && whole.sessions.length === 0) say(`No record is dated ${values.at} or earlier.`);
  else if (values.since !== undefined && snapshot.sessions.length === 0) say("No session was active in this range.");
  const withTiming = values.timing ?? only !== undefined;
  const findings = withTiming &&
    values.json && { findings: snapshot.sessions.map((each) => findingsAsData(model, each)) };
  const text = values.json
    ? inertJson({ ...snapshot, ...findings })
    : renderReport(snapshot, (session) => findingsOf(model, session, withTiming));
  process.stdout.write(`${text}\n`);

  const failures = failuresOf(snapshot);
  for (const failure of failures) say(failure);
  return failures.length > 0 ? GATE_FAILED : exitCode;
}
