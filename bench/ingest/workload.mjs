// Made-up Claude Code sessions whose bytes are shaped like those of real ones. shape.mjs measures how well.
import { SessionFiles, hexId, toolUse, uuid } from "../../tests/support/transcript.js";

/** @typedef {import("../../tests/support/transcript.js").Transcript} Transcript */
/** @typedef {import("../../tests/support/transcript.js").Source} Source */

let draws = 0;
const random = () => (parseInt(hexId(++draws, 24).slice(16), 16) + 0.5) / 2 ** 32;
const nextId = (/** @type {number} */ length) => hexId(++draws, length);

/**
 * A length from a log-normal distribution.
 * @param {number} median
 * @param {number} spread
 */
function lengthAround(median, spread) {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return Math.ceil(Math.min(median * Math.exp(spread * normal), 34_000));
}

const WORDS = "const total = cart.items return await price( if ) { } for item of order tax; null => //".split(" ");

function lineOfCode() {
  const words = Array.from({ length: 3 + random() * 11 }, () => WORDS[Math.floor(random() * WORDS.length)]);
  if (random() < 0.22) words.push('"checkout"');
  if (random() < 0.015) words.push("\\d+");
  if (random() < 0.005) words.push("\u001b[0m");
  return `${random() < 0.11 ? "\t" : "  "}${random() < 0.33 ? "→" : ""}${words.join(" ")}\n`;
}

const POOL = Array.from({ length: 10_000 }, lineOfCode).join("");

/** @param {number} length */
function text(length) {
  const start = Math.floor(random() * (POOL.length - length));
  return POOL.slice(start, start + length);
}

/**
 * One tool call, with the lines that a client writes around it.
 * @param {Transcript} agent
 * @param {number} at
 */
function addCall(agent, at) {
  const id = `toolu_01${nextId(22)}`;
  const file_path = `/home/dev/shop/src/${nextId(6)}.ts`;
  const draw = random();
  const call =
    draw < 0.45
      ? toolUse(id, "Read", { file_path })
      : draw < 0.8
        ? toolUse(id, "Bash", { command: text(lengthAround(90, 0.8)), description: "Run the tests" })
        : toolUse(id, "Edit", {
            file_path,
            old_string: text(lengthAround(150, 1)),
            new_string: text(lengthAround(450, 1.3)),
          });
  const remark = random() < 0.55 ? [{ type: "text", text: text(lengthAround(190, 1.3)) }] : [];
  const usage = {
    input: lengthAround(5, 1),
    output: lengthAround(150, 1),
    cacheRead: lengthAround(20_000, 0.4),
    cacheWrite: lengthAround(800, 1),
  };
  agent.reply(at, [...remark, call], { usage });

  const progress = (/** @type {object} */ data) =>
    agent.add(at + 50, { type: "progress", data, parentToolUseID: id, toolUseID: id });
  for (const hookEvent of ["PreToolUse", "PostToolUse"]) {
    if (random() < 0.7)
      progress({ type: "hook_progress", hookEvent, hookName: `${hookEvent}:${call.name}`, command: "./check.sh" });
  }
  if (call.name === "Bash" && random() < 0.6) {
    progress({
      type: "bash_progress",
      output: text(150),
      fullOutput: text(lengthAround(400, 1.2)),
      elapsedTimeSeconds: 2,
    });
  }
  const content = text(lengthAround(520, 1.95));
  const file = { filePath: file_path, content, numLines: content.split("\n").length, startLine: 1 };
  const structuredPatch = call.name === "Edit" ? [{ lines: text(lengthAround(1700, 0.9)).split("\n") }] : undefined;
  const details = random() < 0.75 ? { type: "text", file, structuredPatch, interrupted: false } : undefined;
  agent.result(at + 400, id, content, { isError: random() < 0.06 || undefined, details });
}

/**
 * @param {Transcript} agent
 * @param {number} start
 * @param {number} calls
 */
function work(agent, start, calls) {
  for (let call = 0; call < calls; call++) addCall(agent, start + 1000 * (call + 1));
  return start + 1000 * (calls + 1);
}

/**
 * A session of about 1.3 MB, with four subagents. Each has ids of its own.
 * @param {number} index Sets its place on the clock.
 * @returns {Source[]}
 */
export function makeSession(index, spacingMs = 600_000, firstAt = 0) {
  const files = new SessionFiles(uuid(-1 - index));
  let at = firstAt + index * spacingMs;
  files.main.prompt(at, text(300));
  for (let child = 0; child < 4; child++) {
    at = work(files.main, at, 15);
    const [agentId, toolUseId, prompt, answer] = [`a${nextId(16)}`, `toolu_01${nextId(22)}`, text(600), text(1500)];
    const description = `Review part ${child + 1}`;
    files.main.reply(at, [
      toolUse(toolUseId, "Agent", { description, prompt, subagent_type: "Explore", run_in_background: false }),
    ]);
    const agent = files.subagent(agentId, { agentType: "Explore", description, toolUseId }).prompt(at + 10, prompt);
    at = work(agent, at, 20);
    agent.answer(at, answer);
    const details = { status: "completed", agentId, content: [{ type: "text", text: answer }] };
    files.main.result(at + 10, toolUseId, answer, { details });
  }
  files.main.answer(at + 1000, text(800));
  return files.sources();
}

/** @param {Source[]} sources */
export const sizeOf = (sources) => sources.reduce((sum, { bytes }) => sum + bytes.length, 0);

/**
 * Sessions, until they hold this many bytes.
 * @param {number} bytes
 */
export function* sessionsOfSize(bytes) {
  for (let index = 0, made = 0; made < bytes; index++) {
    const sources = makeSession(index);
    made += sizeOf(sources);
    yield sources;
  }
}
