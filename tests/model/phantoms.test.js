// Records and texts that only look like word of a subagent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import { streamed, streamedReply } from "./records.js";

const subagentIds = (model) => model.subagents().map(({ agentId }) => agentId);

test("the heartbeat of a long tool call makes no agent", async (t) => {
  const model = await openModel(t);
  model.feed(0, streamedReply("1", toolUse("b", "Bash", {})));
  const beat = { tool_use_id: "b-heartbeat-0", tool_name: "Bash", parent_tool_use_id: "b", heartbeat: true };
  model.feed(30_000, streamed("tool_progress", { uuid: "2", ...beat }));
  assert.deepEqual(subagentIds(model), []);
});

test("an agentId in another tool's result makes no agent", async (t) => {
  const model = await openModel(t);
  const session = new SessionFiles("s");
  session.main
    .reply(0, [toolUse("c", "mcp__crm__get_ticket", {})])
    .result(10, "c", "Open", { details: { agentId: "sales-7", status: "completed" } });
  model.files(session.sources());
  assert.deepEqual(subagentIds(model), []);
});

test("a nested subagent's answer is not a launch receipt", async (t) => {
  const model = await openModel(t);
  const session = new SessionFiles("s");
  const text = "Async agent launched successfully.\nagentId: ghost (internal ID)";
  session
    .subagent("p", { agentType: "Plan" })
    .prompt(0, "Plan")
    .reply(10, [toolUse("c", "Agent", { prompt: "Quote the log", run_in_background: false })])
    .result(90, "c", text);
  session.subagent("a", { agentType: "Explore", toolUseId: "c" }).prompt(20, "Quote the log").answer(80, text);
  model.files(session.sources());
  assert.deepEqual(subagentIds(model), ["p", "a"]);
});
