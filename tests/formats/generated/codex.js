// Writes a script as Codex would: as a recent client with multi-agent v2 and forks, or as an old one with v1.
import * as codex from "../records/codex.js";

export const pathOf = (agent) => (agent.parent ? `${pathOf(agent.parent)}/${agent.name}` : "/root");

/** Each thread's id is minted when it starts. */
export function threadIds(steps) {
  const starts = steps.filter(({ kind, continues }) => kind === "start" && !continues);
  const ids = new Map(starts.map(({ agent, at }, index) => [agent, codex.uuid(at, index)]));
  return (agent) => ids.get(agent);
}

export function writeCodex(steps, isRecent) {
  const idOf = threadIds(steps);
  const [files, totals, unread] = [new Map(), new Map(), new Map()];
  const written = [];

  function put(at, agent, ...records) {
    if (!files.has(agent)) files.set(agent, []);
    for (const bare of records) {
      const record = isRecent ? { ...bare, ordinal: files.get(agent).length } : bare;
      files.get(agent).push(record);
      written.push({ source: `rollout-${idOf(agent)}.jsonl`, at, record });
    }
  }

  const tellParent = (at, agent, kind, callId) =>
    put(at, agent.parent, codex.activity(at, kind, callId, idOf(agent), pathOf(agent)));

  /** Every other child is a fork, which begins with its parent's file under new times. */
  function open(at, agent, call) {
    const { parent, depth } = agent;
    const restamp = ({ type, payload }) => codex.line(at, type, payload);
    const copy = files.size % 2 === 0 ? files.get(parent).map(restamp) : [];
    const fork = copy.length > 0 && { forked_from_id: idOf(parent) };
    const ordinal = fork && { subagent_history_start_ordinal: copy.length + 1 };
    const recent = isRecent && { session_id: idOf(steps[0].agent), path: pathOf(agent), ...ordinal };
    put(at, agent, codex.childMeta(at, idOf(agent), { parent: idOf(parent), depth, ...fork, ...recent }), ...copy);
    if (fork && !isRecent) totals.set(agent, totals.get(parent));
    if (isRecent) tellParent(at, agent, "started", call.id);
    else put(at, parent, codex.event(at, "collab_agent_spawn_end", { call_id: call.id, new_thread_id: idOf(agent) }));
  }

  function start({ at, agent, call, continues }) {
    const { parent } = agent;
    if (!parent) put(at, agent, codex.meta(at, idOf(agent)));
    else if (!continues) open(at, agent, call);
    else if (isRecent) tellParent(at, agent, "interacted", call.id);
    else put(at, parent, codex.event(at, "collab_agent_interaction_end", { receiver_thread_id: idOf(agent) }));
    const task = continues ? "Go on." : agent.task;
    const asked =
      parent && isRecent ? [codex.mail(at, "NEW_TASK", pathOf(parent), pathOf(agent), task)] : codex.prompt(at, task);
    put(at, agent, ...codex.turn(at), ...asked);
  }

  function reply({ at, agent, id, calls, text, usage }) {
    const names = isRecent
      ? { tool: "exec_command", spawn: "spawn_agent", send: "followup_task", stop: "interrupt_agent" }
      : { tool: "exec_command", spawn: "spawn_agent", send: "send_input", stop: "close_agent" };
    if (text) put(at, agent, ...codex.say(at, text));
    for (const { id: callId, kind, child } of calls) {
      const args = { task_name: isRecent ? child?.name : undefined, message: child?.task };
      put(at, agent, codex.call(at, callId, names[kind], args));
    }
    const last = codex.counts(
      usage.input + usage.cacheRead + usage.cacheWrite,
      usage.output,
      usage.cacheRead,
      usage.cacheWrite,
    );
    const sums = Object.entries(last).map(([key, count]) => [key, count + (totals.get(agent)?.[key] ?? 0)]);
    totals.set(agent, Object.fromEntries(sums));
    if (isRecent) put(at, agent, codex.usageRecord(at, id, last));
    put(at, agent, codex.tokenCount(at, last, totals.get(agent)));
  }

  /** Children's reports wait until their parent's next call returns. */
  function result({ at, agent, call, status }) {
    const receipt = isRecent ? { task_name: call.child?.name } : { agent_id: idOf(call.child) };
    const outputs = { ok: codex.commandOutput(0), error: codex.commandOutput(1), interrupted: "aborted by user" };
    put(at, agent, codex.output(at, call.id, call.kind === "spawn" ? receipt : outputs[status]));
    for (const { agent: child, status: outcome, text } of unread.get(agent)?.splice(0) ?? []) {
      const failed = outcome === "failed";
      const mail = codex.mail(
        at,
        "FINAL_ANSWER",
        pathOf(child),
        pathOf(agent),
        failed ? `Agent errored: ${text}` : text,
      );
      put(
        at,
        agent,
        isRecent ? mail : codex.notification(at, idOf(child), { [failed ? "errored" : "completed"]: text }),
      );
    }
  }

  function end(step) {
    const { at, agent, status, text, by } = step;
    if (status === "stopped") {
      put(at, agent, codex.event(at, "turn_aborted", { reason: "interrupted" }));
      if (isRecent) return tellParent(at, agent, "interrupted", by.id);
      return put(
        at,
        agent.parent,
        codex.event(at, "collab_close_end", { receiver_thread_id: idOf(agent), status: "running" }),
      );
    }
    put(at, agent, status === "failed" ? codex.done(at, null, text) : codex.done(at, text));
    if (!agent.parent) return;
    if (isRecent && status === "completed") tellParent(at, agent, "completed", `done-${at}`);
    unread.set(agent.parent, [...(unread.get(agent.parent) ?? []), step]);
  }

  for (const step of steps) ({ start, reply, result, end })[step.kind]?.(step);
  return written;
}
