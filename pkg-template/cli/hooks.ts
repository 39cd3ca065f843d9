// `swarmlens hooks`: the Claude Code settings that send hooks to the viewer.
import { DEFAULT_PORT, HIGHEST_PORT, originOf } from "../node/server/address.js";
import { storedTokens } from "../node/server/tokens.js";
import { say } from "./say.js";
import { UsageError, parseFlags, wholeNumber } from "./usage.js";

/** Claude Code does not send `SessionStart` over HTTP. The session is known from its first other event. */
const EVENTS = [
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "PermissionRequest",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "PreCompact",
  "PostCompact",
  "SessionEnd",
];
const TIMEOUT_SECONDS = 5;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { port: { type: "string" } });
  if (positionals.length > 0) throw new UsageError("hooks takes no path. See swarmlens --help.");
  const port = values.port === undefined ? DEFAULT_PORT : wholeNumber("port", values.port, HIGHEST_PORT);
  if (port === 0) throw new UsageError("Hooks need a fixed port, not 0.");

  const hook = { type: "http", url: `${originOf(port)}/hook?token=${storedTokens().hooks}`, timeout: TIMEOUT_SECONDS };
  const hooks = Object.fromEntries(EVENTS.map((event) => [event, [{ hooks: [hook] }]]));
  process.stdout.write(`${JSON.stringify({ hooks }, null, 2)}\n`);
  say("Merge this into ~/.claude/settings.json, or save it and pass it to claude --settings.");
  return 0;
}
