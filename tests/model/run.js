// One small run in each of Claude Code's formats, as the text of its files.
import { T0, iso } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import * as records from "./records.js";

const { dated, notification, post, pre, prompt, sessionEnd, start, stop, streamed } = records;

export const RESULT = 'Found "it" in café\\ 🛒\n{done}';

function files() {
  const session = new SessionFiles("s");
  const details = { status: "async_launched", agentId: "a" };
  session.main
    .prompt(0, "Fix the cart 🛒")
    .reply(1000, [toolUse("c", "Agent", { description: "Search", prompt: "Dig" })])
    .result(1010, "c", "Launched", { details });
  session.workflow(2000, "w", "Audit")("m", "scan:cart", "Scan").prompt(2100, "Scan").fail(2200, "API Error");
  session.main.prompt(6000, notification("a", "completed", "Found it")).answer(7000, "Fixed");
  session
    .subagent("a", { agentType: "Explore", toolUseId: "c" })
    .prompt(1005, "Dig")
    .reply(3000, [{ type: "text", text: "Looking" }, toolUse("t", "Grep", { pattern: "}{" })])
    .result(4000, "t", "No such file", { isError: true })
    .answer(5000, RESULT);
  return session.sources().map(({ source, bytes }) => ({
    source,
    records: String(bytes)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  }));
}

const hooks = [prompt(), start("h"), pre("u", "Read", "h"), post("u", "Read", "h"), stop("h", RESULT), sessionEnd()];
const task = { task_id: "z", tool_use_id: "v", task_type: "local_agent", prompt: "Zip" };
const stream = [
  streamed("system", { subtype: "task_started", ...task }),
  streamed("system", { subtype: "task_notification", ...task, status: "completed", summary: "Zipped" }),
];

/** Sources with their records. */
export const RUN = [
  ...files(),
  { source: "hooks.jsonl", records: hooks.map((hook, index) => dated(1000 * index, { ...hook, session_id: "t" })) },
  { source: "stream.jsonl", records: stream.map((line) => ({ ...line, timestamp: iso(T0 + 500) })) },
];
