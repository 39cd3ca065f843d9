// `swarmlens tail [PATH...]`: one JSON line as each subagent starts and completes.
import { type Swarm, createSwarm, hookContext } from "../index.js";
import { watch } from "../node/watch.js";
import { inertJson } from "../text/inert.js";
import { followed, interruption } from "./follow.js";
import { say } from "./say.js";
import { parseFlags } from "./usage.js";

/** Longer than every wait of the model for a retry or a flush, and shorter than those for silence. */
const LAST_WAITS_MS = 10_000;

/** Gives a function that prints each loss that it has not printed before. */
function lossPrinter(swarm: Swarm): () => void {
  const printed = new Set<string>();
  return () => {
    for (const { code, severity, source, line, message } of swarm.getSnapshot().diagnostics) {
      if (severity === "info" || printed.has(`${code} ${source}`)) continue;
      printed.add(`${code} ${source}`);
      say(`${source}${line > 0 ? `:${line}` : ""}: ${message}`);
    }
  };
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { session: { type: "string" } });
  const { session } = values;
  const { paths, stdin } = followed(positionals, session);
  const interrupted = interruption();

  let skipped = 0;
  const swarm = await createSwarm({ now: () => Date.now() + skipped });
  const printLosses = lossPrinter(swarm);
  swarm.subscribe(printLosses);
  for (const type of ["subagent:spawned", "subagent:completed"] as const) {
    swarm.on(type, (notification) => {
      if (session !== undefined && notification.agent.sessionId !== session) return;
      process.stdout.write(`${inertJson(hookContext(notification))}\n`);
    });
  }
  const unsubscribe = swarm.on("backfill:status", ({ status }) => {
    if (status !== "done") return;
    unsubscribe();
    say(`Following ${paths.join(" and ")}.`);
  });

  const files = paths.length > 0 ? swarm.connect(watch(paths, { session }), { source: "files" }) : null;
  const input = stdin ? swarm.connect(process.stdin, { source: "stdin" }) : null;
  const wasInterrupted = await Promise.race([(files ?? input)?.done.then(() => false), interrupted.then(() => true)]);

  // No retry can come any more, so an end that waits for one is announced now.
  skipped = LAST_WAITS_MS;
  swarm.tick();
  printLosses();
  const failed =
    files?.state === "failed" || swarm.getSnapshot().diagnostics.some(({ severity }) => severity === "error");
  swarm.dispose();
  if (wasInterrupted) say("Stopped.");
  return failed && !wasInterrupted ? 1 : 0;
}
