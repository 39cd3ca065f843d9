// `swarmlens hooks`: the settings that send a client's hooks to the viewer.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { devNull } from "node:os";
import path from "node:path";
import { originOf } from "../node/server/address.js";
import { stateFolder, storedTokens } from "../node/server/tokens.js";
import { fixedPort } from "./fixed-port.js";
import { say } from "./say.js";
import { UsageError, parseFlags } from "./usage.js";

const SHARED_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PermissionRequest",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "Interrupt",
  "PreCompact",
  "PostCompact",
  "SessionEnd",
];

const CLIENTS = new Map([
  [
    "claude-code",
    {
      events: [
        ...SHARED_EVENTS,
        "PostToolUseFailure",
        "PostToolBatch",
        "PermissionDenied",
        "Elicitation",
        "ElicitationResult",
        "Notification",
        "StopFailure",
        "TeammateIdle",
      ],
      advice: "Merge this into ~/.claude/settings.json.",
    },
  ],
  [
    "codex",
    { events: SHARED_EVENTS, advice: "Merge this into ~/.codex/hooks.json, then trust it with /hooks in Codex." },
  ],
]);

const HTTP_TIMEOUT_SECONDS = 5;
/** The most that Codex allows its `SessionEnd` and `Interrupt` hooks. */
const COMMAND_TIMEOUT_SECONDS = 3;
const CURL_TIMEOUT_SECONDS = 1;

/** The URL goes into a file that only the user can read, since other users can see a command line. */
function writeCurlConfig(url: string, port: number): string {
  const file = path.join(stateFolder(), `hook-${port}.curlrc`);
  const settings = {
    url,
    "data-binary": "@-",
    header: "Content-Type: application/json",
    noproxy: "*",
    "max-time": String(CURL_TIMEOUT_SECONDS),
    output: devNull,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  writeFileSync(file, `silent\n${lines.join("")}`, { mode: 0o600 });
  return file;
}

/** It prints nothing and exits with 0 whatever happens, so the client goes on as if there were no hook. */
function commandHook(url: string, port: number): object {
  const file = writeCurlConfig(url, port);
  if (spawnSync("curl", ["--version"]).error) say("These hooks need curl, which was not found. Install it first.");
  const command =
    process.platform === "win32"
      ? `curl.exe -q -K "${file}" || exit 0`
      : `curl -q -K '${file.replaceAll("'", "'\\''")}' >/dev/null 2>&1 || exit 0`;
  return { type: "command", command, timeout: COMMAND_TIMEOUT_SECONDS };
}

function print(events: string[], hook: object): void {
  const hooks = Object.fromEntries(events.map((event) => [event, [{ hooks: [hook] }]]));
  process.stdout.write(`${JSON.stringify({ hooks }, null, 2)}\n`);
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    port: { type: "string" },
    global: { type: "boolean" },
    client: { type: "string", default: "claude-code" },
  });
  if (positionals.length > 0) throw new UsageError("hooks takes no path. See swarmlens --help.");
  const client = CLIENTS.get(values.client);
  if (!client) throw new UsageError(`--client must be one of: ${[...CLIENTS.keys()].join(", ")}.`);
  const port = fixedPort(values.port);
  const url = `${originOf(port)}/hook?token=${storedTokens().hooks}`;

  // Only Claude Code can send a hook over HTTP by itself, and it does not send `SessionStart` that way.
  if (values.global || values.client !== "claude-code") {
    print(client.events, commandHook(url, port));
    say(client.advice);
  } else {
    const events = client.events.filter((event) => event !== "SessionStart");
    print(events, { type: "http", url, timeout: HTTP_TIMEOUT_SECONDS });
    say("Save this and pass it to claude --settings while the viewer runs. For ~/.claude/settings.json, add --global.");
  }
  return 0;
}
