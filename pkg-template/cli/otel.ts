// `swarmlens otel`: the variables that point an OpenTelemetry exporter at the viewer.
import { originOf } from "../node/server/address.js";
import { TOKEN_HEADER } from "../node/server/guard.js";
import { storedTokens } from "../node/server/tokens.js";
import { fixedPort } from "./fixed-port.js";
import { say } from "./say.js";
import { UsageError, parseFlags } from "./usage.js";

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { port: { type: "string" } });
  if (positionals.length > 0) throw new UsageError("otel takes no path. See swarmlens --help.");
  const variables = {
    OTEL_TRACES_EXPORTER: "otlp",
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/protobuf",
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${originOf(fixedPort(values.port))}/v1/traces`,
    OTEL_EXPORTER_OTLP_TRACES_HEADERS: `${TOKEN_HEADER}=${storedTokens().hooks}`,
  };
  for (const [name, value] of Object.entries(variables)) process.stdout.write(`${name}=${value}\n`);
  say("Set these where the agent runs, as in: env $(swarmlens otel) python agent.py");
  say("Claude Code also needs CLAUDE_CODE_ENABLE_TELEMETRY=1 and CLAUDE_CODE_ENHANCED_TELEMETRY_BETA=1.");
  return 0;
}
