// What the watcher finds when the system tells it nothing. Only these tests move its timers.
import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { put, tempFolder } from "./support/files.js";
import { mirrorWatch } from "./support/mirror.js";

const POLL_MS = 200;
const OLD = { minutesAgo: 600 };

/** With `stuck`, the system's watches never finish being set up. Otherwise they do, and raise no event. */
async function watchWithoutEvents(t, { stuck }) {
  const root = path.join(tempFolder(t), "logs");
  put(root, "old/s1/a.jsonl", "old", OLD);
  put(root, "busy/s2/a.jsonl", "busy");
  // A folder's time must differ after a change, however coarse the file system's clock.
  for (const name of ["", "old", "old/s1", "busy", "busy/s2"]) fs.utimesSync(path.join(root, name), 0, 0);

  t.mock.timers.enable({ apis: ["setInterval"] });
  t.mock.method(fs, "watch", () => Object.assign(new EventEmitter(), { close() {} }));
  const held = new Promise((resolve) => t.after(() => resolve()));
  for (const name of stuck ? ["stat", "lstat"] : []) {
    const original = fs.promises[name];
    t.mock.method(fs.promises, name, (...args) => held.then(() => original(...args)));
  }
  syncBuiltinESMExports();
  t.after(() => {
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });

  const { mirror } = mirrorWatch(t, root);
  await mirror.replayed();
  // The set-up starts when the reader asks for what follows the replay.
  await setImmediate();
  return { root, mirror, poll: () => t.mock.timers.tick(POLL_MS) };
}

test("a new file is found in any folder while the system's watches are still being set up", async (t) => {
  const { root, mirror, poll } = await watchWithoutEvents(t, { stuck: true });
  for (const name of ["old/s1/b.jsonl", "old/s3/subagents/agent-a.jsonl", "new/s4.jsonl"]) {
    put(root, name, "new");
    poll();
    await mirror.holds(`logs/${name}`, "new");
    assert.equal(mirror.textSent(`logs/${name}`, true), "new");
  }
});

test("where changes raise no event, new files are found near those that changed last", async (t) => {
  const { root, mirror, poll } = await watchWithoutEvents(t, { stuck: false });
  // With no poll, only the scan that ends the set-up can find this.
  put(root, "old/s1/a.jsonl", "er", { append: true });
  await mirror.holds("logs/old/s1/a.jsonl", "older");

  for (const name of ["busy/s2/b.jsonl", "busy/s3/subagents/agent-a.jsonl", "new/s4.jsonl"]) {
    put(root, name, "new");
    poll();
    await mirror.holds(`logs/${name}`, "new");
  }
});

test("polling lists nothing behind a link", { skip: process.platform === "win32" && "needs links" }, async (t) => {
  const { root, mirror, poll } = await watchWithoutEvents(t, { stuck: true });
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
