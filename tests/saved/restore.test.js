import assert from "node:assert/strict";
import path from "node:path";
import { describe, test } from "node:test";
import { Command, runCommand } from "../live/support/command.js";
import { put, tempFolder } from "../live/support/files.js";
import { SESSION, runSources } from "../live/support/run.js";
import { uuid, writeSources } from "../support/transcript.js";
import { MODELS, contents, named, open, readAll, samples } from "./support.js";

const SOURCES = runSources();
const OTHERS = runSources(uuid(901));

const changed = (bytes, at, byte) => bytes.with(at, byte);
/** Each way in which a file can be wrong, with the code of its error and the words of its message. */
const faults = (bytes) => [
  ["cut", bytes.slice(0, -1), "save-damaged", /cut off/],
  ["cut in its header", bytes.slice(0, 10), "save-damaged", /cut off/],
  ["damaged", changed(bytes, 100, bytes[100] ^ 1), "save-damaged", /is damaged/],
  ["newer", changed(bytes, 8, 2), "save-too-new", /version 2 .* upgrade/],
];

for (const [kind, create] of Object.entries(MODELS)) {
  describe(kind, () => {
    const read = async (t, sources = SOURCES) => readAll(await open(t, {}, create), sources);

    test("comes back with its names and dismissals, which a second reading leaves alone", async (t) => {
      const swarm = await read(t);
      await swarm.rename(named(swarm, "Check the cart").id, "Mine");
      await swarm.retire(named(swarm, "Check the tax").id);
      const restored = await open(t, { restore: await swarm.save() }, create);
      assert.deepEqual([named(restored, "Mine").retired, named(restored, "Check the tax").retired], [false, true]);
      assert.deepEqual(await contents(restored), await contents(swarm));
      assert.deepEqual(await contents(await readAll(restored, SOURCES)), await contents(swarm));
    });

    test("saves one session as if it had read no other", async (t) => {
      const both = await read(t, [...SOURCES, ...OTHERS]);
      const bytes = await both.save({ sessionId: SESSION });
      assert.deepEqual(await contents(await open(t, { restore: bytes.buffer }, create)), await contents(await read(t)));
      assert.ok(!Buffer.from(bytes).includes(uuid(901)));
      const none = await open(t, { restore: await both.save({ sessionId: "unknown" }) }, create);
      assert.deepEqual(none.getSnapshot().agents, []);
    });

    test("loads saved files together with other input", async (t) => {
      const swarm = await read(t, OTHERS);
      await swarm.load(new File([await (await read(t)).save()], "run.swarmlens"));
      assert.deepEqual(await contents(swarm), await contents(await read(t, [...SOURCES, ...OTHERS])));
    });

    test("says what is wrong with a file, and takes nothing from it", async (t) => {
      for (const [name, restore, code, message] of faults(await (await read(t)).save())) {
        await assert.rejects(create({ restore }), { name: "SwarmError", code, message }, name);
        const swarm = await open(t, {}, create);
        await swarm.load(new File([restore], "run.swarmlens"));
        const { agents, diagnostics } = swarm.getSnapshot();
        assert.deepEqual([agents, diagnostics.map((row) => row.code)], [[], ["unreadable-source"]], name);
        assert.match(diagnostics[0].message, message);
      }
      for (const restore of [new Uint8Array(0), SOURCES[0].bytes]) {
        await assert.rejects(create({ restore }), { code: "save-damaged", message: /not a saved/ });
      }
      await assert.rejects(create({ restore: "run.swarmlens" }), { code: "invalid-option" });
    });
  });
}

test("a run in any format comes back the same", async (t) => {
  for (const [format, text] of samples()) {
    const swarm = await readAll(await open(t), [{ source: format, bytes: text }]);
    assert.deepEqual(await contents(await open(t, { restore: swarm.save() })), await contents(swarm), format);
  }
});

test("a saved file is loaded on threads too", async (t) => {
  const [swarm, loader] = [await readAll(await open(t), SOURCES), await open(t)];
  await loader.load([new File([swarm.save()], "run.swarmlens")], { threads: 1 });
  assert.deepEqual(await contents(loader), await contents(swarm));
});

test("the commands write a saved file, and report of it what they do of its sources", async (t) => {
  const folder = tempFolder(t);
  writeSources(folder, SOURCES);
  const projects = path.join(folder, "projects");
  const writer = new Command(t, ["export", projects, "--format", "saved", "--include-content"]);
  const pieces = [];
  // The command's output is decoded as text, in which only this encoding keeps every byte.
  writer.process.stdout.setEncoding("latin1").on("data", (piece) => pieces.push(piece));
  assert.equal(await writer.exitCode, 0);
  const file = put(folder, "run.swarmlens", Buffer.from(pieces.join(""), "latin1"));
  const report = (input) => runCommand(t, ["report", input, "--now", "2026-03-02T00:00:00Z"]);
  const [ofFile, ofSources] = await Promise.all([report(file), report(projects)]);
  assert.match(ofFile.stdout, /Check the cart/);
  assert.deepEqual(ofFile, ofSources);
});

test("the commands fail on a wrong file, and say why", async (t) => {
  const folder = tempFolder(t);
  for (const [name, bytes, , message] of faults((await readAll(await open(t), SOURCES)).save())) {
    const { code, stderr } = await runCommand(t, ["report", put(folder, "run.swarmlens", bytes)]);
    assert.equal(code, 1, name);
    assert.match(stderr, message);
  }
});
