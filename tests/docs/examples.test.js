// In the manual, `js` blocks run, `ts` blocks compile, and a block that names a file is quoted from it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { put } from "../live/support/files.js";
import { TSC, projectWith, runTool } from "../live/support/project.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (name) => fs.readFileSync(path.join(ROOT, name), "utf8");
const pages = ["README.md", ...fs.readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);
const blocks = pages.flatMap((page) =>
  [...read(page).matchAll(/^```(\w+)(?: (\S+))?\n(.*?)^```/gms)].map(([, language, file, code]) => ({
    page,
    language,
    file,
    code,
  })),
);

function own(language) {
  const found = blocks.filter((block) => block.language === language && !block.file);
  assert.ok(found.length > 0);
  return found;
}

test("code that the manual quotes from an example is in that example", () => {
  const unindented = (text) => text.replace(/^ +/gm, "");
  const quoted = blocks.filter(({ file }) => file);
  assert.ok(quoted.length > 0);
  for (const { file, code } of quoted)
    assert.ok(unindented(read(file)).includes(unindented(code)), `${file} lacks:\n${code}`);
});

test("the manual's JavaScript runs", () => {
  for (const { page, code } of own("js")) {
    assert.doesNotThrow(
      () => execFileSync(process.execPath, ["--input-type=module"], { cwd: ROOT, input: code, stdio: "pipe" }),
      page,
    );
  }
});

test("the manual's TypeScript compiles", async (t) => {
  const project = projectWith(t, ["ws", "@types/ws", "@types/node"]);
  for (const [index, { page, code }] of own("ts").entries())
    put(project, `${path.basename(page, ".md")}-${index}.mts`, code);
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

test("every link in the manual leads to a file, and to a heading in it", () => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of pages) {
    for (const [, file, heading] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = file ? path.join(path.dirname(page), file) : page;
      assert.ok(fs.existsSync(path.join(ROOT, target)), `${page} links to ${target}`);
      if (!heading) continue;
      const anchors = [...read(target).matchAll(/^#+ (.*)$/gm)].map(([, text]) => anchor(text));
      assert.ok(anchors.includes(heading), `${page} links to ${target}#${heading}`);
    }
  }
});
