// `swarmlens [PATH...]`: the viewer.
import path from "node:path";
import { addAbortSignal } from "node:stream";
import { setFlagsFromString } from "node:v8";
import { messageOf } from "../model/errors.js";
import { codeOf, reasonOf } from "../node/errors.js";
import { followUrl, shownUrl } from "../node/remote.js";
import { DEFAULT_PORT, HIGHEST_PORT } from "../node/server/address.js";
import { Input } from "../node/server/input.js";
import { type Server, type ServerOptions, startServer } from "../node/server/server.js";
import { randomToken, stateFolder, storedTokens, tokensFrom } from "../node/server/tokens.js";
import { DEFAULT_BACKFILL_BYTES, followed, ignoreInput, interruption, waitingFor } from "./follow.js";
import { openBrowser } from "./open-browser.js";
import { readPrices } from "./price-file.js";
import { say } from "./say.js";
import { UsageError, parseFlags, wholeNumber } from "./usage.js";

function storedState(): Pick<ServerOptions, "tokens" | "receivedFolder"> {
  try {
    return { tokens: storedTokens(), receivedFolder: path.join(stateFolder(), "received") };
  } catch (error) {
    say(`${messageOf(error)} Hooks are off, and the URL holds for this run only.`);
    return { tokens: tokensFrom(randomToken()), receivedFolder: null };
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

/** An input, and how to get its bytes until `signal` aborts. */
interface Stream {
  input: Input;
  open: (signal: AbortSignal) => AsyncIterable<Uint8Array>;
  /** Begins a sentence about it. */
  subject: string;
}

const standardInput = (): Stream => ({
  input: new Input("standard input", "stdin", say),
  open: (signal) => addAbortSignal(signal, process.stdin),
  subject: "Standard input",
});

function streamAt(url: URL): Stream {
  const name = shownUrl(url);
  const input = new Input(name, "url", say);
  input.setState("connecting", null);
  const onWait = (reason: string | null): void =>
    reason === null ? input.setState("open", null) : input.setState("connecting", waitingFor(name, reason));
  return { input, open: (signal) => followUrl(url, signal, onWait), subject: name };
}

async function keep({ input, open, subject }: Stream, signal: AbortSignal): Promise<void> {
  try {
    for await (const bytes of open(signal)) input.take(bytes);
    if (!signal.aborted) await input.end("ended", `${subject} has ended. The viewer stays up until Ctrl-C.`);
  } catch (error) {
    if (!signal.aborted) await input.end("failed", `Cannot follow ${input.status.name}: ${reasonOf(error)}.`);
  }
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    port: { type: "string" },
    "no-open": { type: "boolean" },
    session: { type: "string" },
    backfill: { type: "string" },
    "backfill-bytes": { type: "string" },
    sample: { type: "boolean" },
    prices: { type: "string" },
  });
  const { session, sample = false } = values;
  const port = values.port === undefined ? DEFAULT_PORT : wholeNumber("port", values.port, HIGHEST_PORT);
  const backfillFiles = values.backfill === undefined ? undefined : wholeNumber("backfill", values.backfill);
  const backfillBytes = wholeNumber("backfill-bytes", values["backfill-bytes"] ?? String(DEFAULT_BACKFILL_BYTES));
  const prices = values.prices === undefined ? undefined : readPrices(values.prices);
  if (sample && positionals.length > 0) throw new UsageError("--sample takes no path.");
  const { paths, urls, stdin, noFolders } = sample
    ? { paths: [], urls: [], stdin: false, noFolders: false }
    : followed(positionals, session);
  if (noFolders) say("The viewer offers a sample run meanwhile.");

  // Listing a large folder would grow V8's young generation for good, and the buffers of each replay would pile up in it.
  setFlagsFromString("--semi-space-growth-factor=1");
  const interrupted = interruption();
  const streams = [...(stdin ? [standardInput()] : []), ...urls.map(streamAt)];
  const inputs = streams.map(({ input }) => input);
  const following = { paths, inputs, stdin, sample, session, backfillFiles, backfillBytes, prices };
  const server = await listen({ port, ...storedState(), ...following });
  process.stdout.write(`${server.url}\n`);
  if (!values["no-open"]) openBrowser(server.launchUrl, () => say("Cannot open a browser. Open the URL yourself."));

  const stop = new AbortController();
  if (!stdin) ignoreInput(stop.signal);
  const reading = streams.map((stream) => keep(stream, stop.signal));
  void server.warnings().then((warnings) => stop.signal.aborted || warnings.forEach((each) => say(each)));

  await interrupted;
  stop.abort();
  await Promise.all(reading);
  await server.close();
  say("Stopped.");
  return 0;
}
