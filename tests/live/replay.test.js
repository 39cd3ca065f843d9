// Runs are written into an empty folder a piece at a time, while a model follows it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { watch } from "swarmlens/node";
import { START } from "../support/transcript.js";
import { blobsIn, put, tempFolder } from "./support/files.js";
import { Mirror } from "./support/mirror.js";
import { NAMES, newSwarm, picture, runSources, subagentsOf } from "./support/run.js";

const HOUR = 3_600_000;
const ENDED = new Set(["completed", "failed", "stopped", "abandoned"]);

/**
 * Writes each step in two halves, and calls `check` whenever the model has taken one, with the file once it is whole.
 * A step is `{ at, file, bytes, append }`. At the end the model must equal a load of the finished folder.
 */
async function writeStepByStep(t, steps, check, view = picture) {
  const root = path.join(tempFolder(t), "run");
  fs.mkdirSync(root);
  let time = steps[0].at;
  const swarm = await newSwarm(t, { now: () => time });
  const mirror = new Mirror();
  const files = watch(root);
  t.after(files.close);
  swarm.connect(mirror.through(files));
  await mirror.replayed();

  for (const { at, file, bytes, append } of steps) {
    time = Math.max(time, at);
    const middle = bytes.length >> 1;
    for (const [index, half] of [bytes.subarray(0, middle), bytes.subarray(middle)].entries()) {
      const onDisk = fs.readFileSync(put(root, file, half, { append: append || index > 0 }));
      await mirror.when(() => mirror.bytes.get(`run/${file}`)?.equals(onDisk));
      swarm.tick();
      check(swarm.getSnapshot(), time, index === 1 ? file : null);
    }
  }

  time += 2 * HOUR;
  swarm.tick();
  const loaded = await newSwarm(t, { now: () => time });
  await loaded.load(blobsIn(root));
  assert.deepEqual(view(swarm), view(loaded));
  return swarm.getSnapshot();
}

const linesOf = (bytes) => bytes.toString().split(/(?<=\n)/);

test("a run that is written in half lines ends as its finished folder loads", async (t) => {
  const steps = runSources()
    .flatMap(({ source: file, bytes }) =>
      linesOf(bytes).map((line) => {
        const { timestamp, type } = JSON.parse(line);
        // Sidecars come before everything else, and a journal's lines around their member's work.
        const at = timestamp ? Date.parse(timestamp) : START + ({ started: 7050, result: 8050 }[type] ?? 0);
        return { at, file, bytes: Buffer.from(line), append: true };
      }),
    )
    .toSorted((a, b) => a.at - b.at);
  const seenRunning = new Set();
  const last = await writeStepByStep(t, steps, (snapshot) => {
    for (const { name, status } of subagentsOf(snapshot)) if (status === "running") seenRunning.add(name);
  });
  assert.deepEqual([...seenRunning].toSorted(), NAMES);
  assert.deepEqual(
    subagentsOf(last).map(({ status }) => status),
    ["completed", "failed", "completed", "completed"],
  );
});

/** Recordings of real clients, where the machine has them. Each has its files, its writes and the truth of its run. */
const RECORDINGS =
  process.env.SWARMLENS_RECORDINGS ?? fileURLToPath(new URL("../../../shared/recordings", import.meta.url));

/** It repeats a line of the transcript. */
const NOT_WATCHED = "custom-title.json";

function recordedSteps(folder) {
  const tree = ["projects", "sessions", "tmp"]
    .map((name) => path.join(folder, name))
    .find((each) => fs.existsSync(each));
  const written = new Map();
  return linesOf(fs.readFileSync(path.join(folder, "writes.jsonl")))
    .map((line) => JSON.parse(line))
    .filter(({ file }) => /\.jsonl?$/.test(file) && !file.endsWith(NOT_WATCHED))
    .map(({ at, file, text, lines }) => {
      if (text !== undefined) return { at, file, bytes: Buffer.from(text), append: false };
      const all = linesOf(fs.readFileSync(path.join(tree, file)));
      // A file with no final newline has more lines than were counted.
      const [from, to] = [written.get(file) ?? 0, file.endsWith(".json") ? all.length : lines];
      written.set(file, to);
      return { at, file, bytes: Buffer.from(all.slice(from, to).join("")), append: true };
    })
    .filter(({ bytes }) => bytes.length > 1);
}

/**
 * An agent works until its last reply ends, but for the time that it waits to be continued. A continuation counts from
 * the write that shows it: `writtenAt` is when the agent's transcript last grew.
 */
function isWorking({ messages, api_errors: errors, tools }, time, writtenAt) {
  const lastAt = Math.max(
    ...messages.map(({ ended_at: end, started_at: start }) => end ?? start),
    ...errors.map(({ at }) => at),
  );
  const hadAnswered = (by) => {
    const reply = messages.findLast(({ started_at: start }) => start <= by);
    return reply?.complete && reply.ended_at <= time && !tools.some(({ message_id: id }) => id === reply.id);
  };
  return time < lastAt && !hadAnswered(time) && !hadAnswered(writtenAt);
}

/** A record that a fork has copied is read back from whichever file came first. */
function withoutPlaces(swarm) {
  const { histories, ...rest } = picture(swarm);
  return {
    ...rest,
    entries: histories.flat().map((entry) => ({ ...entry, source: "", offset: 0, length: 0, part: 0 })),
  };
}

const PRODUCERS = ["claude-code", "claude-code-interactive", "codex", "codex-live", "gemini"];
const recordings = fs.existsSync(RECORDINGS)
  ? fs
      .readdirSync(RECORDINGS, { recursive: true })
      .filter((name) => path.basename(name) === "writes.jsonl" && PRODUCERS.includes(name.split(path.sep)[0]))
  : [];
if (recordings.length === 0) test("recorded runs", { skip: `there are no recordings in ${RECORDINGS}` }, () => {});

for (const name of recordings.map((each) => path.dirname(each))) {
  test(`the recorded run ${name} never shows a working agent as ended, and ends as it loads`, async (t) => {
    const folder = path.join(RECORDINGS, name);
    const truth = JSON.parse(fs.readFileSync(path.join(folder, "truth.json")));
    const subagents = truth.agents.filter(({ kind, internal }) => kind !== "main" && !internal);
    const steps = recordedSteps(folder);
    const writtenAt = new Map();
    const check = ({ agents }, time, written) => {
      for (const agent of subagents) {
        if (written?.endsWith(`${agent.id}.jsonl`)) writtenAt.set(agent, time);
        if (!isWorking(agent, time, writtenAt.get(agent) ?? 0)) continue;
        // Where the client sends the model no ids, the truth knows an agent by its call.
        const isIt = (row) => (agent.id ? row.agentId === agent.id : row.spawnToolUseId === agent.spawn_tool_use_id);
        const { status, reason } = agents.find(isIt) ?? {};
        assert.ok(!ENDED.has(status), `${agent.key} is ${status} (${reason}) at ${time}`);
      }
    };
    const hasCopies = truth.agents.some((agent) => (agent.kind === "main" && agent.forked_from) || agent.moved_to);
    const last = await writeStepByStep(t, steps, check, hasCopies ? withoutPlaces : picture);
    assert.equal(subagentsOf(last).length, subagents.length);
  });
}
