import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../scripts/lib/programs.mjs";
import { EXPECTED } from "./app/job.js";
import { JOB_IN_NODE, installProject, makeTempFolder } from "./project.js";

test("npm install from a git URL builds the package, viewer included", (t) => {
  const temp = makeTempFolder();
  t.after(() => fs.rmSync(temp, { recursive: true, force: true }));
  // A repository of its own, so that it holds the working tree and not the last commit.
  const repository = path.join(temp, "swarmlens.git");
  execFileSync("git", ["init", "--quiet", "--bare", repository]);
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  const git = (...args) =>
    execFileSync("git", [...settings, "--git-dir", repository, "--work-tree", ROOT, ...args], { cwd: ROOT });
  git("add", "--all");
  git("commit", "--quiet", "--no-verify", "--message", "The working tree");

  // Only the crate itself is compiled again.
  const CARGO_TARGET_DIR = process.env.CARGO_TARGET_DIR ?? path.join(ROOT, "target");
  const project = installProject(temp, `git+${pathToFileURL(repository).href}`, { CARGO_TARGET_DIR });
  assert.equal(project.node(JOB_IN_NODE), EXPECTED);
  assert.ok(fs.existsSync(path.join(project.folder, "node_modules/swarmlens/pkg/viewer/index.html")));
});
