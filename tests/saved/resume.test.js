// A real watcher goes on from a restored model's positions, and the model ends as one that read the files cold.
import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";
import { watch } from "swarmlens/node";
import { put, tempFolder } from "../live/support/files.js";
import { Mirror } from "../live/support/mirror.js";
import { SESSION, hook, lines, runSources } from "../live/support/run.js";
import { Transcript, writeSources } from "../support/transcript.js";
import { MODELS, contents, named, open } from "./support.js";

const SOURCES = runSources();
const MAIN = SOURCES.find(({ source }) => source.endsWith(`${SESSION}.jsonl`));
const WHOLE = Buffer.from(MAIN.bytes);
const firstLines = (count) => `${WHOLE.toString().split("\n").slice(0, count).join("\n")}\n`;
const turn = new Transcript(SESSION).prompt(10_000, "And the refunds?").answer(11_000, "They are right.");
const TURN = `${turn.lines.join("\n")}\n`;
const HALF = WHOLE.subarray(0, -200);
/** Lines without a time, which belong after those before them. */
const titled = (aiTitle) => lines({ type: "ai-title", sessionId: SESSION, aiTitle });
const LEFT = lines({ type: "cost-state", sessionId: SESSION });
const IN_TERMINAL = WHOLE.toString().replaceAll('"sessionId"', '"entrypoint":"cli","sessionId"');
const CHILD = SOURCES.find(({ source }) => source.endsWith("00000000.jsonl"));
const CHILD_TEXT = Buffer.from(CHILD.bytes).toString();
const HOOKS = [lines(hook("SubagentStart", "h1", "s2")), lines(hook("SubagentStop", "h1", "s2"))];

/** The file that changes, what it holds before and after, and the offsets from which it is then sent. */
const CHANGES = {
  unchanged: [MAIN.source, WHOLE, WHOLE, []],
  "grown by a turn": [MAIN.source, WHOLE, WHOLE + TURN, [WHOLE.length]],
  "grown by a damaged line and a turn": [MAIN.source, WHOLE, `${WHOLE}{"type":\n${TURN}`, [WHOLE.length]],
  "grown by a new title": [
    MAIN.source,
    WHOLE + titled("B"),
    WHOLE + titled("B") + titled("A"),
    [Buffer.byteLength(WHOLE + titled("B"))],
  ],
  "left by its terminal": [MAIN.source, IN_TERMINAL, IN_TERMINAL + LEFT, [Buffer.byteLength(IN_TERMINAL)]],
  "a subagent's, and grown": [CHILD.source, CHILD_TEXT.replace(/.*\n$/, ""), CHILD_TEXT, [0]],
  "grown in mid-turn": [MAIN.source, firstLines(2), WHOLE, [0]],
  "rewritten to the same length": [MAIN.source, WHOLE, WHOLE.toString().replace("the shop", "the mill"), [0]],
  "rewritten shorter": [MAIN.source, WHOLE + TURN, firstLines(2), [0]],
  emptied: [MAIN.source, WHOLE, "", [0]],
  "half-written": [MAIN.source, HALF, WHOLE, [0]],
  "a log of hooks that has grown": ["projects/hooks.jsonl", HOOKS[0], HOOKS.join(""), [0]],
  "a log of hooks that was emptied": ["projects/hooks.jsonl", HOOKS[0], "", [0]],
  "a log that now holds settings": ["projects/hooks.jsonl", HOOKS[0], '{"key":"secret"}\n', [0]],
};

/** Feeds a model from a watch that goes on from its positions. Resolves once the history is in. */
async function follow(t, swarm, folder) {
  const files = watch(path.join(folder, "projects"), { resume: await swarm.positions() });
  t.after(() => files.close());
  const mirror = new Mirror();
  // A resumed file does not begin at 0, as a mirror expects.
  mirror.take = (chunk) => {
    mirror.chunks.push(chunk);
    mirror.changed();
  };
  await swarm.connect(mirror.through(files));
  await mirror.replayed();
  await swarm.tick();
  return { swarm, mirror, files };
}

async function savedWith(t, create, file, content) {
  const folder = tempFolder(t);
  writeSources(folder, SOURCES);
  put(folder, file, content);
  const { swarm, files } = await follow(t, await open(t, {}, create), folder);
  await files.close();
  await swarm.rename("a" + SESSION.slice(0, 8) + "00000000", "Mine");
  return { folder, restore: await swarm.save() };
}

async function assertAsCold(t, swarm, folder) {
  const cold = (await follow(t, await open(t), folder)).swarm;
  cold.rename(named(swarm, "Mine").id, "Mine");
  assert.deepEqual(await contents(swarm), await contents(cold));
}

for (const [kind, create] of Object.entries(MODELS)) {
  describe(`${kind}, resumed on a file that is`, () => {
    for (const [name, [file, before, after, starts]] of Object.entries(CHANGES)) {
      test(name, async (t) => {
        const { folder, restore } = await savedWith(t, create, file, before);
        put(folder, file, after);
        const { swarm, mirror } = await follow(t, await open(t, { restore }, create), folder);
        const sent = mirror.ofKind("data");
        assert.deepEqual(
          sent.slice(0, 1).map(({ offset }) => offset),
          starts,
        );
        assert.ok(sent.every(({ source, bytes }) => source === file && !Buffer.from(bytes).includes("secret")));
        await assertAsCold(t, swarm, folder);
      });
    }
  });
}

test("a half-written record is read when its rest comes after the resume, and only that is live", async (t) => {
  const { folder, restore } = await savedWith(t, undefined, MAIN.source, HALF);
  const { swarm, mirror } = await follow(t, await open(t, { restore }), folder);
  assert.deepEqual(mirror.ofKind("data"), []);
  put(folder, MAIN.source, WHOLE.subarray(HALF.length), { append: true });
  await mirror.when(() => mirror.textSent(MAIN.source, true) === WHOLE.subarray(HALF.length).toString());
  assert.equal(mirror.textSent(MAIN.source, false), HALF.toString());
  const { diagnostics, agents } = swarm.getSnapshot();
  const { items } = swarm.history(agents.find(({ kind }) => kind === "main").id);
  assert.deepEqual([diagnostics, items.at(-1).preview], [[], "The audit is done."]);
});
