// The entry of the classic-script build: its exports become the global `swarmlens`.
export * from "../index.js";
export { createWorkerSwarm } from "../worker/index.js";
export * from "./index.js";
