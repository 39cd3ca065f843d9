// What a model holds after reading 1 GB.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { bytesInUse, megabytes, printTable, verdict } from "./harness.mjs";
import { ingestAll } from "./race.mjs";
import { sessionsOfSize, sizeOf } from "./workload.mjs";

const swarm = await createSwarm();
const before = await bytesInUse();
let [read, sessions] = [0, 0];
for (const sources of sessionsOfSize(1e9)) {
  ingestAll(swarm, sources);
  read += sizeOf(sources);
  sessions++;
}
const held = (await bytesInUse()) - before;
assert.equal(swarm.getSnapshot().sessions.length, sessions);
printTable([
  ["Read", "Held", "Share", "Target"],
  [
    megabytes(read),
    megabytes(held),
    `${((100 * held) / read).toFixed(1)}%`,
    verdict(held <= 0.15 * read, "15% or less"),
  ],
]);
