// A client's folder holds its credentials and settings too.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { put, tempFolder } from "./support/files.js";
import { mirrorWatch } from "./support/mirror.js";
import { hook, lines } from "./support/run.js";

const SECRET = "hunter2";
const PRIVATE = {
  ".claude/.credentials.json": { claudeAiOauth: { accessToken: SECRET } },
  ".claude/settings.json": { env: { KEY: SECRET }, hooks: { Stop: [{ hooks: [{ type: "command" }] }] } },
  ".claude/history.jsonl": { display: SECRET, timestamp: 1, project: "/shop", sessionId: "s1" },
  ".claude/sessions/18.json": { token: SECRET },
  ".claude/s1/workflows/keys.json": { token: SECRET },
  ".codex/auth.json": { OPENAI_API_KEY: SECRET },
  ".codex/history.jsonl": { session_id: "s1", ts: 1, text: SECRET },
  ".gemini/oauth_creds.json": { access_token: SECRET },
  ".gemini/tmp/shop/logs.json": [{ sessionId: "s1", messageId: 0, type: "user", message: SECRET }],
};
const EVENTS = lines(hook("SubagentStart", "a1"));

const sentText = (mirror) => Buffer.concat(mirror.ofKind("data").map(({ bytes }) => bytes)).toString();

async function watchHome(t, options) {
  const root = path.join(tempFolder(t), "home");
  for (const [name, value] of Object.entries(PRIVATE)) put(root, name, lines(value));
  const watching = mirrorWatch(t, root, options);
  const { omittedFiles } = await watching.mirror.replayed();
  let marks = 0;
  /** Resolves once the watcher has dealt with every change so far. */
  const caughtUp = () => {
    put(root, `mark-${(marks += 1)}.json`, EVENTS);
    return watching.mirror.holds(`home/mark-${marks}.json`, EVENTS);
  };
  return { root, omittedFiles, caughtUp, ...watching };
}

test("no byte of a file that holds no events is replayed, opened, followed or read", async (t) => {
  const { root, files, mirror, omittedFiles, caughtUp } = await watchHome(t);
  assert.deepEqual([omittedFiles, await files.sessions()], [0, []]);
  await files.openAll(["s1", "auth", "history"]);
  for (const [name, value] of Object.entries(PRIVATE)) {
    assert.equal(await files.read({ source: `home/${name}`, offset: 0, length: 10 }), null, name);
    put(root, name, lines(value), { append: true });
    put(root, `new/${name}`, lines(value));
    put(root, `cut/${name}`, JSON.stringify(value).slice(0, -2));
  }
  await caughtUp();
  assert.deepEqual(mirror.sources(), ["home/mark-1.json"]);
});

test("a file is judged again when it changes", async (t) => {
  const { root, files, mirror, caughtUp } = await watchHome(t);
  put(root, "empty.jsonl", "");
  put(root, "run.json", EVENTS);
  put(root, "late.jsonl", EVENTS.slice(0, 30));
  await caughtUp();
  assert.equal((await files.read({ source: "home/run.json", offset: 0, length: 10 }))?.length, 10);

  for (const name of ["empty.jsonl", "run.json"]) put(root, name, lines({ token: SECRET }));
  put(root, "late.jsonl", EVENTS.slice(30), { append: true });
  await caughtUp();
  assert.equal(mirror.text("home/late.jsonl"), EVENTS);
  assert.ok(!sentText(mirror).includes(SECRET));
  assert.equal(await files.read({ source: "home/run.json", offset: 0, length: 10 }), null);
});

test("a file that takes over the inode of an empty log is not taken for that log, rotated", async (t) => {
  const { root, mirror, caughtUp } = await watchHome(t);
  const log = put(root, "auth.jsonl", "");
  await caughtUp();
  fs.renameSync(log, path.join(root, "auth.key"));
  put(root, "auth.key", SECRET);
  await caughtUp();
  assert.ok(!sentText(mirror).includes(SECRET));
});

test("a file that was named itself is sent whatever it holds", async (t) => {
  const { mirror } = mirrorWatch(t, put(tempFolder(t), "other.json", '{"other":1}'));
  await mirror.holds("other.json", '{"other":1}');
});
