// A file of version 1, which every release must open. It and its sources are never changed or made again.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { mirrorWatch } from "../live/support/mirror.js";
import { FOLDER, NOW, essentials, readFixture, readSource } from "./fixture.js";
import { contents, open, readAll } from "./support.js";

const SAVED = readFixture("model.swarmlens");
const EXPECTED = JSON.parse(readFixture("expected.json"));
const restore = (t) => open(t, { restore: SAVED, now: () => NOW, readSource });

test("it opens with its rows, its entries and their whole texts", async (t) => {
  assert.deepEqual(await essentials(await restore(t)), EXPECTED);
});

test("reading its sources again adds nothing", async (t) => {
  const swarm = await restore(t);
  const before = await contents(swarm);
  await readAll(
    swarm,
    EXPECTED.positions.map(({ source }) => ({ source, bytes: readFixture(source) })),
  );
  // The damaged line has now been met twice.
  assert.deepEqual({ ...(await contents(swarm)), diagnostics: [] }, { ...before, diagnostics: [] });
});

test("a watcher has nothing to send it", async (t) => {
  const resume = (await restore(t)).positions();
  const { mirror } = mirrorWatch(t, fileURLToPath(new URL("sources", FOLDER)), { resume });
  await mirror.replayed();
  assert.deepEqual(mirror.sources(), []);
});

/** The records and the choices that the manual lists, each as its fields or its cases. */
function layoutInManual() {
  const manual = fs.readFileSync(new URL("../../docs/saved-models.md", import.meta.url), "utf8");
  const [records, choices] = [...manual.matchAll(/```text\n(.*?)```/gs)].map(([, block]) =>
    Object.fromEntries(
      block
        .trim()
        .split(/\n(?=\w)/)
        .map((line) => line.match(/(\w+) +(.*)/s).slice(1)),
    ),
  );
  for (const [name, cases] of Object.entries(choices)) choices[name] = cases.match(/\w+(\(.*?\))?/g);
  choices.Content = manual.match(/### Content\n(.*?)\n###/s)[1].match(/^\| +\d+ \|.*?\|.*?\|/gm);
  return { records, choices };
}

test("the manual describes it to the last byte, and it holds every kind of event", () => {
  const { records, choices } = layoutInManual();
  const unseen = new Set(choices.Content);
  let at = 28;
  function uint() {
    const byte = SAVED.readUInt8(at++);
    return byte < 128 ? byte : byte - 128 + 128 * uint();
  }
  function skipText() {
    const length = uint();
    at += length;
  }
  function skipFields(fields) {
    let count;
    for (const [, name, isRepeated, type] of fields.matchAll(/(\w+): (count × )?([\w?[\]]+)/g)) {
      if (name === "count") count = uint();
      else skip(type, isRepeated ? count : 1);
    }
  }
  function skip(type, times) {
    for (let left = times; left > 0; left--) {
      if (/[?\]]$/.test(type)) skip(type.match(/\w+/)[0], uint());
      else if (["uint", "int", "bool"].includes(type)) uint();
      else if (type === "key") at += 8;
      else if (type === "text") skipText();
      else if (type === "name") skip("text", uint() === 0 ? 1 : 0);
      else if (type in records) skipFields(records[type]);
      else {
        const chosen = choices[type][uint()];
        unseen.delete(chosen);
        skipFields(chosen);
      }
    }
  }
  skip("Body", 1);
  assert.deepEqual([at, [...unseen]], [SAVED.length, []]);
});
