// Time at one size and at ten times it, along each axis. Linear growth gives 10x, and quadratic 100x.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { START, SessionFiles, hexId, uuid } from "../../tests/support/transcript.js";
import { agentFields, callHooks, hook, printTable, toolCallsIn, verdict } from "./harness.mjs";
import { elapsedMs, ingestAll } from "./race.mjs";

/** Leaves room for the larger model to fall out of the processor's caches. */
const MOST_GROWTH = 20;

/** @typedef {import("swarmlens").Swarm} Swarm */
/** @typedef {{ run: (swarm: Swarm) => unknown, count: (swarm: Swarm) => number | undefined }} Case `count` must give the size. */

/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");

/** @param {string} text */
function reading(text) {
  const sources = [{ source: "hooks.jsonl", bytes: Buffer.from(text) }];
  return (/** @type {Swarm} */ swarm) => ingestAll(swarm, sources);
}

/**
 * Dates hook lines, as a logger would.
 * @param {number} at
 * @param {string} lines
 */
const dated = (at, lines) => lines.replace(/.+/g, (payload) => `{"ts":${START + at},"payload":${payload}}`);

const lifeOf = (/** @type {number} */ index, /** @type {object} */ fields) =>
  dated(index, hook("SubagentStart", fields) + callHooks(index, fields) + hook("SubagentStop", fields));

/**
 * @param {number} length
 * @param {number} chunk
 * @returns {Case}
 */
function longLine(length, chunk) {
  const call = { tool_name: "Write", tool_use_id: "t", tool_input: { content: "" } };
  const room = length - hook("PreToolUse", call).trim().length;
  // Forty bytes, once the quotes and the newline are escaped.
  call.tool_input.content =
    'let total = sum({ "items": [1, 2] });\n'.slice(1).repeat(room / 40) + " ".repeat(room % 40);
  const bytes = Buffer.from(hook("PreToolUse", call));
  return {
    run(swarm) {
      for (let at = 0; at < bytes.length; at += chunk) swarm.ingest(bytes.subarray(at, at + chunk));
      swarm.getSnapshot();
    },
    count: (swarm) => swarm.history(swarm.getSnapshot().agents[0]?.id ?? "").items[0]?.length,
  };
}

/**
 * A line of a main transcript. Its time is also its id, so that two sessions can hold the same line.
 * @param {number} session
 * @param {number} at
 */
function promptLine(session, at) {
  const stamp = { uuid: uuid(at), timestamp: new Date(START + at).toISOString() };
  return `${JSON.stringify({ sessionId: `s${session}`, type: "user", ...stamp, message: { role: "user", content: "Go on." } })}\n`;
}

/**
 * Calls that nothing tells apart, and then their agents, with a snapshot after each hook.
 * @param {number} size
 * @returns {Case}
 */
function twins(size) {
  const call = { tool_name: "Agent", tool_input: { prompt: "Look around.", subagent_type: "Explore" } };
  const lines =
    repeat(size, (index) => hook("PreToolUse", { ...call, tool_use_id: `t${index}` })) +
    repeat(size, (index) => hook("SubagentStart", agentFields(index))) +
    repeat(size, (index) => hook("SubagentStop", agentFields(index)));
  return {
    run(swarm) {
      for (const line of lines.split(/(?<=\n)/)) {
        swarm.ingest(line);
        swarm.getSnapshot();
      }
    },
    count: (swarm) => swarm.getSnapshot().sessions[0]?.subagentCount,
  };
}

/**
 * Sessions that begin with the same five lines. The newest is read first, so that each file moves their origin.
 * @param {number} size
 * @returns {Case}
 */
function forks(size) {
  const sources = Array.from({ length: size }, (_, index) => ({
    source: `fork-${index}.jsonl`,
    bytes: Buffer.from(repeat(5, (at) => promptLine(index, at)) + promptLine(index, 1000 + index)),
  })).toReversed();
  return { run: (swarm) => ingestAll(swarm, sources), count: (swarm) => swarm.getSnapshot().sessions.length };
}

/**
 * @param {number} size
 * @returns {Case}
 */
function pruning(size) {
  const panes = Array.from({ length: size }, (_, index) => ({
    owner: `pane-${index}`,
    line: promptLine(index, index),
  }));
  let pruned = 0;
  return {
    run(swarm) {
      for (const { owner, line } of panes) swarm.ingest(line, { owner, source: owner, live: false });
      pruned = panes.filter(({ owner }) => swarm.prune(owner)).length;
    },
    count: (swarm) => pruned - swarm.getSnapshot().sessions.length,
  };
}

/**
 * Files with a damaged line each, and a snapshot after each file.
 * @param {number} size
 * @returns {Case}
 */
function diagnostics(size) {
  const texts = Array.from({ length: size }, (_, index) => `${promptLine(index, index)}{"cut\n`);
  return {
    run(swarm) {
      for (const [index, text] of texts.entries()) {
        swarm.ingest(text, { source: `damaged-${index}.jsonl`, live: false });
        swarm.getSnapshot();
      }
    },
    count: (swarm) => swarm.getSnapshot().diagnostics.reduce((sum, { count }) => sum + count, 0),
  };
}

/** @type {[axis: string, size: number, make: (size: number) => Case][]} */
const AXES = [
  [
    "Events",
    40_000,
    (size) => ({
      run: reading(repeat(size / 2, (index) => dated(index, callHooks(index, agentFields(index % 10))))),
      count: (swarm) => 2 * toolCallsIn(swarm),
    }),
  ],
  [
    "Agents",
    2000,
    (size) => ({
      run: reading(repeat(size, (index) => lifeOf(index, agentFields(index)))),
      count: (swarm) => swarm.getSnapshot().sessions[0]?.subagentCount,
    }),
  ],
  [
    "Sessions",
    1000,
    (size) => ({
      run: reading(repeat(size, (index) => lifeOf(index, { ...agentFields(index), session_id: `s${index}` }))),
      count: (swarm) => swarm.getSnapshot().sessions.length,
    }),
  ],
  [
    "Overlapping spans, attributed by window",
    1000,
    (size) => {
      // Every span covers every call. Only their counts are paged through, since listing the calls is quadratic output.
      const read = reading(
        repeat(size, (index) => dated(index, hook("SubagentStart", agentFields(index)))) +
          repeat(size, (index) => dated(size + index, callHooks(index, {}))) +
          repeat(size, (index) => dated(2 * size + index, hook("SubagentStop", agentFields(index)))),
      );
      let covering = 0;
      /** @param {Swarm} swarm */
      function run(swarm) {
        read(swarm);
        covering = 0;
        for (
          let page = swarm.segments("s", { itemLimit: 1 });
          ;
          page = swarm.segments("s", { itemLimit: 1, cursor: page.next })
        ) {
          covering += page.items.filter((each) => each.type === "subagent" && each.toolCount === size).length;
          if (page.next === null) break;
        }
      }
      return { run, count: () => covering };
    },
  ],
  [
    "Members of one workflow",
    1000,
    (size) => {
      const files = new SessionFiles(uuid(-1));
      const addMember = files.workflow(0, "toolu_workflow", "audit");
      for (let index = 0; index < size; index++) {
        addMember(`a${hexId(index, 16)}`, `scan ${index}`, "Scan")
          .prompt(100 + index, "Scan.")
          .answer(200 + index, "Done.");
      }
      const sources = files.sources();
      return {
        run: (swarm) => ingestAll(swarm, sources),
        count: (swarm) => swarm.getSnapshot().dispatches[0]?.membersDone,
      };
    },
  ],
  ["Forks of one session", 200, forks],
  ["Agents with the same task, live", 100, twins],
  ["Owners that are pruned", 400, pruning],
  ["Sources with a diagnostic", 100, diagnostics],
  ["Bytes in one line", 5_000_000, (size) => longLine(size, Infinity)],
  ["The same, in chunks of 256 bytes", 1_000_000, (size) => longLine(size, 256)],
];

/**
 * The best of five, since noise only ever adds time.
 * @param {number} size
 * @param {(size: number) => Case} make
 */
async function bestMs(size, make) {
  const { run, count } = make(size);
  const times = [];
  for (let round = 0; round < 5; round++) {
    const swarm = await createSwarm({ now: () => START + 86_400_000 });
    times.push(elapsedMs(() => run(swarm)));
    assert.equal(count(swarm), size);
    swarm.dispose();
  }
  return Math.min(...times);
}

const rows = [["Axis", "Size", "Time", "At 10x", "Growth", "Target"]];
for (const [axis, size, make] of AXES) {
  // The large one goes first, so that both run on warm code.
  const large = await bestMs(10 * size, make);
  const small = await bestMs(size, make);
  const target = verdict(large / small <= MOST_GROWTH, `${MOST_GROWTH}x or less`);
  const times = [small, large].map((ms) => `${ms.toFixed(1)} ms`);
  rows.push([axis, size.toLocaleString("en"), ...times, `${(large / small).toFixed(1)}x`, target]);
}
printTable(rows);
