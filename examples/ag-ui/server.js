// Stands in for your AG-UI server: it serves the page, and plays a run in which a subagent asks for an approval.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const FILES = {
  "/": ["text/html", new URL("index.html", import.meta.url)],
  "/swarmlens.classic.js": [
    "text/javascript",
    createRequire(import.meta.url).resolve("swarmlens/swarmlens.classic.js"),
  ],
};

const by = (subagentRunId, events) => events.map((event) => ({ ...event, subagentRunId }));
const say = (messageId, delta) => ({ type: "TEXT_MESSAGE_CHUNK", messageId, delta });
const result = (toolCallId, content) => ({ type: "TOOL_CALL_RESULT", messageId: toolCallId, toolCallId, content });
const start = (name) => ({ type: "SUBAGENT_STARTED", name, parentToolCallId: `call-${name}` });
const call = (toolCallId, toolCallName, input) => [
  { type: "TOOL_CALL_START", toolCallId, toolCallName },
  { type: "TOOL_CALL_ARGS", toolCallId, delta: JSON.stringify(input) },
  { type: "TOOL_CALL_END", toolCallId },
];

const FIRST_RUN = [
  ...call("call-counter", "counter", { prompt: "Count the orders" }),
  ...call("call-cleaner", "cleaner", { prompt: "Remove the old exports" }),
  ...by("counter", [start("counter")]),
  ...by("cleaner", [start("cleaner"), ...call("remove", "remove_folder", { path: "exports" })]),
  ...by("counter", [say("count", "There are 42 orders."), { type: "SUBAGENT_FINISHED" }]),
  result("call-counter", "There are 42 orders."),
  ...by("cleaner", [{ type: "SUBAGENT_FINISHED", outcome: { type: "suspended", interruptIds: ["removal"] } }]),
];
const INTERRUPT = { id: "removal", reason: "tool_call", toolCallId: "remove", subagentRunId: "cleaner" };
const RESUMED_RUN = [
  ...by("cleaner", [start("cleaner"), result("remove", "Removed."), say("gone", "They are gone.")]),
  ...by("cleaner", [{ type: "SUBAGENT_FINISHED" }]),
  result("call-cleaner", "They are gone."),
  say("answer", "The shop is tidy, and has 42 orders."),
];

async function play({ threadId, runId, resume }, response) {
  const outcome = resume ? { type: "success" } : { type: "interrupt", interrupts: [INTERRUPT] };
  const events = [
    { type: "RUN_STARTED", threadId, runId },
    ...(resume ? RESUMED_RUN : FIRST_RUN),
    { type: "RUN_FINISHED", threadId, runId, outcome },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    response.write(`data: ${JSON.stringify({ ...event, timestamp: Date.now() })}\n\n`);
    await setTimeout(100);
  }
  response.end();
}

export const server = createServer((request, response) => {
  const [type, file] = FILES[request.url] ?? [];
  if (request.method === "POST") {
    json(request)
      .then((input) => play(input, response))
      .catch(() => response.writeHead(400).end());
  } else if (file) response.writeHead(200, { "content-type": type }).end(readFileSync(file));
  else response.writeHead(404).end();
});
