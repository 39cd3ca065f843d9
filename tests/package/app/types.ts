// Compiled with no Node types, an older library and no skipLibCheck, as a strict frontend would.
import { createSwarm, exportSwarm, type Agent, type Status } from "swarmlens";
import { estimatePrice } from "swarmlens/prices";
import { init } from "swarmlens/slim";
import "swarmlens/ui";
import { createWorkerSwarm, serveSwarm } from "swarmlens/worker";

await init(new URL("https://example.com/swarmlens.wasm"));
const swarm = await createSwarm({ pricing: estimatePrice });
const agents: readonly Agent[] = swarm.getSnapshot().agents;
export const status: Status | undefined = agents[0]?.status;
export const text: string = exportSwarm(swarm, "otlp", { includeContent: true });
swarm.on("subagent:completed", ({ success }) => success satisfies boolean);
document.createElement("swarm-view").swarm = swarm;

const remote = await createWorkerSwarm({ worker: new Worker("swarmlens.worker.js"), pricing: estimatePrice });
remote.on("subagent:completed", ({ success }) => success satisfies boolean);
export const row: Agent | undefined = await remote.agent(remote.getSnapshot().agents[0].id);
await (await remote.beginBackfill()).done().then(() => remote.export("trace"));
serveSwarm(new MessageChannel().port1);

// @ts-expect-error Not a format.
exportSwarm(swarm, "csv");
// @ts-expect-error Not a notification.
swarm.on("subagent:finished", () => {});
// @ts-expect-error A spawn has no outcome yet.
swarm.on("subagent:spawned", ({ success }) => success);
