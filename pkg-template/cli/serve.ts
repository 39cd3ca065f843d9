// `swarmlens [PATH...]`: the viewer.
import { messageOf } from "../model/errors.js";
import { codeOf, reasonOf } from "../node/errors.js";
import { DEFAULT_PORT, HIGHEST_PORT } from "../node/server/address.js";
import { type Server, type ServerOptions, startServer } from "../node/server/server.js";
import type { Spool } from "../node/server/spool.js";
import { type Tokens, randomToken, storedTokens, tokensFrom } from "../node/server/tokens.js";
import { followed, interruption } from "./follow.js";
import { openBrowser } from "./open-browser.js";
import { say } from "./say.js";
import { UsageError, parseFlags, wholeNumber } from "./usage.js";

function tokensForThisRun(): Tokens {
  try {
    return storedTokens();
  } catch (error) {
    say(`${messageOf(error)} Hooks are off, and the URL holds for this run only.`);
    return tokensFrom(randomToken());
  }
}

async function listen(options: ServerOptions): Promise<Server> {
  try {
    return await startServer(options);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall !== "listen") throw error;
    const why = codeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be used: ${reasonOf(error)}`;
    throw new Error(`Port ${options.port} ${why}. Choose another with --port.`, { cause: error });
  }
}

async function keepInput(spool: Spool): Promise<void> {
  try {
    for await (const bytes of process.stdin) spool.append(bytes as Buffer, Date.now());
    say("Standard input has ended. The viewer stays up until Ctrl-C.");
  } catch (error) {
    if (codeOf(error) !== "ERR_STREAM_PREMATURE_CLOSE") say(`Cannot follow standard input: ${reasonOf(error)}.`);
  }
  spool.finish();
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    port: { type: "string" },
    "no-open": { type: "boolean" },
    session: { type: "string" },
    backfill: { type: "string" },
    sample: { type: "boolean" },
  });
  const { session, sample = false } = values;
  const port = values.port === undefined ? DEFAULT_PORT : wholeNumber("port", values.port, HIGHEST_PORT);
  const backfillFiles = values.backfill === undefined ? undefined : wholeNumber("backfill", values.backfill);
  if (sample && positionals.length > 0) throw new UsageError("--sample takes no path.");
  const { paths, stdin, noFolders } = sample
    ? { paths: [], stdin: false, noFolders: false }
    : followed(positionals, session);
  if (noFolders) say("The viewer offers a sample run meanwhile.");

  const interrupted = interruption();
  const server = await listen({ port, tokens: tokensForThisRun(), paths, stdin, sample, session, backfillFiles });
  process.stdout.write(`${server.url}\n`);
  if (!values["no-open"]) openBrowser(server.launchUrl, () => say("Cannot open a browser. Open the URL yourself."));
  const input = server.stdin && keepInput(server.stdin);

  await interrupted;
  if (input) process.stdin.destroy();
  await input;
  await server.close();
  say("Stopped.");
  return 0;
}
