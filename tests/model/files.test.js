// The files that agents read and changed, and whole tool calls.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOUR, T0, iso, jsonl, openModel } from "../support/model.js";
import { SessionFiles, toolUse } from "../support/transcript.js";
import { post, pre } from "./records.js";

let calls = 0;

function use(agent, at, tool, path, isError) {
  const id = `call${++calls}`;
  agent.reply(at, [toolUse(id, tool, { file_path: path })]).result(at + 1, id, "Said", { isError });
}

/** Each run is an agent's id, its start, its end, and what it does in between. */
async function filesOf(t, runs, mainUses = []) {
  const files = new SessionFiles("s");
  files.main.prompt(0, "Go");
  for (const each of mainUses) use(files.main, ...each);
  for (const [id, start, end, ...uses] of runs) {
    const agent = files.subagent(id, { agentType: "Explore" }).prompt(start, id);
    for (const each of uses) use(agent, ...each);
    agent.answer(end, "Done");
  }
  const { swarm, at, files: read } = await openModel(t);
  at(HOUR);
  read(files.sources());
  const idOf = (ref) => swarm.agent(ref).agentId;
  return swarm.files("s").map(({ path, uses, conflicts }) => ({
    path,
    uses: uses.map(({ agentRef, action, failed }) => `${idOf(agentRef)} ${action}${failed ? " failed" : ""}`),
    conflicts: conflicts.map(({ agentRefs }) => agentRefs.map(idOf).toSorted().join("+")),
  }));
}

const conflictsOf = async (...args) => (await filesOf(...args)).flatMap(({ conflicts }) => conflicts);

test("agents that run together and change one file conflict, however they spell its path", async (t) => {
  const files = await filesOf(t, [
    ["a", 100, 500, [200, "Edit", "/home/dev/shop/cart.js"], [300, "Read", "tax.js"]],
    ["b", 400, 900, [800, "Write", "./src/../cart.js"], [850, "Edit", "tax.js"], [860, "Read", "gone.js", true]],
    ["c", 1000, 1200, [1100, "Edit", "cart.js"]],
  ]);
  assert.deepEqual(files, [
    { path: "/home/dev/shop/cart.js", uses: ["a edit", "b write", "c edit"], conflicts: ["a+b"] },
    { path: "/home/dev/shop/tax.js", uses: ["a read", "b edit"], conflicts: [] },
  ]);
});

test("a refused change conflicts with one that was made, and not with another that was refused", async (t) => {
  const runs = (firstFails) => [
    ["a", 100, 500, [200, "Write", "x", firstFails]],
    ["b", 100, 500, [300, "Write", "x", true]],
  ];
  assert.deepEqual((await filesOf(t, runs(false)))[0].uses, ["a write", "b write failed"]);
  assert.deepEqual([await conflictsOf(t, runs(false)), await conflictsOf(t, runs(true))], [["a+b"], []]);
});

test("a parent conflicts with its child only by a change while that runs", async (t) => {
  const withChangeAt = (at) => conflictsOf(t, [["a", 100, 500, [200, "Edit", "x"]]], [[at, "Edit", "x"]]);
  assert.deepEqual([await withChangeAt(50), await withChangeAt(300), await withChangeAt(600)], [[], ["a+s"], []]);
});

/** Each entry of a loaded file, as `readCall` gives it. */
async function callsIn(t, name, text) {
  const { swarm } = await openModel(t);
  await swarm.load(new File([text], name));
  const [{ id }] = swarm.getSnapshot().agents;
  return Promise.all(swarm.history(id).items.map((entry) => swarm.readCall(entry)));
}

test("a call is read whole from its start or its result", async (t) => {
  const [long, edits] = [
    "é\n".repeat(5000),
    [
      { old_string: "a", new_string: "b" },
      { old_string: "c", new_string: "" },
    ],
  ];
  const input = { file_path: "cart.js", edits };
  const { main } = new SessionFiles("s");
  main
    .prompt(0, "Go")
    .reply(1, [toolUse("c", "MultiEdit", input)])
    .result(2, "c", long);
  const edit = { path: "/home/dev/shop/cart.js", action: "edit", diff: null };
  const changes = [
    { ...edit, old: "a", new: "b" },
    { ...edit, old: "c", new: "" },
  ];
  const call = { name: "MultiEdit", input, output: long, edits: changes, whole: true };
  assert.deepEqual(await callsIn(t, "s.jsonl", main.lines.join("\n")), [null, call, call]);
});

test("a patch of Codex has the same shape", async (t) => {
  const input = "*** Begin Patch\n*** Update File: cart.js\n@@\n-a\n+b\n*** Delete File: old.js\n*** End Patch";
  const line = (type, payload) => ({ timestamp: iso(T0), type, payload });
  const records = [
    line("session_meta", { id: "01a2ae00-0000-7000-8000-000000000001", cwd: "/w", source: "cli" }),
    line("response_item", { type: "custom_tool_call", call_id: "c", name: "apply_patch", input }),
    line("response_item", { type: "custom_tool_call_output", call_id: "c", output: "Success." }),
  ];
  const [call] = await callsIn(t, "saved.jsonl", jsonl(records));
  assert.deepEqual([call.input, call.output, call.whole], [input, "Success.", true]);
  const edits = call.edits.map(({ path, action, diff }) => [path, action, diff?.trim()]);
  assert.deepEqual(edits, [
    ["/w/cart.js", "edit", "@@\n-a\n+b"],
    ["/w/old.js", "delete", undefined],
  ]);
});

test("a call whose records are out of reach is null", async (t) => {
  const { swarm, feed, agent } = await openModel(t);
  feed(0, [pre("c", "Read"), post("c", "Read")]);
  assert.equal(await swarm.readCall(swarm.history(agent("s").id).items[0]), null);
});
