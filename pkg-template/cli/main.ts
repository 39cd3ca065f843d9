#!/usr/bin/env node
// The `swarmlens` command. Each subcommand is imported only when it is called, which keeps start-up short.
import { readFileSync } from "node:fs";
import { messageOf } from "../model/errors.js";
import { UsageError } from "./usage.js";

const HELP = `Usage: swarmlens [PATH...] [--port N] [--no-open] [--session ID] [--backfill N]
                 [--backfill-bytes N] [--sample]
       swarmlens tail [PATH...] [--session ID] [--status]
       swarmlens hooks [--global] [--client claude-code|codex] [--port N]
       swarmlens otel [--port N]
       swarmlens report PATH... [--json] [--now TIME | --at TIME] [--session ID]
                        [--since WHEN] [--timing] [--fail-on STATUSES] [--max-cost USD]
       swarmlens usage [PATH...] [--since WHEN] [--until WHEN] [--by GROUPS] [--json]
       swarmlens export PATH... --format otlp|trace|markdown|html|saved [--session ID]
                        [--include-content] [--max-request-bytes N] [--now TIME]

  (none)   Show agents live in the browser
  tail     Print a JSON line as each subagent starts and completes
  hooks    Print the settings that send a client's hooks to the viewer
  otel     Print the variables that send OpenTelemetry traces to the viewer
  report   Print the agent tree, with status, duration, tools and tokens
  usage    Print tokens, cost and failures by day, project, model or type
  export   Write a run as OpenTelemetry spans, a trace, Markdown or a web page

A PATH is a file, a folder, or - for standard input. The viewer and tail also
take the URL of an event stream. With no PATH, they and usage read your
folders of Claude Code, Codex, Gemini CLI and Copilot CLI.

  --port N       The port on 127.0.0.1; 0 picks a free one (default: 4400)
  --no-open      Do not open a browser
  --session ID   Follow or report one session only
  --backfill N   Replay the newest N agent files first (default: 200)
  --backfill-bytes N
                 Replay at most N bytes of history (default: 128 MiB)
  --status       Make tail print every change of status or attention too
  --global       Print hooks that stay silent while the viewer is down
  --sample       Watch nothing, and play a made-up run
  --since WHEN, --until WHEN
                 An age such as 7d or 12h, or a date or time in your zone
  --timing       Make report show where the time went, and the critical path
  --by GROUPS    Any of day,project,session,model,type,producer (default: day)
  --fail-on STATUSES
                 Exit with 3 if an agent has one, such as failed,abandoned
  --max-cost USD Exit with 3 if the cost is higher, or is not wholly known
  --prices FILE  JSON prices by model, which come before the built-in ones
  --max-memory N The MiB that report, usage and export may fill (default: 1024)
  -h, --help     Print this text
  -v, --version  Print the version
`;

type Command = () => Promise<{ run: (args: string[]) => Promise<number> }>;

const COMMANDS = new Map<string, Command>([
  ["tail", () => import("./tail.js")],
  ["hooks", () => import("./hooks.js")],
  ["otel", () => import("./otel.js")],
  ["report", () => import("./report.js")],
  ["usage", () => import("./usage-table.js")],
  ["export", () => import("./export.js")],
]);

function version(): string {
  const manifest = readFileSync(new URL("../../package.json", import.meta.url), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}

async function main(args: string[]): Promise<number> {
  const flags = new Set(args.includes("--") ? args.slice(0, args.indexOf("--")) : args);
  if (flags.has("--help") || flags.has("-h") || args[0] === "help") {
    process.stdout.write(HELP);
    return 0;
  }
  if (flags.has("--version") || flags.has("-v")) {
    process.stdout.write(`${version()}\n`);
    return 0;
  }
  const command = COMMANDS.get(args[0] ?? "");
  return command ? (await command()).run(args.slice(1)) : (await import("./serve.js")).run(args);
}

// A reader such as `head` may leave before the output is over.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") console.error(`swarmlens: Cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  (await import("./say.js")).say(messageOf(error));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
