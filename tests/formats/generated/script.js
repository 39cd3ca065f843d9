// Makes up a swarm from a seed: a list of steps in time order, and the truth that any stretch of them amounts to.
import { randomSource } from "../../support/random.js";

/**
 * A step is `{at, kind, agent, ...}`. Its kind is `start`, `reply`, `result`, `end`, `workflow-end` or `exit`.
 * `features` names what the format can tell beyond plain foreground children. With `successes`, no agent fails.
 */
export function makeScript(seed, features, mayBeKilled = true) {
  const { below, chance } = randomSource(seed);
  const can = (feature, percent) => features.includes(feature) && chance(percent);
  const gap = () => 20 + below(chance(20) ? 8000 : 400);
  const steps = [];
  const add = (at, kind, agent, fields) => steps.push({ at, kind, agent, ...fields });
  let serial = 0;
  const next = (prefix) => `${prefix}${++serial}`;
  const newCall = (kind, fields) => ({ id: next("call_"), kind, ...fields });

  function newAgent(parent, fields) {
    const id = next("a");
    return { id, parent, depth: parent.depth + 1, name: `job_${id}`, task: `Do "${id}" für mich 🌱`, ...fields };
  }

  function reply(at, agent, calls, text) {
    const usage = { input: 1 + below(900), output: 2 + below(900), cacheRead: below(9000), cacheWrite: below(900) };
    add(at, "reply", agent, { id: next("msg_"), calls, text, usage });
  }

  /** One run of an agent, up to its ending. Returns its time. */
  function work(agent, at, call) {
    add(at, "start", agent, { call, continues: call?.kind === "send" });
    for (let count = below(4) + (agent.parent ? 0 : 2); count > 0; count--) at = act(agent, at + gap());
    return at + gap();
  }

  function run(
    agent,
    at,
    call,
    status = agent.parent && chance(20) && !features.includes("successes") ? "failed" : "completed",
  ) {
    at = work(agent, at, call);
    const text = `${status === "failed" ? "Error" : "Answer"} ${next("no. ")}`;
    if (status === "completed") reply(at, agent, [], text);
    add(at, "end", agent, { status, text, call });
    return { at, status, text };
  }

  function act(agent, at) {
    if (agent.depth >= (features.includes("nesting") ? 3 : 1) || chance(agent.parent ? 70 : 25))
      return tools(agent, at);
    if (!agent.parent && can("workflows", 25)) return workflow(agent, at);
    if (can("stops", 15)) return stop(agent, at);
    if (can("continuations", 15)) return continuation(agent, at);
    return spawn(agent, at);
  }

  function tools(agent, at) {
    const calls = Array.from({ length: 1 + below(2) }, () => newCall("tool"));
    reply(at, agent, calls, chance(30) ? next("Remark ") : undefined);
    for (const call of calls) add((at += gap()), "result", agent, { call, status: chance(25) ? "error" : "ok" });
    return at;
  }

  function spawnCall(agent, background) {
    const call = newCall("spawn", { child: newAgent(agent, { background }) });
    call.child.call = call;
    return call;
  }

  function spawn(agent, at) {
    const calls = Array.from({ length: 1 + below(3) }, () => spawnCall(agent, can("background", 40)));
    reply(at, agent, calls);
    const returns = calls.map((call, index) => {
      const ending = run(call.child, at + 5 + index, call);
      const returned = call.child.background ? at + 10 + index : ending.at + 5;
      add(returned, "result", agent, { call, status: "ok", ending: call.child.background ? undefined : ending });
      return returned;
    });
    return Math.max(...returns);
  }

  /** Makes a call that returns at once. */
  function ask(agent, at, call) {
    reply(at, agent, [call]);
    add(at + 10, "result", agent, { call, status: "ok" });
    return call;
  }

  function stop(agent, at) {
    const [call, stuck] = [ask(agent, at, spawnCall(agent, true)), newCall("tool")];
    const { child } = call;
    at = work(child, at + 5, call);
    reply(at, child, [stuck]);
    const by = ask(agent, (at += gap()), newCall("stop", { child }));
    add(at + 5, "result", child, { call: stuck, status: "interrupted" });
    add(at + 5, "end", child, { status: "stopped", call, by });
    return at + 10;
  }

  function continuation(agent, at) {
    const call = ask(agent, at, spawnCall(agent, true));
    at = run(call.child, at + 5, call, "completed").at + gap();
    run(call.child, at + 5, ask(agent, at, newCall("send", { child: call.child })));
    return at + 10;
  }

  function workflow(agent, at) {
    const flow = { id: next("wf_"), task: next("w"), name: next("Flow ") };
    const call = ask(agent, at, newCall("workflow", { flow }));
    let phaseAt = at + 20;
    for (const phase of ["Survey", "Mend"].slice(below(2))) {
      const members = Array.from({ length: 1 + below(3) }, () => newAgent(agent, { flow, phase, background: true }));
      phaseAt = Math.max(...members.map((member, index) => run(member, phaseAt + index).at)) + 20;
    }
    add(phaseAt, "workflow-end", agent, { flow, call });
    return at + 10;
  }

  const main = { id: `session-${seed}`, depth: 0, task: "Tend the garden." };
  run(main, 0);
  steps.sort((a, b) => a.at - b.at);
  add(steps.at(-1).at + 50, "exit", main);
  // A kill leaves no trace: the records just stop.
  const killedAt = mayBeKilled && chance(30) ? steps[below(steps.length)].at : Infinity;
  return steps.filter(({ at }) => at <= killedAt);
}

/** The state of each agent after these steps. */
export function truthOf(steps) {
  const states = new Map();
  for (const step of steps) {
    const { agent, at } = step;
    if (!states.has(agent)) states.set(agent, { agent, startedAt: at, runs: 0, toolCount: 0, tokens: null });
    const state = states.get(agent);
    if (step.kind === "start") {
      Object.assign(state, { status: "running", runs: state.runs + 1, text: undefined, endedAt: undefined });
    } else if (step.kind === "end") {
      Object.assign(state, { status: step.status, text: step.text, endedAt: at });
    } else if (step.kind === "reply") {
      state.toolCount += step.calls.length;
      const sums = Object.entries(step.usage).map(([key, count]) => [key, count + (state.tokens?.[key] ?? 0)]);
      state.tokens = { ...Object.fromEntries(sums), exact: true };
    }
  }
  return [...states.values()];
}

/**
 * The script as a format shows it that knows a foreground subagent only by the call that started it: it ends when that
 * returns, and starts when it is made or, with `isLate`, just before its end.
 */
export function byCallsAlone(steps, isLate = false) {
  return steps.flatMap((step) => {
    const { at, kind, agent, call, ending } = step;
    if (agent.parent) return [];
    const start = (spawn) => ({ at, kind: "start", agent: spawn.child, call: spawn });
    if (kind === "reply" && !isLate) return [step, ...step.calls.filter(({ child }) => child).map(start)];
    return ending
      ? [...(isLate ? [start(call)] : []), { ...ending, at, kind: "end", agent: call.child, call }, step]
      : [step];
  });
}
