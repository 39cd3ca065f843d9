// Runs the last release's tests on this build. Only those that expected what has since been corrected may fail.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT, ScriptError, main } from "./lib/programs.mjs";

const CHECK = path.join(ROOT, "../shared/checks/released.mjs");

/** The tests that no longer hold, by what they expected. */
const SUPERSEDED = {
  "the refusal of a format that is now read": [
    "OTLP is no format of ours",
    "the output of codex exec --json is no format of ours",
    "the Codex app server's stream is no format of ours",
  ],
  "the watcher to send JSON that is no event source, as it would credentials": [
    "sends each appended byte once, wherever the writes cut",
    "starts again with a sidecar that is rewritten longer",
    "starts again with a file that is rewritten at the same length",
    "starts again with a file that is truncated",
    "starts again with a long file whose start is rewritten",
    "starts again with a long file whose end is rewritten",
  ],
};

await main(async () => {
  if (!fs.existsSync(CHECK)) return console.log("Skipped: ../shared/checks/released.mjs is not here.");
  const { stdout, stderr } = spawnSync(process.execPath, [CHECK], { cwd: ROOT, encoding: "utf8" });
  const summary = /^\d+ of \d+ released tests pass$/m.exec(stdout)?.[0];
  if (summary === undefined) throw new ScriptError(`The released tests did not run:\n${stdout}${stderr}`);
  const failed = new Set([...stdout.matchAll(/^FAIL (.*)/gm)].map(([, name]) => name));
  for (const [expected, names] of Object.entries(SUPERSEDED)) {
    for (const name of names) if (failed.delete(name)) console.log(`Superseded, as it expected ${expected}: ${name}`);
  }
  console.log(summary);
  if (failed.size > 0) throw new ScriptError(`These break the release:\n${[...failed].join("\n")}`);
});
