// `swarmlens tail [PATH...]`: one JSON line as each subagent starts and completes.
import { existsSync } from "node:fs";
import { type Agent, type Connection, type Swarm, createSwarm } from "../index.js";
import { followUrl, shownUrl } from "../node/remote.js";
import { noSuchSession } from "../node/sessions.js";
import { FolderWatch } from "../node/watch.js";
import { DEFAULT_BACKFILL_BYTES, followed, ignoreInput, interruption, waitingFor } from "./follow.js";
import { readPrices } from "./price-file.js";
import { say } from "./say.js";
import { printStatuses, printSubagents } from "./tail-lines.js";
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

function connectFiles(swarm: Swarm, paths: string[], session: string | undefined): Connection {
  const files = new FolderWatch(paths, { session, backfillBytes: DEFAULT_BACKFILL_BYTES });
  const unsubscribe = swarm.on("backfill:status", async ({ status }) => {
    if (status !== "done") return;
    unsubscribe();
    if (session !== undefined && !(await files.hasFiles())) say(noSuchSession(session));
    const present = paths.filter((each) => existsSync(each));
    say(`Following ${(present.length > 0 ? present : paths).join(" and ")}.`);
  });
  return swarm.connect(files, { source: "files" });
}

function connectUrl(swarm: Swarm, url: URL, signal: AbortSignal): Connection {
  const source = shownUrl(url);
  let said: string | undefined;
  const onWait = (reason: string | null): void => {
    const message = reason === null ? `Following ${source}.` : waitingFor(source, reason);
    if (message !== said) say((said = message));
  };
  return swarm.connect(followUrl(url, signal, onWait), { source });
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    session: { type: "string" },
    status: { type: "boolean" },
    prices: { type: "string" },
  });
  const { session } = values;
  const { paths, urls, stdin } = followed(positionals, session);
  const pricing =
    values.prices === undefined ? undefined : (await import("../prices.js")).withPrices(readPrices(values.prices));
  const interrupted = interruption();

  let skipped = 0;
  const swarm = await createSwarm({ now: () => Date.now() + skipped, pricing });
  const printLosses = lossPrinter(swarm);
  swarm.subscribe(printLosses);
  const isWanted = ({ sessionId }: Agent): boolean => session === undefined || sessionId === session;
  const flush = printSubagents(swarm, isWanted, pricing !== undefined);
  if (values.status) printStatuses(swarm, isWanted);

  const stop = new AbortController();
  if (!stdin) ignoreInput(stop.signal);
  const connections = [
    ...(paths.length > 0 ? [connectFiles(swarm, paths, session)] : []),
    ...urls.map((url) => connectUrl(swarm, url, stop.signal)),
    ...(stdin ? [swarm.connect(process.stdin, { source: "stdin" })] : []),
  ];
  const ended = Promise.all(connections.map(({ done }) => done));
  const wasInterrupted = await Promise.race([ended.then(() => false), interrupted.then(() => true)]);

  // No retry can come any more, so an end that waits for one is announced now.
  skipped = LAST_WAITS_MS;
  swarm.tick();
  flush();
  printLosses();
  const failed =
    connections.some(({ state }) => state === "failed") ||
    swarm.getSnapshot().diagnostics.some(({ severity }) => severity === "error");
  swarm.dispose();
  stop.abort();
  if (wasInterrupted) say("Stopped.");
  return failed && !wasInterrupted ? 1 : 0;
}
