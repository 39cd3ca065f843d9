import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { put } from "./support/files.js";
import { TSC, projectWith, runTool } from "./support/project.js";

const read = (name) => fs.readFileSync(new URL(`../../${name}`, import.meta.url), "utf8");
const blocks = [...read("docs/embedding.md").matchAll(/^```(\w+)(?: (\S+))?\n(.*?)^```/gms)];

test("code that the embedding page quotes from an example is in that example", () => {
  const unindented = (text) => text.replace(/^ +/gm, "");
  const quoted = blocks.filter(([, , file]) => file);
  assert.ok(quoted.length > 0);
  for (const [, , file, code] of quoted)
    assert.ok(unindented(read(file)).includes(unindented(code)), `${file} lacks:\n${code}`);
});

test("the rest of its code compiles", async (t) => {
  const project = projectWith(t, ["ws", "@types/ws", "@types/node"]);
  const own = blocks.filter(([, , file]) => !file);
  assert.deepEqual(new Set(own.map(([, language]) => language)), new Set(["ts"]));
  for (const [index, [, , , code]] of own.entries()) put(project, `block${index}.mts`, code);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    skipLibCheck: true,
  };
  put(project, "tsconfig.json", JSON.stringify({ compilerOptions }));
  await runTool(project, TSC);
});
