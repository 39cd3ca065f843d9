// `includeContent: false`. A marker is planted in every text and path, and must be nowhere in the bytes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SESSION, lines } from "../live/support/run.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import { open, readAll, samples } from "./support.js";

const MARKER = "Zq7secret";
/** The words and the folders of the samples' prompts, replies, inputs and outputs. */
const CONTENT =
  /Price the|It costs|Six euros|Count the trees|the roses|Tend the|Watered|menu\.md|6 €|\/srv\/|\/garden|\/codex\/|\/g\//g;

const figures = (swarm) =>
  swarm.getSnapshot().agents.map(({ id, parentId, status, startedAt, endedAt, toolCount, tokens }) => ({
    id,
    parentId,
    status,
    startedAt,
    endedAt,
    toolCount,
    tokens,
  }));

async function assertLeftOut(t, swarm) {
  assert.ok(Buffer.from(swarm.save()).includes(MARKER));
  const restore = swarm.save({ includeContent: false });
  assert.equal(
    Buffer.from(restore)
      .toString()
      .match(new RegExp(`.{0,20}${MARKER}.{0,20}`, "gs")),
    null,
  );
  assert.deepEqual(figures(await open(t, { restore })), figures(swarm));
}

for (const [format, text] of samples()) {
  test(`nothing is left of the content of ${format}`, async (t) => {
    const bytes = text.replace(CONTENT, `$&${MARKER}`);
    await assertLeftOut(t, await readAll(await open(t), [{ source: `/home/${MARKER}/log.jsonl`, bytes }]));
  });
}

test("nothing is left of any kind of content, whether it was read or came from the host", async (t) => {
  const say = (what) => `${what} ${MARKER}`;
  const files = new SessionFiles(SESSION);
  const { main } = files;
  main.prompt(0, say("prompt")).add(1, { type: "ai-title", aiTitle: say("title") });
  main.prompt(2, `<command-name>/review</command-name><command-args>${say("command")}</command-args>`);
  main.reply(10, [
    { type: "thinking", thinking: say("thought") },
    { type: "text", text: say("reply") },
  ]);
  main.reply(20, [toolUse("e", "Edit", { file_path: say("/path"), old_string: say("old"), new_string: say("new") })]);
  main.result(30, "e", say("tool error"), { isError: true });
  main.reply(40, [toolUse("q", "AskUserQuestion", { questions: [{ question: say("question") }] })]);
  main.result(50, "q", say("answer"));
  for (const [id, end] of [
    ["a1", "answer"],
    ["a2", "fail"],
  ]) {
    main.reply(60, [toolUse(`t${id}`, "Agent", { prompt: say(`task ${id}`) })]);
    const own = files.subagent(id, { toolUseId: `t${id}` }).prompt(70, say(`task ${id}`));
    own[end](80, say("result"));
  }
  main.lines.push(`{"${MARKER}`);
  const swarm = await open(t, {
    namer: ({ task }) => task,
    validate: () => ({ passed: false, message: say("verdict") }),
    nameGraceMs: 0,
    settleMs: 0,
  });
  await readAll(
    swarm,
    files.sources().map(({ source, bytes }) => ({ source: `${MARKER}/${source}`, bytes })),
  );
  const hook = { session_id: "live", agent_id: "h", cwd: say("/cwd") };
  swarm.ingest(
    lines(
      { ...hook, hook_event_name: "SubagentStart" },
      { ...hook, hook_event_name: "PermissionRequest", tool_name: "Bash", tool_input: { command: say("ls") } },
      { ...hook, hook_event_name: "SubagentStop", last_assistant_message: say("last") },
    ),
    { source: say("hooks"), owner: say("owner") },
  );
  swarm.tick();
  await new Promise(setImmediate);
  await assertLeftOut(t, swarm);
});
