// One side of `restore`. With FILE and FOLDER it reads the folder on one thread and saves it. With FILE it restores that.
import fs from "node:fs";
import { createSwarm } from "swarmlens";
import { findSources, readBytes } from "../../pkg/node/sources.js";
import { toolCallsIn } from "./harness.mjs";
import { elapsedMs } from "./race.mjs";

const [file = "", folder] = process.argv.slice(2);
const start = performance.now();
const restore = folder ? undefined : fs.readFileSync(file);
const swarm = await createSwarm({ restore });
let bytes = restore?.length ?? 0;
for (const { source, path } of folder ? (await findSources([folder])).files : []) {
  for await (const block of readBytes(path)) {
    swarm.ingest(block, { source, live: false });
    bytes += block.length;
  }
  swarm.end(source);
}
const toolCalls = toolCallsIn(swarm);
const ms = performance.now() - start;
const saveMs = folder ? elapsedMs(() => fs.writeFileSync(file, swarm.save())) : 0;
console.log(JSON.stringify({ ms, bytes, toolCalls, saveMs }));
swarm.dispose();
