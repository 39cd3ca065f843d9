// What a model knows with no hooks, from a client's files and its process.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { watch } from "swarmlens/node";
import { START, SessionFiles, toolUse, uuid, writeSources } from "../support/transcript.js";
import { Command } from "./support/command.js";
import { put, tempFolder } from "./support/files.js";
import { Mirror } from "./support/mirror.js";
import { startClient } from "./support/processes.js";
import { SESSION, newSwarm, subagentsOf } from "./support/run.js";
import { whenModel } from "./support/waiting.js";

const HOUR = 3_600_000;
const PROMPT_OPEN = { status: "waiting", waitingFor: "permission prompt" };

/** A `.claude` folder whose one session has a background subagent that has just made a call. */
function sessionAtWork(t) {
  const folder = path.join(tempFolder(t), ".claude");
  const at = Date.now() - START - 1000;
  const files = new SessionFiles(SESSION);
  files.main.prompt(at, "Audit the shop.").answer(at + 100, "It is under way.");
  files
    .subagent("a1", { agentType: "Explore", description: "Count the orders", requestShape: "background" })
    .prompt(at + 50, "Count the orders.")
    .reply(at + 200, [toolUse("t1", "Bash", { command: "wc -l orders" })]);
  writeSources(folder, files.sources());
  return { folder, client: startClient(t, folder, SESSION) };
}

async function follow(t, folder, options) {
  const swarm = await newSwarm(t, { now: Date.now, ...options });
  const mirror = new Mirror();
  const files = watch(folder);
  t.after(files.close);
  swarm.connect(mirror.through(files));
  await mirror.replayed();
  return swarm;
}

const subagentIs = (swarm, status) =>
  whenModel(swarm, (snapshot) => subagentsOf(snapshot).find((it) => it.status === status));

test("a prompt shows as waiting and clears, and a killed client ends its agents at once", async (t) => {
  const { folder, client } = sessionAtWork(t);
  client.say({ status: "busy" });
  const swarm = await follow(t, folder);
  await subagentIs(swarm, "running");

  client.say(PROMPT_OPEN);
  const { kind, toolUseId, inferred } = (await subagentIs(swarm, "waiting")).attention;
  assert.deepEqual([kind, toolUseId, inferred], ["permission", "t1", true]);
  await subagentIs(await follow(t, folder), "waiting");
  client.say({ status: "busy" });
  assert.equal((await subagentIs(swarm, "running")).attention, null);

  client.say(PROMPT_OPEN);
  await subagentIs(swarm, "waiting");
  await client.kill();
  for (const model of [swarm, await follow(t, folder)]) {
    await subagentIs(model, "abandoned");
    const { sessions, agents, diagnostics } = model.getSnapshot();
    assert.deepEqual([agents[0].status, agents[0].endedAt - agents[0].startedAt], ["abandoned", 100]);
    assert.deepEqual([sessions.map(({ attentionCount }) => attentionCount), diagnostics], [[0], []]);
  }
});

test("a session whose client was killed long ago does not end when that is found out", async (t) => {
  const { folder, client } = sessionAtWork(t);
  client.say({ status: "busy" });
  await client.kill();
  const { sessions, agents } = (await follow(t, folder)).getSnapshot();
  assert.deepEqual([sessions[0].endedAt, agents[1].reason], [null, "session-ended"]);
});

test("silence abandons no agent of a client that runs", async (t) => {
  const { folder, client } = sessionAtWork(t);
  client.say({ status: "busy" });
  let skipped = 0;
  const swarm = await follow(t, folder, { now: () => Date.now() + skipped });
  skipped = 5 * HOUR;
  swarm.tick();
  assert.equal(subagentsOf(swarm.getSnapshot())[0].status, "running");
});

test("a session that another client resumes after a kill lives again, until that is killed too", async (t) => {
  const { folder, client } = sessionAtWork(t);
  client.say({ status: "busy" });
  let skipped = 0;
  const swarm = await follow(t, folder, { now: () => Date.now() + skipped });
  const mainIs = (status) => whenModel(swarm, ({ agents }) => agents[0].status === status);
  await client.kill();
  await mainIs("abandoned");

  const next = startClient(t, folder, SESSION);
  next.say({ status: "idle" });
  await mainIs("idle");
  const { main } = new SessionFiles(SESSION);
  main.prompt(Date.now() - START, "Go on.");
  const prompt = { ...JSON.parse(main.lines[0]), uuid: uuid(3) };
  put(folder, `projects/-home-dev-shop/${SESSION}.jsonl`, `${JSON.stringify(prompt)}\n`, { append: true });
  await mainIs("running");
  skipped = 5 * HOUR;
  swarm.tick();
  await mainIs("running");
  await next.kill();
  await mainIs("abandoned");
});

test("a restored model reads no transcript again, and learns that its client left meanwhile", async (t) => {
  const { folder, client } = sessionAtWork(t);
  const stateFile = client.say(PROMPT_OPEN);
  const earlier = await follow(t, folder);
  await subagentIs(earlier, "waiting");
  const restore = earlier.save();
  earlier.dispose();
  fs.rmSync(stateFile);
  await client.kill();

  const swarm = await newSwarm(t, { now: Date.now, restore });
  const mirror = new Mirror();
  swarm.connect(mirror.through(watch(folder, { resume: swarm.positions() })));
  await mirror.replayed();
  assert.deepEqual(mirror.sources(), [`swarmlens-process/${SESSION}`]);
  await subagentIs(swarm, "abandoned");
});

test("a stale state file and an index of names make no session of their own", async (t) => {
  const { folder, client } = sessionAtWork(t);
  client.say({ sessionId: uuid(1), status: "busy" });
  await client.kill();
  put(
    folder,
    "session_index.jsonl",
    `${JSON.stringify({ id: uuid(2), thread_name: "Old", updated_at: "2026-03-01T14:00:00Z" })}\n`,
  );
  assert.deepEqual(
    (await follow(t, folder)).getSnapshot().sessions.map(({ id }) => id),
    [SESSION],
  );
});

test("with no path and no hooks, the command tells of a wait and of a killed client", async (t) => {
  const { folder, client } = sessionAtWork(t);
  client.say({ status: "busy" });
  const command = new Command(t, ["tail", "--status"], { home: path.dirname(folder) });
  await command.when(() => command.stderr.includes("Following"));
  client.say(PROMPT_OPEN);
  await command.when(() => /"agent_id":"a1".*"to":"waiting".*"kind":"permission"/.test(command.stdout));
  await client.kill();
  await command.when(() => /"agent_id":"a1".*"to":"abandoned"/.test(command.stdout));
});
