import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { findSources, readBytes } from "../../pkg/node/sources.js";
import { put, tempFolder } from "./support/files.js";
import { COMPRESSED, COMPRESSED_FILE } from "./support/rollouts.js";

async function namesIn(folder, ...paths) {
  const { files } = await findSources(paths.map((each) => path.join(folder, each)));
  return files.map(({ source }) => source);
}

test("a name keeps the session's folder, however deep the path that was given", async (t) => {
  const folder = tempFolder(t);
  const name = "s1/subagents/workflows/wf_1/agent-a1.jsonl";
  put(folder, `shop/${name}`, "");
  put(folder, "shop/s2/workflows/wf_2.json", "");
  for (let given = name; given !== "."; given = path.dirname(given)) {
    assert.deepEqual(await namesIn(folder, `shop/${given}`), [name]);
  }
  assert.deepEqual(await namesIn(folder, "shop/s2/workflows/wf_2.json"), ["s2/workflows/wf_2.json"]);
});

test("files of one name in different folders get different names", async (t) => {
  const folder = tempFolder(t);
  for (const name of ["a/x/run.jsonl", "b/x/run.jsonl", "c/s/subagents/agent-1.jsonl", "d/s/subagents/agent-1.jsonl"]) {
    put(folder, name, "");
  }
  assert.deepEqual(await namesIn(folder, "a/x/run.jsonl", "b/x/run.jsonl"), ["a/x/run.jsonl", "b/x/run.jsonl"]);
  assert.deepEqual(await namesIn(folder, "c/s", "d/s/subagents"), [
    "c/s/subagents/agent-1.jsonl",
    "d/s/subagents/agent-1.jsonl",
  ]);
});

test("a file is listed once, and is optional only when it was not named", async (t) => {
  const folder = tempFolder(t);
  const named = [put(folder, "logs/a.jsonl", ""), put(folder, "logs/run.log", "")];
  put(folder, "logs/sub/b.json", "");
  put(folder, "logs/notes.md", "");
  const { files } = await findSources([`${folder}/logs`, `${folder}/logs/`, `${folder}/logs/sub`, ...named]);
  assert.deepEqual(
    files.map(({ source, optional }) => [source, optional]),
    [
      ["logs/a.jsonl", false],
      ["logs/run.log", false],
      ["logs/sub/b.json", true],
    ],
  );
});

test("follows links, but not round a loop", { skip: process.platform === "win32" }, async (t) => {
  const folder = tempFolder(t);
  put(folder, "logs/z/a.jsonl", "");
  put(folder, "elsewhere/b.jsonl", "");
  fs.symlinkSync("z", `${folder}/logs/alias`);
  fs.symlinkSync("../elsewhere", `${folder}/logs/out`);
  fs.symlinkSync("../logs", `${folder}/elsewhere/back`);
  fs.symlinkSync("self.jsonl", `${folder}/logs/self.jsonl`);
  const { files, unreadable } = await findSources([`${folder}/logs`]);
  assert.deepEqual(
    files.map(({ source }) => source),
    ["logs/out/b.jsonl", "logs/z/a.jsonl"],
  );
  assert.deepEqual(
    unreadable.map(({ source }) => source),
    ["logs/self.jsonl"],
  );
});

test("a missing path is an error that names it", async (t) => {
  await assert.rejects(findSources([`${tempFolder(t)}/gone`]), /Cannot read .*gone: no such file or directory$/);
});

test("a compressed file is read under its plain name, unless its original is there too", async (t) => {
  const folder = tempFolder(t);
  const compressed = put(folder, "logs/r.jsonl.zst", fs.readFileSync(COMPRESSED_FILE));
  const only = async () => {
    const { files } = await findSources([`${folder}/logs`]);
    assert.deepEqual(
      files.map(({ source }) => source),
      ["logs/r.jsonl"],
    );
    let text = "";
    for await (const bytes of readBytes(files[0].path)) text += Buffer.from(bytes);
    assert.equal(text, COMPRESSED.text);
    return files[0].path;
  };
  assert.equal(await only(), compressed);
  const plain = put(folder, "logs/r.jsonl", COMPRESSED.text);
  assert.equal(await only(), plain);
});
