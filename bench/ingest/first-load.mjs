// One round of `throughput` in Node, which needs a process of its own.
import { createSwarm } from "swarmlens";
import { inputSources } from "./harness.mjs";
import { race } from "./race.mjs";

console.log(JSON.stringify(await race(createSwarm, await inputSources())));
