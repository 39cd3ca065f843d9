import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, T0, assertHas, openModel, tokens } from "../support/model.js";
import * as codex from "./records/codex.js";

const { activity, call, childMeta, collab, counts, done, event, mail, meta, output, prompt, say, tokenCount, turn } =
  codex;
const [TOP, CHILD, GRANDCHILD] = [codex.uuid(0), codex.uuid(5000), codex.uuid(6000)];
const PATH = "/root/pears";

const opening = [meta(0, TOP), ...turn(10), ...prompt(20, "Survey the orchard.")];
const spawnV2 = [
  call(4990, "c1", "spawn_agent", { task_name: "pears", message: "Count the pears." }),
  activity(5000, "started", "c1", CHILD, PATH),
  output(5005, "c1", { task_name: PATH }),
];
const spawnV1 = [
  call(4990, "c1", "spawn_agent", { message: "Count the pears.", agent_type: "explorer" }),
  collab(5000, "spawn_agent", "c1", CHILD, "pending_init"),
  output(5005, "c1", { agent_id: CHILD, nickname: "Noether" }),
];
const childOpening = [
  childMeta(5000, CHILD, { parent: TOP, session_id: TOP, path: PATH }),
  ...turn(5010),
  mail(5020, "NEW_TASK", "/root", PATH, "Count the pears."),
];

async function read(t, ...files) {
  const model = await openModel(t);
  model.at(2 * HOUR);
  files.forEach((records, index) => model.file(`rollout-${index}.jsonl`, records));
  return model;
}

describe("a Codex thread", () => {
  test("is a session whose messages show once, without the client's context", async (t) => {
    const model = await openModel(t);
    const context = codex.userText(15, "<environment_context>zsh</environment_context>");
    model.feed(30, [...opening, context, call(30, "c0", "exec_command", { cmd: "ls trees" })]);
    assertHas(model.agent(TOP), { kind: "main", status: "running", currentTool: "exec_command", model: "gpt-5.5" });
    model.feed(60, [output(40, "c0", "pear"), ...say(50, "One tree."), done(60, "One tree.")]);
    assert.equal(model.agent(TOP).status, "idle");
    assert.deepEqual(
      model.swarm.history(model.agent(TOP).id).items.map(({ preview }) => preview),
      ["Survey the orchard.", "ls trees", "pear", "One tree."],
    );
    assertHas(model.swarm.getSnapshot().sessions[0], { id: TOP, cwd: "/srv/orchard", permissionMode: "never" });
  });

  test("has its prompts read from completed items too", async (t) => {
    const message = codex.completedItem(20, "UserMessage", { content: [{ type: "text", text: "Prune." }] });
    const model = await read(t, [meta(0, TOP), ...turn(10), codex.userText(20, "Prune."), message]);
    assert.deepEqual(model.history(TOP), ["prompt: Prune."]);
  });

  test("is refused without its first record", async (t) => {
    const model = await read(t, opening.slice(1));
    assert.deepEqual(model.swarm.getSnapshot().agents, []);
    assert.ok(model.problems().includes("missing-id"));
  });

  test("is told from the next when files are joined", async (t) => {
    const child = [...childOpening, done(6000, "Nine.")];
    const model = await read(t, [...child, ...opening, ...spawnV2, ...child]);
    assertHas(model.agent(CHILD), { status: "completed", toolCount: 0, spawnToolUseId: "c1", runs: 1 });
    assert.equal(model.agent(TOP).toolCount, 1);
  });

  test("that the client runs for itself is internal", async (t) => {
    const source = { subagent: { other: "guardian" } };
    const model = await read(t, opening, [meta(5000, CHILD, { source, parent_thread_id: TOP }), ...turn(5010)]);
    assertHas(model.agent(CHILD), { kind: "internal", type: "guardian", sessionId: TOP });
  });
});

describe("a Codex child", () => {
  test("outlives its spawning call and its parent's turn", async (t) => {
    const model = await openModel(t);
    model.feed(5030, [...opening, ...spawnV2, done(5030, "Asked.")], "parent");
    model.feed(5030, childOpening, "child");
    const expected = { name: "pears", taskPreview: "Count the pears.", spawnToolUseId: "c1", background: true };
    assertHas(model.agent(CHILD), { status: "running", ...expected });
    model.feed(9000, [...say(8990, "Nine."), done(9000, "Nine.")], "child");
    assertHas(model.agent(CHILD), { status: "completed", resultPreview: "Nine.", endedAt: T0 + 9000, attempts: 1 });
  });

  test("whose first line is lost is found by its file's name, and joins the parent that spawned it", async (t) => {
    const own = [...turn(5010), call(5020, "c2", "exec_command"), output(5030, "c2", "4"), done(5040, "Four.")];
    const files = [
      ["top.jsonl", [...opening, ...spawnV1]],
      [`rollout-2026-03-01T14-00-05-${CHILD}.jsonl`, own],
    ];
    for (const order of [files, files.toReversed()]) {
      const model = await openModel(t);
      for (const [source, records] of order) model.file(source, records);
      assert.equal(model.swarm.getSnapshot().agents.length, 2);
      assertHas(model.agent(CHILD), { sessionId: TOP, status: "completed", toolCount: 1, resultPreview: "Four." });
    }
  });

  test("is named by its task, not its nickname", async (t) => {
    const model = await read(t, [...opening, ...spawnV1], [childMeta(5000, CHILD, { parent: TOP })]);
    assertHas(model.agent(CHILD), { name: "Count the pears.", type: "explorer" });
  });

  test("shows no task that the service encrypted", async (t) => {
    const model = await read(t, [childOpening[0], ...turn(5010), mail(5020, "NEW_TASK", "/root", PATH, "gAAAAABq")]);
    assertHas(model.agent(CHILD), { name: "pears", taskPreview: null });
  });

  const ownEndings = [
    ["an error in task_complete", [done(6000, null, "over quota")], { status: "failed", error: "over quota" }],
    ["an error event", [event(5900, "error", { message: "over quota" }), done(6000, null)], { status: "failed" }],
    ["turn_aborted", [event(6000, "turn_aborted", { reason: "interrupted" })], { status: "stopped" }],
    [
      "turn_aborted, though a command ends later",
      [event(6000, "turn_aborted"), codex.completedItem(16_000, "CommandExecution", { status: "failed" }, 5500)],
      { status: "stopped", endedAt: T0 + 6000, failedToolCount: 0 },
    ],
    ["silence", [], { status: "abandoned" }],
  ];
  for (const [name, records, expected] of ownEndings) {
    test(`ends by ${name}`, async (t) => {
      assertHas((await read(t, [...childOpening, ...records])).agent(CHILD), expected);
    });
  }

  const nine = { completed: "Nine." };
  const completed = { status: "completed", resultPreview: "Nine." };
  const failed = { status: "failed", error: "over quota" };
  const errorMail = "Agent errored: over quota\n\nThis agent's turn failed. Give it another task.";
  const reports = [
    ["mail", spawnV2, mail(7000, "FINAL_ANSWER", PATH, "/root", "Nine."), completed],
    ["mail about an error", spawnV2, mail(7000, "FINAL_ANSWER", PATH, "/root", errorMail), failed],
    ["an activity", spawnV2, activity(7000, "completed", "a", CHILD, PATH), { status: "completed" }],
    ["an interruption", spawnV2, activity(7000, "interrupted", "c2", CHILD, PATH), { status: "stopped" }],
    ["a wait", spawnV1, collab(7000, "wait", "c2", CHILD, nine), completed],
    ["an older wait", spawnV1, event(7000, "collab_waiting_end", { statuses: { [CHILD]: nine } }), completed],
    ["a notification", spawnV1, codex.notification(7000, CHILD, { errored: "over quota" }), failed],
    ["a close after its end", spawnV1, collab(7000, "close_agent", "c2", CHILD, nine), completed],
    [
      "a close while it runs",
      spawnV1,
      event(7000, "collab_close_end", { receiver_thread_id: CHILD, status: "running" }),
      { status: "stopped" },
    ],
  ];
  for (const [name, spawn, report, expected] of reports) {
    test(`whose file is missing ends by ${name} in its parent's`, async (t) => {
      assertHas((await read(t, [...opening, ...spawn, report])).agent(CHILD), { spawnToolUseId: "c1", ...expected });
    });
  }

  test("is not ended by a prompt or an output that looks like a notification", async (t) => {
    const model = await openModel(t);
    const typed = { ...codex.notification(7000, CHILD, nine), metadata: { user_input_order: 1 } };
    model.feed(7100, [...opening, ...spawnV1, typed, output(7100, "c9", typed.payload.content[0].text)]);
    assert.equal(model.agent(CHILD).status, "running");
  });

  test("completes once, though its parent is told five times", async (t) => {
    const model = await openModel(t);
    model.feed(5010, [...opening, ...spawnV1]);
    const waited = [collab(7000, "wait", "c2", CHILD, nine), output(7001, "c2", { status: { [CHILD]: nine } })];
    model.feed(7002, [call(6000, "c2", "wait_agent"), ...waited, codex.notification(7002, CHILD, nine)]);
    const closed = [collab(20_000, "close_agent", "c3", CHILD, nine), output(20_001, "c3", { previous_status: nine })];
    model.feed(20_001, [call(19_000, "c3", "close_agent"), ...closed]);
    model.at(60_000);
    assert.equal(model.fired("subagent:completed").length, 1);
    assert.equal(model.agent(CHILD).endedAt, T0 + 7000);
  });

  test("that gets a follow-up is not ended by the late mail about its first task", async (t) => {
    const model = await openModel(t);
    model.feed(6000, [...opening, ...spawnV2, activity(6000, "completed", "a", CHILD, PATH)]);
    const followUp = [call(20_000, "c2", "followup_task"), activity(20_010, "interacted", "c2", CHILD, PATH)];
    model.feed(20_020, [...followUp, mail(20_020, "FINAL_ANSWER", PATH, "/root", "Nine.")]);
    assertHas(model.agent(CHILD), { status: "running", runs: 2 });
    model.feed(30_000, mail(30_000, "FINAL_ANSWER", PATH, "/root", "Ten."));
    assertHas(model.agent(CHILD), { status: "completed", resultPreview: "Ten.", runs: 2, attempts: 1 });
  });

  test("is not reopened by a message that starts no turn", async (t) => {
    const message = [call(20_000, "c2", "send_message"), activity(20_010, "interacted", "c2", CHILD, PATH)];
    const model = await read(t, [...opening, ...spawnV2, ...message], [...childOpening, done(6000, "Nine.")]);
    assertHas(model.agent(CHILD), { status: "completed", runs: 1 });
  });

  test("is not made by a refused spawn with the same task", async (t) => {
    const refused = [call(100, "c0", "spawn_agent", { message: "Count the pears." }), output(110, "c0", "No forks.")];
    const spawned = event(5000, "collab_agent_spawn_end", { call_id: "c1", new_thread_id: CHILD });
    const model = await read(t, [...opening, ...refused, spawnV1[0], spawned]);
    assert.deepEqual(
      model.subagents().map(({ spawnToolUseId }) => spawnToolUseId),
      ["c1"],
    );
    assert.equal(model.agent(TOP).failedToolCount, 1);
  });

  test("of a child finds its session when the client does not name it", async (t) => {
    const grandchild = [childMeta(6000, GRANDCHILD, { parent: CHILD, depth: 2 }), ...turn(6010), done(7000, "Two.")];
    const model = await read(t, grandchild, [childMeta(5000, CHILD, { parent: TOP })], opening);
    assertHas(model.agent(GRANDCHILD), { sessionId: TOP, depth: 2, status: "completed" });
    assert.equal(model.parentOf(GRANDCHILD), CHILD);
    assert.equal(model.swarm.getSnapshot().sessions.length, 1);
  });
});

describe("a Codex fork leaves out the history that it copied", () => {
  const copy = [
    meta(5000, TOP),
    ...turn(5000, 10),
    ...prompt(5000, "Survey the orchard."),
    call(5000, "c0", "exec_command"),
    tokenCount(5000, counts(900, 90)),
    event(5000, "turn_aborted"),
  ];
  const inheritedTotal = tokenCount(5015, counts(900, 90));
  const work = [...say(5900, "Nine."), tokenCount(5950, counts(100, 10), counts(1000, 100)), done(6000, "Nine.")];
  const own = [...turn(5010), inheritedTotal, ...work];
  const fork = (fields) => childMeta(5000, CHILD, { parent: TOP, path: PATH, forked_from_id: TOP, ...fields });
  const withoutTurnIds = (records) => records.map((it) => ({ ...it, payload: { ...it.payload, turn_id: "1" } }));
  const files = {
    "by ordinal": codex.numbered(
      withoutTurnIds([fork({ subagent_history_start_ordinal: 1 + copy.length }), ...copy, ...own]),
    ),
    "by the ids of turns": [fork(), ...copy, ...own],
    "by the starts of turns": withoutTurnIds([fork(), ...copy, ...own]),
    "by the mail that is addressed to it": [fork(), ...copy, mail(5020, "NEW_TASK", "/root", PATH, ""), ...work],
    "with no second session_meta": [fork(), ...copy.slice(1), ...own],
    "when it does not say that it is one": [fork({ forked_from_id: undefined }), ...copy.slice(1), ...own],
    "when only the total is copied": [fork(), ...own],
    "when it is delivered twice": [fork(), ...copy, ...own, fork(), ...copy, ...own],
  };
  for (const [name, records] of Object.entries(files)) {
    test(name, async (t) => {
      const model = await read(t, records);
      assertHas(model.agent(CHILD), { status: "completed", toolCount: 0, tokens: tokens(100, 10), runs: 1 });
      assertHas(model.agent(TOP), { eventCount: 0, tokens: null });
      assert.ok(!model.history(CHILD).includes("prompt: Survey the orchard."));
    });
  }

  test("when the user made it, and it is a session of its own", async (t) => {
    const model = await read(t, [meta(5000, CHILD, { forked_from_id: TOP }), ...copy, ...own]);
    assertHas(model.agent(CHILD), { kind: "main", toolCount: 0, tokens: tokens(100, 10) });
  });
});

describe("Codex's tokens", () => {
  const [first, second, total] = [counts(1000, 10, 600, 100), counts(2000, 20, 1500), counts(3000, 30, 2100, 100)];
  const counted = [tokenCount(100, first), tokenCount(200, second, total)];
  const recorded = [codex.usageRecord(90, "r1", first), counted[0], codex.usageRecord(190, "r2", second), counted[1]];
  const cases = {
    token_count: [counted],
    "token_count when it is null or repeated": [
      [event(50, "token_count", { info: null }), ...counted, ...turn(300), tokenCount(310, second, total)],
    ],
    "records that token_count repeats": [recorded],
    "a thread that a newer client resumed": [[counted[0], ...turn(150), ...recorded.slice(2)]],
    "a thread that an older client resumed": [[...recorded.slice(0, 2), ...turn(150), counted[1]]],
    "token_count in a file that is delivered twice": [counted, counted],
    "records in a file that is delivered twice": [recorded, recorded],
  };
  for (const [name, files] of Object.entries(cases)) {
    test(`count each reply once, without the cache, from ${name}`, async (t) => {
      const model = await read(t, ...files.map((records) => [...opening, ...records]));
      assert.deepEqual(model.agent(TOP).tokens, tokens(800, 30, 2100, 100));
      assert.equal(model.agent(TOP).tokensByModel[0].model, "gpt-5.5");
    });
  }
});

describe("a Codex tool call", () => {
  const command = call(100, "c1", "exec_command", { cmd: "make" });
  const script = (at, id) => codex.item(at, "custom_tool_call", { call_id: id, name: "exec", input: "await run()" });
  const failure = (id, started) => codex.completedItem(150, "CommandExecution", { id, status: "failed" }, started);
  const cases = [
    ["an exit code of 0", [command], codex.commandOutput(0, "Process exited with code 1"), "ok"],
    ["another exit code", [command], codex.commandOutput(2), "error"],
    ["an exit code in JSON", [command], { output: "", metadata: { exit_code: 2 } }, "error"],
    ["an exit code of 0 as a decimal", [command], '{"output":"","metadata":{"exit_code":0.0}}', "ok"],
    ["a failed item", [command, failure("c1", 110)], "", "error"],
    ["a failed patch", [command, event(150, "patch_apply_end", { call_id: "c1", success: false })], "", "error"],
    ["an abort", [command], "aborted by user after 1.0s", "interrupted"],
    ["a script that threw", [script(100, "c1")], "Script failed\nOutput:\n", "error"],
    ["a failed command in its script", [script(100, "c1"), failure("exec-1", 110)], "Script completed", "error"],
    ["an earlier script's command", [script(100, "c1"), failure("exec-1", 50)], "Script completed", "ok"],
    ["a command in one of two scripts", [script(90, "c0"), script(100, "c1"), failure("exec-1", 110)], "", "ok"],
  ];
  for (const [name, records, result, status] of cases) {
    test(`is ${status} after ${name}`, async (t) => {
      const model = await read(t, [...opening, ...records, output(200, "c1", result)]);
      assert.equal(model.swarm.history(model.agent(TOP).id).items.at(-1).toolStatus, status);
    });
  }

  test("that the service runs is over at once", async (t) => {
    const model = await openModel(t);
    const search = codex.item(100, "web_search_call", { status: "completed", action: { query: "pear blight" } });
    model.feed(100, [...opening, search]);
    assertHas(model.agent(TOP), { toolCount: 1, currentTool: null });
    assertHas(model.swarm.history(model.agent(TOP).id).items[1], { toolName: "web_search", preview: "pear blight" });
  });
});
