// npm start [-- PATH... FLAG...]: sets up, builds and serves the viewer, on the sample unless given a path.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { buildAll } from "./lib/build-all.mjs";
import { ROOT, main } from "./lib/programs.mjs";

await main(async () => {
  await buildAll();
  const { positionals } = parseArgs({ strict: false, options: { port: { type: "string" } } });
  if (positionals.length === 0) process.argv.push("--sample");
  // npm moves to the package's root, but relative paths are meant from where the user stood.
  process.chdir(process.env.INIT_CWD ?? ".");
  await import(pathToFileURL(path.join(ROOT, "pkg", "cli", "main.js")).href);
});
