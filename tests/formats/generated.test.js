// Swarms with a known truth, written in each format, must read back as that truth however they are delivered.
// SWARMS=500 tries more of them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { writeAgUi } from "./generated/ag-ui.js";
import { writeClaude } from "./generated/claude.js";
import { threadIds, writeCodex } from "./generated/codex.js";
import { writeCopilot } from "./generated/copilot.js";
import * as gemini from "./generated/gemini.js";
import * as opencode from "./generated/opencode.js";
import { writeAppServer, writeCodexHooks, writeExec } from "./generated/codex-live.js";
import * as otlp from "./generated/otlp.js";
import * as runtimes from "./generated/runtimes.js";
import { byCallsAlone, makeScript, truthOf } from "./generated/script.js";
import { HOUR, T0, jsonl, openModel } from "../support/model.js";
import { randomSource } from "../support/random.js";

const SEEDS = Array.from({ length: Number(process.env.SWARMS ?? 30) }, (_, index) => index + 1);

const ASYNC = ["nesting", "background", "stops", "continuations"];
const ALL = [...ASYNC, "workflows"];
const LIFE = ["status", "runs", "startedAt", "endedAt", "parent", "task", "error"];
const WORK = [...LIFE, "name", "call", "result", "toolCount", "failedToolCount"];
const EVERYTHING = [...WORK, "tokens", "workflow"];
const without = (fields, ...left) => fields.filter((field) => !left.includes(field));

/** Some clients report a foreground child's failure as an error of the call that started it. */
const isErrorOrFailure = (step) => step.status === "error" || step.ending?.status === "failed";

const claude = (...channels) => ({
  write: (steps) => writeClaude(steps).filter(({ channel }) => channels.includes(channel)),
  isError: isErrorOrFailure,
});

/** For formats that give a subagent no id. */
const BY_TASK = {
  ids: () => (agent) => (agent.parent ? agent.task : agent.id),
  idOfRow: (row) => (row.kind === "main" ? row.agentId : row.taskPreview),
};

/**
 * What each format can be told, and which fields of the truth it must give back. `adapt` makes a script into what the
 * producer would do or show, and a format that `isWhole` is never followed live. One that `looksBack` tells of work
 * only once it is over, so its scripts run to their end and are judged there.
 */
const FORMATS = {
  "Claude Code's transcripts": { ...claude("files"), features: ALL, fields: EVERYTHING },
  "Claude Code's three formats": { ...claude("files", "hooks", "stream"), features: ALL, fields: EVERYTHING },
  "Claude Code's stream and hooks": { ...claude("hooks", "stream"), features: ASYNC, fields: WORK },
  "Claude Code's stream": { ...claude("stream"), features: ASYNC, fields: WORK },
  "Claude Code's hooks": {
    ...claude("hooks"),
    features: without(ASYNC, "stops"),
    fields: ["status", "runs", "startedAt", "endedAt", "result", "error", "toolCount", "failedToolCount"],
  },
  "a recent Codex": {
    write: (steps) => writeCodex(steps, true),
    ids: threadIds,
    features: ASYNC,
    fields: [...WORK, "tokens"],
  },
  "an old Codex": {
    write: (steps) => writeCodex(steps, false),
    ids: threadIds,
    features: ASYNC,
    fields: [...without(WORK, "name"), "tokens"],
  },
  "Codex's app server": {
    write: writeAppServer,
    ids: threadIds,
    features: ASYNC,
    fields: [...without(WORK, "task"), "tokens"],
  },
  "Codex's hooks": {
    write: writeCodexHooks,
    ids: threadIds,
    features: ["nesting", "background", "successes"],
    fields: without(WORK, "failedToolCount", "name"),
    linksLate: true,
  },
  "codex exec's output": {
    write: writeExec,
    adapt: byCallsAlone,
    ids: threadIds,
    features: [],
    fields: [...LIFE, "result"],
  },
  "Codex's three live formats": {
    write: (steps) => [
      ...writeCodexHooks(steps, "collaboration"),
      ...writeAppServer(steps),
      ...writeCodex(steps, true),
    ],
    ids: threadIds,
    features: ASYNC,
    fields: [...WORK, "tokens"],
  },
  "OpenClaw's frames for a subscriber": {
    write: (steps) => runtimes.writeOpenClaw(steps, true),
    ids: () => runtimes.sessionKey,
    features: ASYNC,
    fields: [...WORK, "tokens"],
    linksLate: true,
  },
  "OpenClaw's frames for a passive client": {
    write: (steps) => runtimes.writeOpenClaw(steps, false),
    ids: () => runtimes.sessionKey,
    features: ASYNC,
    fields: without(WORK, "task", "call"),
  },
  "AG-UI": { write: writeAgUi, features: ["nesting"], fields: [...without(WORK, "name"), "tokens"] },
  "AG-UI's chunks": { write: (steps) => writeAgUi(steps, true), features: ["nesting"], fields: without(WORK, "name") },
  "opencode's events": {
    write: opencode.writeEvents,
    adapt: opencode.withRandomIds,
    isError: isErrorOrFailure,
    features: ASYNC,
    fields: [...WORK, "tokens"],
  },
  "opencode's exports": {
    write: opencode.writeExports,
    adapt: opencode.withRandomIds,
    isError: isErrorOrFailure,
    isWhole: true,
    features: ASYNC,
    fields: [...without(WORK, "startedAt"), "tokens"],
  },
  "opencode's run": {
    write: opencode.writeRun,
    adapt: (steps) => byCallsAlone(opencode.withRandomIds(steps), true),
    features: [],
    fields: without(WORK, "startedAt"),
  },
  "Gemini CLI's chats": {
    write: gemini.writeChats,
    adapt: gemini.asGeminiWorks,
    features: [],
    fields: [...without(WORK, "name"), "tokens"],
  },
  "Gemini CLI's stream": {
    write: gemini.writeStream,
    adapt: byCallsAlone,
    ...BY_TASK,
    features: [],
    fields: ["hasEnded", "startedAt", "endedAt", "parent", "call"],
  },
  "Gemini CLI's hooks": {
    write: gemini.writeHooks,
    adapt: byCallsAlone,
    ...BY_TASK,
    features: [],
    fields: [...LIFE, "result"],
  },
  "Gemini CLI's three formats": {
    write: (steps) => [gemini.writeChats, gemini.writeStream, gemini.writeHooks].flatMap((write) => write(steps)),
    adapt: gemini.asGeminiWorks,
    isWhole: true,
    features: [],
    fields: ["status", "runs", "parent", "task", "call", "result", "error", "toolCount", "tokens"],
  },
  "Copilot CLI's file": {
    write: (steps) => writeCopilot(steps, true),
    isError: isErrorOrFailure,
    features: ASYNC,
    fields: [...WORK, "tokens"],
  },
  "Copilot CLI's stream": {
    write: (steps) => writeCopilot(steps, false),
    ids: () => (agent) => (agent.parent ? agent.id : "main"),
    idOfRow: (row) => (row.kind === "main" ? "main" : row.agentId),
    isError: isErrorOrFailure,
    features: ASYNC,
    fields: WORK,
  },
  "spans of the GenAI conventions": {
    write: otlp.writeGenAi,
    looksBack: true,
    features: ["nesting", "background"],
    fields: [...without(WORK, "name"), "tokens"],
  },
  "OpenInference's spans": {
    write: otlp.writeOpenInference,
    ids: otlp.spanIds,
    looksBack: true,
    features: ["nesting", "background"],
    fields: [...without(WORK, "name", "call"), "tokens"],
  },
  "Claude Code's spans": {
    write: otlp.writeClaudeSpans,
    isError: isErrorOrFailure,
    looksBack: true,
    features: ["nesting", "background"],
    fields: [...without(WORK, "name", "task", "result", "startedAt"), "tokens"],
  },
  SwarmEvents: { write: runtimes.writeSwarmEvents, features: ALL, fields: EVERYTHING },
  Ouroboros: { write: runtimes.writeOuroboros, ids: () => runtimes.executionId, features: ["nesting"], fields: LIFE },
  Arawn: {
    write: runtimes.writeArawn,
    ...BY_TASK,
    features: ["background"],
    fields: [...LIFE, "result"],
  },
  AgentMux: {
    write: runtimes.writeAgentMux,
    features: ["background", "workflows"],
    fields: ["hasEnded", "parent", "name", "toolCount", "failedToolCount"],
  },
};

/** `unfinished` is the status of an agent whose ending has not come. */
function expectedRow(state, steps, { idOf, isError, linksLate }, unfinished) {
  const { agent, status, text } = state;
  const results = steps.filter(({ kind }) => kind === "result");
  const row = {
    status: status === "running" ? unfinished : status,
    hasEnded: status !== "running",
    runs: state.runs,
    startedAt: T0 + state.startedAt,
    endedAt: T0 + state.endedAt,
    parent: agent.parent && idOf(agent.parent),
    task: agent.task,
    name: agent.name,
    call: agent.call?.id ?? null,
    result: status === "completed" ? text : null,
    error: status === "failed" ? text : null,
    toolCount: state.toolCount,
    failedToolCount: results.filter((step) => step.agent === agent && isError(step)).length,
    tokens: state.tokens,
    workflow: agent.flow ? `${agent.flow.name}/${agent.phase}` : null,
  };
  if (!agent.parent) return { toolCount: row.toolCount, failedToolCount: row.failedToolCount, tokens: row.tokens };
  if (status === "running") delete row.endedAt;
  // Some formats tell which call started a child only when the call returns.
  const hasReturned = (call) => results.some((result) => result.call === call);
  if (linksLate && !hasReturned(agent.call)) for (const key of ["call", "name", "task"]) delete row[key];
  return row;
}

function actualRow(row, swarm, idOfRow) {
  const dispatch = swarm.getSnapshot().dispatches.find(({ id }) => id === row.dispatchId);
  return {
    ...row,
    hasEnded: row.status === "completed",
    parent: row.parentId && idOfRow(swarm.agent(row.parentId)),
    task: row.taskPreview,
    call: dispatch?.kind === "workflow" ? null : row.spawnToolUseId,
    result: row.resultPreview,
    workflow: dispatch?.kind === "workflow" ? `${dispatch.name}/${row.phase}` : null,
  };
}

function assertTruth({ swarm }, steps, format, unfinished, context) {
  const { fields, idOfRow = (row) => row.agentId, isError = ({ status }) => status === "error" } = format;
  const idOf = format.ids?.(steps) ?? ((agent) => agent.id);
  const { agents, diagnostics, dispatches } = swarm.getSnapshot();
  const truth = truthOf(steps).filter(({ agent }) => agent.parent || fields.includes("tokens"));
  const subagents = truth.filter(({ agent }) => agent.parent).map(({ agent }) => idOf(agent));
  assert.deepEqual(
    agents
      .filter(({ kind }) => kind !== "main")
      .map(idOfRow)
      .toSorted(),
    subagents.toSorted(),
    context,
  );
  for (const state of truth) {
    const expected = expectedRow(state, steps, { ...format, idOf, isError }, unfinished);
    const actual = actualRow(
      agents.find((row) => idOfRow(row) === idOf(state.agent)),
      swarm,
      idOfRow,
    );
    const told = (row) => Object.fromEntries(fields.filter((key) => key in expected).map((key) => [key, row[key]]));
    const [got, wanted] = [told(actual), told(expected)];
    assert.deepEqual({ context, agent: state.agent.id, ...got }, { context, agent: state.agent.id, ...wanted });
  }
  assert.deepEqual(diagnostics, [], context);
  if (!fields.includes("workflow") || unfinished === "running") return;
  for (const { flow } of steps.filter(({ kind }) => kind === "workflow-end")) {
    const members = truth.filter(({ agent }) => agent.flow === flow);
    const { status, memberCount, membersFailed } = dispatches.find(({ name }) => name === flow.name);
    const failures = members.filter((member) => member.status === "failed").length;
    assert.deepEqual([context, status, memberCount, membersFailed], [context, "completed", members.length, failures]);
  }
}

/** Interleaves the sources in chunks that are cut anywhere. Some come twice: again, or side by side with a copy. */
function ingestShuffled(swarm, records, seed) {
  const { below, chance, pick } = randomSource(seed);
  const open = [...new Set(records.map(({ source }) => source))].flatMap((source) => {
    const bytes = Buffer.from(jsonl(records.filter((it) => it.source === source).map(({ record }) => record)));
    const sources = chance(25) ? [source, `copy/${source}`] : [source];
    return sources.map((name) => ({ source: name, bytes, offset: 0, again: chance(25) }));
  });
  while (open.length > 0) {
    const next = pick(open);
    const end = next.offset + 1 + below(2000);
    swarm.ingest(next.bytes.subarray(next.offset, end), { source: next.source, live: false });
    if (chance(30)) swarm.getSnapshot();
    next.offset = end;
    if (end < next.bytes.length) continue;
    swarm.end(next.source);
    if (next.again) Object.assign(next, { offset: 0, again: false });
    else open.splice(open.indexOf(next), 1);
  }
}

for (const [name, format] of Object.entries(FORMATS)) {
  const { features, adapt = (steps) => steps } = format;
  const scriptOf = (seed) => adapt(makeScript(seed, features, !format.looksBack));
  describe(`a generated swarm, in ${name},`, () => {
    test("reads as its truth from shuffled and repeated history", async (t) => {
      for (const seed of SEEDS) {
        const [model, steps] = [await openModel(t), scriptOf(seed)];
        model.at(2 * HOUR);
        ingestShuffled(model.swarm, format.write(steps), seed);
        assertTruth(model, steps, format, "abandoned", `seed ${seed}`);
      }
    });

    if (format.isWhole) return;
    test("is true at every moment when followed live, and announces each run once", async (t) => {
      for (const seed of SEEDS) {
        const [model, steps] = [await openModel(t, { stallMs: HOUR, abandonMs: HOUR }), scriptOf(seed)];
        const records = format.write(steps);
        for (const now of new Set(steps.map(({ at }) => at))) {
          for (const { record, source } of records.filter(({ at }) => at === now)) model.feed(now, record, source);
          if (format.looksBack && now < steps.at(-1).at) continue;
          assertTruth(
            model,
            steps.filter(({ at }) => at <= now),
            format,
            "running",
            `seed ${seed} at ${now}`,
          );
        }
        model.at(steps.at(-1).at + 10_000);
        const count = (kind) =>
          steps.filter((step) => step.kind === kind && step.agent.parent && !step.continues).length;
        const announced = ["subagent:spawned", "subagent:completed"].map((type) => model.fired(type).length);
        assert.deepEqual([seed, ...announced], [seed, count("start"), count("end")]);
      }
    });
  });
}
