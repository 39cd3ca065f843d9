import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { watch } from "swarmlens/node";
import { uuid, writeSources } from "../support/transcript.js";
import { put, tempFolder } from "./support/files.js";
import { mirrorWatch } from "./support/mirror.js";
import { COMPRESSED, COMPRESSED_FILE, rollout, rolloutName } from "./support/rollouts.js";
import { hook, lines, runSources } from "./support/run.js";

const [OLD, MIDDLE, NEW] = [uuid(1), uuid(2), uuid(3)];

/** Three sessions of two agents each, and a journal in the oldest. Every file holds its own name. */
function threeSessions(folder) {
  const add = (name, minutesAgo) => put(folder, `projects/shop/${name}`, `${name}\n`, { minutesAgo });
  for (const [session, age] of [
    [OLD, 300],
    [MIDDLE, 200],
    [NEW, 100],
  ]) {
    add(`${session}.jsonl`, age + 5);
    for (const agent of [1, 2]) {
      add(`${session}/subagents/agent-a${agent}.jsonl`, age - agent);
      add(`${session}/subagents/agent-a${agent}.meta.json`, age + 5);
    }
  }
  add(`${OLD}/subagents/workflows/wf_1/journal.jsonl`, 300);
  add(`${OLD}/workflows/wf_1.json`, 300);
  return path.join(folder, "projects");
}

const agentFiles = (session, agent) =>
  ["jsonl", "meta.json"].map((ending) => `projects/shop/${session}/subagents/agent-a${agent}.${ending}`);
const main = (session) => `projects/shop/${session}.jsonl`;
const whole = (session) => [main(session), ...agentFiles(session, 1), ...agentFiles(session, 2)];
const JOURNALS = [
  `projects/shop/${OLD}/subagents/workflows/wf_1/journal.jsonl`,
  `projects/shop/${OLD}/workflows/wf_1.json`,
];

test("replays the newest agents with their sidecars and main transcripts, and every journal", async (t) => {
  const { mirror } = mirrorWatch(t, threeSessions(tempFolder(t)), { backfillFiles: 3 });
  const { omittedFiles } = await mirror.replayed();
  assert.deepEqual(mirror.sources(), [...whole(NEW), main(MIDDLE), ...agentFiles(MIDDLE, 2), ...JOURNALS].toSorted());
  assert.equal(omittedFiles, 4);
  assert.equal(mirror.chunks[0].status, "started");
  assert.ok(mirror.ofKind("data").every(({ live, optional }) => !live && optional));
});

test("replays a session without subagents as far back as the agents reach", async (t) => {
  const root = threeSessions(tempFolder(t));
  put(root, `shop/${uuid(4)}.jsonl`, "recent\n", { minutesAgo: 50 });
  put(root, `shop/${uuid(5)}.jsonl`, "ancient\n", { minutesAgo: 500 });
  const { mirror } = mirrorWatch(t, root, { backfillFiles: 2 });
  await mirror.replayed();
  assert.deepEqual(mirror.sources(), [...whole(NEW), main(uuid(4)), ...JOURNALS].toSorted());
});

test("lists every session, and opens one that was left out", async (t) => {
  const { files, mirror } = mirrorWatch(t, threeSessions(tempFolder(t)), { backfillFiles: 3 });
  await mirror.replayed();
  const summary = async () =>
    (await files.sessions()).map((each) => [each.id, each.project, each.files, each.omittedFiles]);
  assert.deepEqual(await summary(), [
    [NEW, "shop", 3, 0],
    [MIDDLE, "shop", 3, 1],
    [OLD, "shop", 3, 3],
  ]);

  const before = mirror.chunks.length;
  assert.equal(await files.open("no-such-session"), false);
  assert.equal(await files.open(OLD), true);
  assert.equal((await mirror.replayed(2)).omittedFiles, 1);
  const sent = mirror.chunks.slice(before + 1, -1);
  assert.deepEqual(sent.map(({ source }) => source).toSorted(), whole(OLD).toSorted());
  assert.ok(sent.every(({ live }) => !live));
  assert.deepEqual((await summary())[2], [OLD, "shop", 3, 0]);
});

test("a file that was left out and grows comes with its history first", async (t) => {
  const folder = tempFolder(t);
  const { mirror } = mirrorWatch(t, threeSessions(folder), { backfillFiles: 1 });
  await mirror.replayed();
  const [source, sidecar] = agentFiles(MIDDLE, 1);
  const history = fs.readFileSync(path.join(folder, source), "utf8");
  put(folder, source, "more\n", { append: true });
  await mirror.holds(source, `${history}more\n`);
  assert.equal(mirror.textSent(source, false), history);
  assert.equal(mirror.textSent(source, true), "more\n");
  assert.ok(mirror.bytes.has(sidecar) && mirror.bytes.has(main(MIDDLE)));
});

test("an old folder that is moved in is history, and the limit holds for it", async (t) => {
  const folder = tempFolder(t);
  const elsewhere = threeSessions(path.join(folder, "elsewhere"));
  const { mirror } = mirrorWatch(t, path.join(folder, "projects"), { backfillFiles: 2 });
  await mirror.replayed();
  fs.renameSync(elsewhere, path.join(folder, "projects"));
  assert.equal((await mirror.replayed(2)).omittedFiles, 6);
  assert.deepEqual(mirror.sources(), [...whole(NEW), ...JOURNALS].toSorted());
  assert.ok(mirror.ofKind("data").every(({ live }) => !live));
});

test("a watch of one session gets, lists and reads nothing of another", async (t) => {
  const folder = tempFolder(t);
  const { files, mirror } = mirrorWatch(t, threeSessions(folder), { session: MIDDLE });
  assert.equal((await mirror.replayed()).omittedFiles, 0);
  put(folder, main(NEW), "other\n", { append: true });
  put(folder, agentFiles(NEW, 3)[0], "other\n");
  put(folder, agentFiles(MIDDLE, 3)[0], "own\n");
  await mirror.holds(agentFiles(MIDDLE, 3)[0], "own\n");
  assert.deepEqual(mirror.sources(), [...whole(MIDDLE), agentFiles(MIDDLE, 3)[0]].toSorted());
  assert.deepEqual(
    (await files.sessions()).map(({ id }) => id),
    [MIDDLE],
  );
  assert.equal(await files.open(NEW), false);
  assert.equal(await files.read({ source: main(NEW), offset: 0, length: 4 }), null);
});

test("finds the session of an agent file that lies beside its main transcript", async (t) => {
  const root = path.join(tempFolder(t), "shop");
  const record = (sessionId) => `${JSON.stringify({ text: `"sessionId":"${OLD}"`, sessionId })}\n`;
  put(root, "agent-1.jsonl", record(NEW));
  put(root, "agent-2.jsonl", record(OLD));
  const { mirror } = mirrorWatch(t, root, { session: NEW });
  await mirror.replayed();
  assert.deepEqual(mirror.sources(), ["shop/agent-1.jsonl"]);
});

test("a Codex session takes in its threads at every depth, even one whose first line comes in two parts", async (t) => {
  const root = path.join(tempFolder(t), "sessions");
  const [top, child, grandchild, stranger, late] = [10, 11, 12, 13, 14].map(uuid);
  put(root, rolloutName(top), rollout(top));
  put(root, rolloutName(child), rollout(child, { parent: top }));
  put(root, rolloutName(grandchild), rollout(grandchild, { parent: child }));
  put(root, rolloutName(stranger), rollout(stranger));
  const text = rollout(late, { parent: child, top });
  put(root, rolloutName(late), text.slice(0, 30));

  const { files, mirror } = mirrorWatch(t, root, { session: top });
  await mirror.replayed();
  put(root, rolloutName(late), text.slice(30), { append: true });
  await mirror.holds(`sessions/${rolloutName(late)}`, text);
  assert.deepEqual(
    mirror.sources(),
    [top, child, grandchild, late].map((id) => `sessions/${rolloutName(id)}`).toSorted(),
  );
  assert.deepEqual(
    (await files.sessions()).map((each) => [each.id, each.project, each.files]),
    [[top, "/home/dev/shop", 4]],
  );
});

test("a Codex child that is replayed brings its top thread", async (t) => {
  const root = path.join(tempFolder(t), "sessions");
  const [top, child, stranger] = [10, 11, 13].map(uuid);
  put(root, rolloutName(top), rollout(top), { minutesAgo: 30 });
  put(root, rolloutName(stranger), rollout(stranger), { minutesAgo: 20 });
  put(root, rolloutName(child), rollout(child, { parent: top, top }), { minutesAgo: 10 });
  const { mirror } = mirrorWatch(t, root, { backfillFiles: 1 });
  assert.equal((await mirror.replayed()).omittedFiles, 1);
  assert.deepEqual(
    [...mirror.bytes.keys()],
    [top, child].map((id) => `sessions/${rolloutName(id)}`),
  );
});

test("a Codex thread that was left out and grows is sent before the search for its children", async (t) => {
  const root = path.join(tempFolder(t), "sessions");
  const [top, child, stranger] = [10, 11, 13].map(uuid);
  put(root, rolloutName(top), rollout(top), { minutesAgo: 30 });
  put(root, rolloutName(child), rollout(child, { parent: top, top }), { minutesAgo: 20 });
  put(root, rolloutName(stranger), rollout(stranger), { minutesAgo: 10 });
  const { mirror } = mirrorWatch(t, root, { backfillFiles: 1 });
  await mirror.replayed();
  put(root, rolloutName(top), "\n", { append: true });
  assert.equal((await mirror.replayed(3)).omittedFiles, 0);
  assert.deepEqual(
    [...mirror.bytes.keys()],
    [stranger, top, child].map((id) => `sessions/${rolloutName(id)}`),
  );
});

test("a compressed rollout is history under its plain name, and its records can be read", async (t) => {
  const root = path.join(tempFolder(t), "sessions");
  put(root, `${rolloutName(COMPRESSED.id)}.zst`, fs.readFileSync(COMPRESSED_FILE));
  const { files, mirror } = mirrorWatch(t, root);
  await mirror.replayed();
  const source = `sessions/${rolloutName(COMPRESSED.id)}`;
  assert.equal(mirror.textSent(source, false), COMPRESSED.text);
  assert.equal(mirror.ofKind("end").length, 1);
  const bytes = await files.read({ source, offset: 131_000, length: 500 });
  assert.equal(Buffer.from(bytes).toString(), COMPRESSED.text.slice(131_000, 131_500));
  assert.deepEqual(
    (await files.sessions()).map(({ id }) => id),
    [COMPRESSED.id],
  );
});

test("a rollout that is compressed while it is watched is not sent again", async (t) => {
  const root = path.join(tempFolder(t), "sessions");
  const plain = put(root, rolloutName(COMPRESSED.id), COMPRESSED.text);
  const { files, mirror } = mirrorWatch(t, root);
  await mirror.replayed();
  fs.copyFileSync(COMPRESSED_FILE, `${plain}.zst`);
  fs.rmSync(plain);
  await mirror.when(() => mirror.ofKind("end").length > 0);
  put(root, "last.jsonl", "last");
  await mirror.holds("sessions/last.jsonl", "last");
  const source = `sessions/${rolloutName(COMPRESSED.id)}`;
  assert.equal(mirror.textSent(source, false) + mirror.textSent(source, true), COMPRESSED.text);
  assert.equal(Buffer.from(await files.read({ source, offset: 0, length: 9 })).toString(), COMPRESSED.text.slice(0, 9));
});

test("a compressed file that is cut off is reported, and the others are read", async (t) => {
  const root = path.join(tempFolder(t), "sessions");
  put(root, "cut.jsonl.zst", fs.readFileSync(COMPRESSED_FILE).subarray(0, -40));
  put(root, "whole.jsonl", "whole");
  const { mirror } = mirrorWatch(t, root);
  await mirror.replayed();
  assert.match(mirror.ofKind("unreadable")[0].message, /cut\.jsonl\.zst: it is not a whole Zstandard file/);
  assert.equal(mirror.text("sessions/whole.jsonl"), "whole");
});

test("a budget in bytes takes the newest files that fit with their companions, and no journal without its session", async (t) => {
  const folder = tempFolder(t);
  const root = threeSessions(folder);
  put(folder, main(NEW), "x".repeat(5000), { minutesAgo: 105 });
  const backfillBytes = whole(MIDDLE).join("\n").length + 1;
  const { files, mirror } = mirrorWatch(t, root, { backfillBytes });
  assert.equal((await mirror.replayed()).omittedFiles, 6);
  assert.deepEqual(mirror.sources(), whole(MIDDLE).toSorted());

  await files.openAll([OLD, NEW]);
  assert.equal((await mirror.replayed(2)).omittedFiles, 0);
  assert.deepEqual(mirror.sources(), [...[OLD, MIDDLE, NEW].flatMap(whole), ...JOURNALS].toSorted());
});

test("what is written during a replay does not wait for its end", async (t) => {
  const folder = tempFolder(t);
  const root = threeSessions(folder);
  const { mirror: other } = mirrorWatch(t, root);
  const files = watch(root);
  t.after(files.close);
  const seen = [];
  for await (const { kind, source, live, status } of files) {
    if (status === "done") break;
    if (kind === "data" && seen.push([source, live]) === 1) {
      put(folder, source, "more\n", { append: true });
      await other.when(() => other.text(source)?.endsWith("more\n"));
    }
  }
  assert.deepEqual(seen.slice(0, 2), [
    [main(NEW), false],
    [main(NEW), true],
  ]);
});

test("lists sessions with their titles, folders and producers, and logs that were left out among them", async (t) => {
  const root = tempFolder(t);
  const [titled, untitled, thread, logged, headless] = [20, 21, 22, 23, 25].map(uuid).toSorted();
  writeSources(root, [...runSources(titled), ...runSources(untitled), ...runSources(headless)]);
  fs.rmSync(path.join(root, `projects/-home-dev-shop/${headless}.jsonl`));
  const filler = `${JSON.stringify({ type: "progress", text: "x".repeat(200_000) })}\n`;
  const title = lines({ type: "custom-title", customTitle: "Spring audit", sessionId: titled });
  put(root, `projects/-home-dev-shop/${titled}.jsonl`, filler + title, { append: true });
  put(root, `sessions/${rolloutName(thread)}`, rollout(thread));
  put(
    root,
    "session_index.jsonl",
    lines({ id: thread, thread_name: "Stocktaking", updated_at: "2026-03-01T14:00:09Z" }),
  );
  put(root, "hooks.jsonl", lines(hook("SubagentStart", "a1", logged)));
  put(root, `projects/shop/${uuid(24)}/workflows/wf_1.json`, "{}");

  const { files, mirror } = mirrorWatch(t, root, { backfillFiles: 0 });
  const { omittedFiles } = await mirror.replayed();
  const sessions = (await files.sessions()).toSorted((a, b) => (a.id < b.id ? -1 : 1));
  assert.deepEqual(
    sessions.map(({ id, title: told, cwd, producer }) => [id, told, cwd, producer]),
    [
      [titled, "Spring audit", "/home/dev/shop", "claude-code"],
      [untitled, "Audit the shop.", "/home/dev/shop", "claude-code"],
      [thread, "Stocktaking", "/home/dev/shop", "codex"],
      [logged, null, "/home/dev/shop", "claude-code"],
      [headless, null, "/home/dev/shop", "claude-code"],
    ],
  );
  assert.equal(
    sessions.reduce((sum, each) => sum + each.omittedFiles, 0),
    omittedFiles,
  );
  await files.openAll(sessions.map(({ id }) => id));
  assert.equal((await mirror.replayed(2)).omittedFiles, 0);
});

test("a Gemini session takes in its subagents, and a Copilot session is known by its folder", async (t) => {
  const root = path.join(tempFolder(t), "home");
  const head = (sessionId) => lines({ sessionId, projectHash: "h", startTime: "2026-03-01T14:00:00Z", kind: "main" });
  const own = [
    put(root, `tmp/shop/chats/${NEW}/${uuid(30)}.jsonl`, head(uuid(30))),
    put(root, "tmp/shop/chats/session-2026-03-01T14-00-new.jsonl", head(NEW)),
  ];
  put(root, "tmp/shop/chats/session-2026-03-01T13-00-old.jsonl", head(OLD));
  put(root, `session-state/${MIDDLE}/events.jsonl`, "");
  const { mirror } = mirrorWatch(t, root, { session: NEW });
  await mirror.replayed();
  assert.deepEqual(
    mirror.sources().map((source) => path.join(root, "..", source)),
    own.toSorted(),
  );
  const { files } = mirrorWatch(t, root);
  assert.deepEqual((await files.sessions()).map(({ id }) => id).toSorted(), [OLD, MIDDLE, NEW].toSorted());
});

test("resuming sends only what is new, whatever the limits, and a rewritten file from its start", async (t) => {
  const root = path.join(tempFolder(t), "logs");
  const long = "0123456789".repeat(500);
  for (const name of ["same", "grown", "rewritten", "cut"]) put(root, `${name}.jsonl`, long);
  put(root, "packed.jsonl", COMPRESSED.text);
  const first = mirrorWatch(t, root);
  await first.mirror.replayed();
  await first.files.close();

  put(root, "grown.jsonl", "more", { append: true });
  put(root, "rewritten.jsonl", `x${long}`);
  put(root, "cut.jsonl", long.slice(0, 2000));
  put(root, "packed.jsonl.zst", fs.readFileSync(COMPRESSED_FILE));
  fs.rmSync(path.join(root, "packed.jsonl"));
  const { mirror } = mirrorWatch(t, root, { resume: first.mirror.positions(), backfillFiles: 0, backfillBytes: 0 });
  mirror.bytes = first.mirror.bytes;
  assert.equal((await mirror.replayed()).omittedFiles, 0);
  assert.deepEqual(
    mirror
      .ofKind("data")
      .map(({ source, offset, bytes, live }) => [source, offset, bytes.length, live])
      .toSorted(),
    [
      ["logs/cut.jsonl", 0, 2000, false],
      ["logs/grown.jsonl", 5000, 4, false],
      ["logs/rewritten.jsonl", 0, 5001, false],
    ],
  );
  put(root, "same.jsonl", "!", { append: true });
  await mirror.holds("logs/same.jsonl", `${long}!`);
  assert.equal(mirror.textSent("logs/same.jsonl", true), "!");
});
