// Each element can be imported alone, and has its types in JSX.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { put } from "../live/support/files.js";
import { TSC, projectWith, runTool } from "../live/support/project.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const NAMES = fs
  .readdirSync(`${ROOT}pkg/ui`)
  .filter((name) => fs.existsSync(`${ROOT}pkg/ui/${name}/element.js`) && name !== "shared");

async function bundledFor(name) {
  const stdin = { contents: `import "swarmlens/ui/${name}";`, resolveDir: ROOT };
  const { metafile } = await build({ stdin, bundle: true, write: false, metafile: true, absWorkingDir: ROOT });
  return Object.keys(Object.values(metafile.outputs)[0].inputs);
}

test("an element brings no other element and no engine with it, and the tree no Markdown", async () => {
  assert.ok(NAMES.includes("transcript"));
  for (const name of NAMES.filter((each) => each !== "view")) {
    const files = await bundledFor(name);
    assert.deepEqual(
      files.filter((file) => /^pkg\/(generated|ui\/(?!shared)\w+\/element)/.test(file)),
      [`pkg/ui/${name}/element.js`],
    );
  }
  assert.deepEqual(
    (await bundledFor("tree")).filter((file) => /marked|highlight/.test(file)),
    [],
  );
});

test("React's JSX takes a worker's model, a host's columns and listeners, and refuses a wrong type", async (t) => {
  const project = projectWith(t, ["react", "@types/react"]);
  put(
    project,
    "app.tsx",
    `
    import "swarmlens/ui/react";
    import type { WorkerSwarm } from "swarmlens/worker";
    declare const swarm: WorkerSwarm;
    export const tree = <swarm-tree swarm={swarm} columns={[{ id: "n", label: "N", value: (row) => row.name }]} />;
    export const timeline = <swarm-timeline swarm={swarm} onswarm-time={({ detail }) => detail.time?.toFixed()} />;
    // @ts-expect-error A time is a number.
    export const transcript = <swarm-transcript time="noon" />;
  `,
  );
  const compilerOptions = {
    strict: true,
    noEmit: true,
    jsx: "react-jsx",
    module: "nodenext",
    target: "es2022",
    types: [],
    skipLibCheck: true,
  };
  put(project, "tsconfig.json", JSON.stringify({ compilerOptions }));
  await runTool(project, TSC);
});
