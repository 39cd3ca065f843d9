// What a host sees when the wasm traps, or its memory cannot grow.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { SwarmError, createSwarm, init, validateResult } from "swarmlens";
import { HOUR, T0, drained, jsonl } from "../support/model.js";
import { begin } from "./records.js";

const CRASH = { name: "SwarmError", code: "crashed", message: /panic number 7, on purpose/ };

/** A model with one agent. After `panicIn(name)`, that function of its wasm panics. */
async function openDoomed(t, options) {
  await init();
  const logged = t.mock.method(console, "error", () => {}).mock;
  const { Instance } = WebAssembly;
  let exports;
  const made = t.mock.method(WebAssembly, "Instance", function (...args) {
    exports = { ...new Instance(...args).exports };
    return { exports };
  });
  const errors = [];
  const swarm = await createSwarm({ now: () => T0, onError: (error) => errors.push(error), ...options });
  made.mock.restore();
  t.after(swarm.dispose);
  swarm.ingest(begin("a"));
  await drained();
  return { swarm, errors, logged, panicIn: (name) => (exports[`core_${name}`] = () => exports.panic_on_purpose(7)) };
}

test("a panic is a named error with its message, for the caller, onError and the console", async (t) => {
  const { swarm, errors, logged, panicIn } = await openDoomed(t);
  panicIn("ingest");
  assert.throws(() => swarm.ingest(begin("b")), CRASH);
  assert.throws(() => swarm.history("a"), CRASH);
  await drained();
  assert.deepEqual([errors.length, errors[0] instanceof SwarmError, errors[0].code], [1, true, "crashed"]);
  assert.match(logged.calls[0].arguments[0], /panicked at [^]*on purpose[^]*Stack:/);
});

test("after a crash the last snapshot stays, and subscribers learn that it is not live", async (t) => {
  const { swarm, panicIn } = await openDoomed(t);
  const before = swarm.getSnapshot();
  const seen = [];
  swarm.subscribe(() => seen.push(swarm.getSnapshot()));
  panicIn("rename");
  assert.throws(() => swarm.rename("a", "New"), CRASH);
  await drained();
  swarm.dispose();
  assert.deepEqual(seen, [swarm.getSnapshot()]);
  assert.equal(seen[0].agents, before.agents);
  assert.deepEqual(
    seen[0].diagnostics.map(({ code, severity }) => [code, severity]),
    [["crashed", "error"]],
  );
});

test("a crash fails the connections and rejects the loads", async (t) => {
  const { swarm, panicIn } = await openDoomed(t);
  let send;
  let unsubscribed = 0;
  const busy = swarm.connect((listener) => ((send = listener), () => unsubscribed++));
  const quiet = swarm.connect(() => () => unsubscribed++);
  const loading = swarm.load(new ReadableStream());
  await drained();
  panicIn("ingest");
  send(begin("b"));
  await Promise.all([busy.done, quiet.done, assert.rejects(loading, CRASH)]);
  assert.deepEqual([busy.state, quiet.state, unsubscribed], ["failed", "failed", 2]);
});

for (const name of ["take_outbox", "take_patch"]) {
  test(`a crash in ${name}, which has no caller, goes to onError and is not thrown`, async (t) => {
    const { swarm, errors, panicIn } = await openDoomed(t);
    swarm.subscribe(() => {});
    swarm.ingest(jsonl([begin("b")]), { source: "history", live: false });
    panicIn(name);
    await drained();
    assert.deepEqual([errors.map(({ code }) => code), swarm.getSnapshot().agents.length], [["crashed"], 2]);
  });
}

test("a crash on the model's own timer goes to onError", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { errors, panicIn } = await openDoomed(t);
  panicIn("advance");
  t.mock.timers.tick(HOUR);
  assert.deepEqual([errors.length, errors[0].code], [1, "crashed"]);
});

test("a crash harms no other model, no new one and no helper", async (t) => {
  const older = await createSwarm();
  const { swarm, panicIn } = await openDoomed(t);
  panicIn("ingest");
  assert.throws(() => swarm.ingest(begin("b")), CRASH);
  for (const other of [older, await createSwarm()]) {
    other.ingest(begin("c"));
    assert.equal(other.agent("c").status, "running");
    other.dispose();
  }
  assert.deepEqual(validateResult({ success: true }, { requiredPhases: [] }), { ok: true });
});

test("hundreds of models can be open at once", async () => {
  const swarms = await Promise.all(Array.from({ length: 300 }, () => createSwarm()));
  swarms.forEach((swarm, index) => swarm.ingest(begin(`a${index}`)));
  assert.ok(swarms.every((swarm, index) => swarm.getSnapshot().agents.length === 2 && swarm.agent(`a${index}`)));
  for (const swarm of swarms) swarm.dispose();
});

/** Runs a function in a process whose wasm memories end at 32 MiB, and gives what it returns. */
function onSmallDevice(run) {
  const source = `import { createSwarm } from "swarmlens"; console.log(JSON.stringify(await (${run})()));`;
  const args = ["--wasm-max-mem-pages=512", "--input-type=module", "--eval", source];
  return JSON.parse(execFileSync(process.execPath, args, { cwd: import.meta.dirname, encoding: "utf8" }));
}

test("memory that cannot grow is the memory limit, and pruning makes room again", () => {
  const outcome = onSmallDevice(async () => {
    const swarm = await createSwarm();
    let [sessions, code] = [0];
    const start = () => ({ hook_event_name: "SubagentStart", session_id: `s${sessions++}`, agent_id: "a" });
    try {
      for (;;) swarm.ingest(Array.from({ length: 100 }, start), { owner: "pane" });
    } catch (error) {
      code = error.code;
    }
    const full = swarm.getSnapshot();
    swarm.prune("pane");
    swarm.ingest(start());
    const lost = sessions - 1 - full.sessions.length;
    return { code, lost, problem: full.diagnostics[0].code, afterwards: swarm.getSnapshot().sessions.length };
  });
  assert.deepEqual(outcome, { code: "memory-limit", lost: 100, problem: "memory-limit", afterwards: 1 });
});

test("an allocation that fails is the memory limit too, and a new model works", () => {
  const outcome = onSmallDevice(async () => {
    const codes = [];
    const start = { hook_event_name: "SubagentStart", session_id: "s", agent_id: "a" };
    const [swarm, other] = [await createSwarm({ onError: ({ code }) => codes.push(code) }), await createSwarm()];
    swarm.ingest(start);
    swarm.getSnapshot();
    try {
      swarm.rename("a", "x".repeat(40e6));
    } catch ({ code }) {
      codes.push(code);
    }
    other.ingest(start);
    return { codes, agents: [swarm, other].map((each) => each.getSnapshot().agents.length) };
  });
  assert.deepEqual(outcome, { codes: ["memory-limit", "memory-limit"], agents: [2, 2] });
});
