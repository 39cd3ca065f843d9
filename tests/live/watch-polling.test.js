// What the watcher finds when the system tells it nothing. Only these tests move its timers.
import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { put, tempFolder } from "./support/files.js";
import { mirrorWatch } from "./support/mirror.js";

const POLL_MS = 500;
const OLD = { minutesAgo: 600 };

const silentWatcher = () => Object.assign(new EventEmitter(), { close() {} });

/** `systemWatch` stands for the system's watches. The folder has more old files than one poll checks. */
async function watchWithoutEvents(t, systemWatch = silentWatcher) {
  const root = path.join(tempFolder(t), "logs");
  for (let index = 0; index < 1500; index += 1) put(root, `old/s1/${index}.jsonl`, "old", OLD);
  put(root, "busy/s2/a.jsonl", "busy");
  for (const name of ["", "old", "old/s1", "busy", "busy/s2"]) fs.utimesSync(path.join(root, name), 0, 0);

  t.mock.timers.enable({ apis: ["setInterval"] });
  t.mock.method(fs, "watch", systemWatch);
  const { mirror } = mirrorWatch(t, root, { backfillFiles: 1 });
  await mirror.replayed();
  return { root, mirror, poll: (count = 1) => t.mock.timers.tick(count * POLL_MS) };
}

test("where changes raise no event, one poll finds those near the files that changed last", async (t) => {
  const { root, mirror, poll } = await watchWithoutEvents(t);
  for (const name of ["busy/s2/a.jsonl", "busy/s2/b.jsonl", "busy/s3/subagents/agent-a.jsonl", "new/s4.jsonl"]) {
    put(root, name, "new");
    poll();
    await mirror.holds(`logs/${name}`, "new");
  }
});

test("where changes raise no event, every old file has its turn", async (t) => {
  const { root, mirror, poll } = await watchWithoutEvents(t);
  put(root, "old/s1/999.jsonl", "er", { append: true });
  poll(32);
  await mirror.holds("logs/old/s1/999.jsonl", "older");
});

test("past the system's limit of watches it says so, gives its watches back, and polls faster", async (t) => {
  let open = 0;
  const { root, mirror, poll } = await watchWithoutEvents(t, () => {
    if (open === 2) throw Object.assign(new Error("ENOSPC: System limit reached"), { code: "ENOSPC" });
    open += 1;
    return Object.assign(new EventEmitter(), { close: () => (open -= 1) });
  });
  const { message } = await mirror.when(() => mirror.ofKind("unreadable")[0]);
  assert.match(message, /logs is polled.*limit of watches.*max_user_watches/);
  assert.equal(open, 0);

  put(root, "old/s1/999.jsonl", "er", { append: true });
  put(root, "old/s3/subagents/agent-a.jsonl", "new");
  poll(9);
  await mirror.holds("logs/old/s1/999.jsonl", "older");
  await mirror.holds("logs/old/s3/subagents/agent-a.jsonl", "new");
  assert.equal(mirror.ofKind("unreadable").length, 1);
});

test("polling lists nothing behind a link", { skip: process.platform === "win32" && "needs links" }, async (t) => {
  const { root, mirror, poll } = await watchWithoutEvents(t);
  const outside = tempFolder(t);
  put(outside, "s1/secret.jsonl", "secret");
  fs.rmSync(path.join(root, "old"), { recursive: true });
  fs.symlinkSync(outside, path.join(root, "old"));
  poll();
  put(root, "busy/s2/a.jsonl", "!", { append: true });
  poll();
  await mirror.holds("logs/busy/s2/a.jsonl", "busy!");
  assert.ok(mirror.chunks.every(({ source }) => !source?.includes("secret")));
});
