import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { watch } from "swarmlens/node";
import { blobsIn, put, tempFolder } from "./support/files.js";
import { Mirror, mirrorWatch } from "./support/mirror.js";
import { hook, lines } from "./support/run.js";

const POSIX = { skip: process.platform === "win32" && "needs POSIX permissions and links" };
const LINUX = { skip: process.platform !== "linux" && "counts handles in /proc" };

/** Watches a folder called `logs` that holds these files, and waits for its history. */
async function watchLogs(t, contents = {}) {
  const root = path.join(tempFolder(t), "logs");
  fs.mkdirSync(root);
  for (const [name, content] of Object.entries(contents)) put(root, name, content);
  const watching = mirrorWatch(t, root);
  await watching.mirror.replayed();
  return { root, ...watching };
}

test("sends each appended byte once, wherever the writes cut", async (t) => {
  const history = `${lines(hook("SubagentStart", "a1"))}{"n":`;
  const { root, mirror } = await watchLogs(t, { "a.jsonl": history });
  let written = Buffer.from(history);
  for (const piece of [
    Buffer.from('1}\n{"text":"'),
    Buffer.from("é").subarray(0, 1),
    Buffer.from([0xa9, 0x22, 0x7d]),
  ]) {
    put(root, "a.jsonl", piece, { append: true });
    written = Buffer.concat([written, piece]);
    await mirror.when(() => mirror.bytes.get("logs/a.jsonl").equals(written));
  }
  assert.equal(mirror.textSent("logs/a.jsonl", false), history);
  assert.equal(mirror.textSent("logs/a.jsonl", true), '1}\n{"text":"é"}');
});

test("loses and doubles nothing when another process writes through the change-over", async (t) => {
  const root = path.join(tempFolder(t), "logs");
  const names = ["a.jsonl", "b.jsonl", "c.jsonl"];
  const paths = names.map((name) => put(root, name, "x".repeat(600_000)));
  const script = `let n = 0;
    process.stdin.on("end", () => process.exit()).resume();
    const write = () => { fs.appendFileSync(process.argv[1 + (n % 3)], n++ + ","); setTimeout(write, 1); };
    write(); console.log("writing");`;
  const writer = spawn(process.execPath, ["-e", script, ...paths]);
  t.after(() => writer.kill());
  await once(writer.stdout, "data");

  const { mirror } = mirrorWatch(t, root);
  await mirror.when(() => names.every((name) => mirror.textSent(`logs/${name}`, true)));
  writer.stdin.end();
  await once(writer, "exit");
  for (const [index, name] of names.entries()) {
    const text = fs.readFileSync(paths[index], "utf8");
    await mirror.holds(`logs/${name}`, text);
    assert.ok(mirror.textSent(`logs/${name}`, false) + mirror.textSent(`logs/${name}`, true) === text);
  }
});

test("follows a folder that does not exist yet, and one that is deleted and made again", async (t) => {
  const root = path.join(tempFolder(t), "not/yet/logs");
  const { mirror } = mirrorWatch(t, root);
  await mirror.replayed();
  for (const round of [1, 2, 3]) {
    put(root, `deep/er/${round}.jsonl`, "first");
    await mirror.holds(`logs/deep/er/${round}.jsonl`, "first");
    put(root, `deep/other/${round}.jsonl`, "second");
    await mirror.holds(`logs/deep/other/${round}.jsonl`, "second");
    fs.rmSync(root, { recursive: true });
  }
  assert.ok(mirror.ofKind("data").every(({ live }) => live));
});

const LONG = "0123456789".repeat(500);
for (const [what, before, after] of [
  ["a sidecar that is rewritten longer", '{"a":1}', '{"a":1,"finished":true}'],
  ["a file that is rewritten at the same length", '{"a":1}', '{"a":2}'],
  ["a file that is truncated", LONG, "012"],
  ["a long file whose start is rewritten", `a${LONG}`, `b${LONG}more`],
  ["a long file whose end is rewritten", `${LONG}a`, `${LONG}bmore`],
]) {
  test(`starts again with ${what}`, async (t) => {
    const { root, mirror } = await watchLogs(t, { "agent-a.meta.json": before });
    put(root, "agent-a.meta.json", after);
    await mirror.holds("logs/agent-a.meta.json", after);
  });
}

test("a file that is replaced starts again, unless the new one goes on from the old", async (t) => {
  const { root, mirror } = await watchLogs(t, { "a.jsonl": "one\n" });
  const replace = (text) => fs.renameSync(put(root, "draft.tmp", text), path.join(root, "a.jsonl"));
  replace("one\ntwo\n");
  await mirror.holds("logs/a.jsonl", "one\ntwo\n");
  assert.equal(mirror.textSent("logs/a.jsonl", true), "two\n");
  replace("something else\n");
  await mirror.holds("logs/a.jsonl", "something else\n");
});

test("a deleted file ends its source, and starts again if it comes back", async (t) => {
  const { root, mirror } = await watchLogs(t, { "a.jsonl": "one\n" });
  fs.rmSync(path.join(root, "a.jsonl"));
  assert.equal((await mirror.when(() => mirror.ofKind("end")[0])).source, "logs/a.jsonl");
  put(root, "a.jsonl", "one\ntwo\n");
  await mirror.holds("logs/a.jsonl", "one\ntwo\n");
  assert.equal(mirror.chunks.at(-1).offset, 0);
});

for (const [what, watched] of [
  ["in a folder", (root) => root],
  ["that was named itself", (root) => path.join(root, "a.jsonl")],
]) {
  test(`a log ${what} loses no line when it is rotated by renaming`, async (t) => {
    const root = path.join(tempFolder(t), "logs");
    const line = (n) => lines(hook("SubagentStart", `a${n}`));
    const file = put(root, "a.jsonl", line(0));
    const { mirror } = mirrorWatch(t, watched(root));
    await mirror.replayed();
    const sent = () => Buffer.concat(mirror.ofKind("data").map(({ bytes }) => bytes)).toString();
    const hasSent = (count) => mirror.when(() => sent() === Array.from({ length: count }, (_, n) => line(n)).join(""));

    // All before the watcher can look.
    fs.appendFileSync(file, line(1));
    fs.renameSync(file, `${file}.1`);
    fs.writeFileSync(file, line(2));
    await hasSent(3);

    // The writer goes on with the old file, while its name is vacant and while the new one is empty.
    fs.renameSync(file, path.join(root, "old.log"));
    put(root, "old.log", line(3), { append: true });
    await hasSent(4);
    fs.writeFileSync(file, "");
    put(root, "old.log", line(4), { append: true });
    await hasSent(5);
    put(root, "old.log", line(5), { append: true });
    fs.appendFileSync(file, line(6));
    await hasSent(7);
    assert.equal(mirror.text(mirror.sources()[0]), line(6));
  });
}

test("follows one file of any name, which need not exist yet, under a name that keeps its ids", async (t) => {
  const folder = tempFolder(t);
  const log = put(folder, "run.log", "old\n", { minutesAgo: 600 });
  const agent = "s1/subagents/agent-a1.jsonl";
  const { mirror } = mirrorWatch(t, [log, path.join(folder, "shop", agent)], { backfillFiles: 0 });
  await mirror.replayed();
  put(folder, "run.log", "new\n", { append: true });
  await mirror.holds("run.log", "old\nnew\n");
  put(folder, `shop/${agent}`, "first\n");
  await mirror.holds(agent, "first\n");
  assert.ok(mirror.ofKind("data").every(({ optional }) => !optional));
});

test("passes over files and folders that hold no events", async (t) => {
  const others = ["notes.md", "node_modules/p/package.json", ".git/a.json", "s1/tool-results/t.json"];
  const { root, mirror } = await watchLogs(t, Object.fromEntries(others.map((name) => [name, "{}"])));
  for (const name of [...others, "s2/tool-results/t.json", "a.ndjson"]) put(root, name, "{} ");
  await mirror.holds("logs/a.ndjson", "{} ");
  assert.deepEqual(mirror.sources(), ["logs/a.ndjson"]);
});

test("reports an unreadable file and folder, reads the rest, and the file once it can", POSIX, async (t) => {
  // Permissions do not bind root.
  const isRoot = process.getuid() === 0;
  if (isRoot) process.seteuid(65_534);
  try {
    const root = path.join(tempFolder(t), "logs");
    put(root, "open.jsonl", "open");
    fs.chmodSync(put(root, "locked.jsonl", "locked"), 0);
    fs.mkdirSync(path.join(root, "vault"), { mode: 0 });
    const { mirror } = mirrorWatch(t, root);
    await mirror.when(() => mirror.ofKind("unreadable").length === 2);
    fs.chmodSync(path.join(root, "vault"), 0o700);
    assert.deepEqual(
      mirror.ofKind("unreadable").map(({ source }) => source),
      ["logs/locked.jsonl", "logs/vault"],
    );
    assert.match(mirror.ofKind("unreadable")[0].message, /locked\.jsonl: permission denied$/);
    assert.equal(mirror.text("logs/open.jsonl"), "open");
    fs.chmodSync(path.join(root, "locked.jsonl"), 0o600);
    await mirror.holds("logs/locked.jsonl", "locked");
  } finally {
    if (isRoot) process.seteuid(0);
  }
});

test("survives link loops, follows a root that is a link, and reads nothing outside it", POSIX, async (t) => {
  const folder = tempFolder(t);
  const real = path.join(folder, "real");
  put(real, "sub/a.jsonl", "inside");
  put(folder, "private/b.jsonl", "outside");
  fs.symlinkSync(real, path.join(folder, "logs"));
  fs.symlinkSync(real, path.join(real, "sub/up"));
  fs.symlinkSync("self.jsonl", path.join(real, "self.jsonl"));
  fs.symlinkSync(path.join(folder, "private"), path.join(real, "out"));
  const { files, mirror } = mirrorWatch(t, path.join(folder, "logs"));
  await mirror.replayed();
  fs.symlinkSync(path.join(folder, "private/b.jsonl"), path.join(real, "b.jsonl"));
  put(real, "sub/a.jsonl", "!", { append: true });
  await mirror.holds("logs/sub/a.jsonl", "inside!");
  await mirror.when(() => mirror.ofKind("unreadable").length === 2);
  assert.deepEqual(
    mirror
      .ofKind("unreadable")
      .map(({ source }) => source)
      .toSorted(),
    ["logs/b.jsonl", "logs/out"],
  );
  assert.deepEqual(mirror.sources(), ["logs/sub/a.jsonl"]);

  // A listed file's folder turns into a link.
  put(folder, "private/a.jsonl", "outside");
  fs.rmSync(path.join(real, "sub"), { recursive: true });
  fs.symlinkSync(path.join(folder, "private"), path.join(real, "sub"));
  assert.equal(await files.read({ source: "logs/sub/a.jsonl", offset: 0, length: 7 }), null);
});

test("reads nothing ahead of its reader, and each chunk owns a buffer of its own size", async (t) => {
  const { root, mirror: fast } = await watchLogs(t, { "a.jsonl": "start" });
  const files = watch(root);
  t.after(files.close);
  const chunks = files[Symbol.asyncIterator]();
  const slow = new Mirror();
  while (slow.chunks.at(-1)?.status !== "done") slow.take((await chunks.next()).value);

  // A watch that queued chunks would have kept the first version.
  for (const text of ["first".repeat(200_000), "second".repeat(200_000)]) {
    put(root, "a.jsonl", text);
    await fast.holds("logs/a.jsonl", text);
  }
  while (slow.text("logs/a.jsonl") !== fast.text("logs/a.jsonl")) slow.take((await chunks.next()).value);
  assert.ok(!slow.textSent("logs/a.jsonl", true).includes("first"));
  for (const { bytes } of slow.ofKind("data")) {
    assert.ok(bytes.length <= 256 * 1024 && bytes.buffer.byteLength === bytes.length);
  }
});

test("is pointed at a corrected folder without a gap", async (t) => {
  const folder = tempFolder(t);
  const [kept, wrong, right] = ["kept", "wrong/logs", "right/logs"].map((name) => path.join(folder, name));
  put(kept, "k.jsonl", "1");
  put(wrong, "a.jsonl", "wrong");
  put(right, "a.jsonl", "right");
  const { files, mirror } = mirrorWatch(t, [kept, wrong]);
  await mirror.replayed();

  put(kept, "k.jsonl", "2", { append: true });
  files.setPaths([kept, right]);
  put(right, "a.jsonl", " on", { append: true });
  put(wrong, "b.jsonl", "too late");
  await mirror.holds("logs/a.jsonl", "right on");
  put(right, "a.jsonl", " and on", { append: true });
  await mirror.holds("logs/a.jsonl", "right on and on");
  await mirror.holds("kept/k.jsonl", "12");
  assert.deepEqual([mirror.textSent("kept/k.jsonl", false), mirror.textSent("kept/k.jsonl", true)], ["1", "2"]);
  assert.deepEqual(mirror.sources(), ["kept/k.jsonl", "logs/a.jsonl"]);
});

test("panes share one watch of a folder, which outlasts all but the last of them", LINUX, async (t) => {
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  const { root, files: first, mirror: early } = await watchLogs(t, { "a.jsonl": "1" });
  const withOne = timers();
  const others = Array.from({ length: 10 }, () => watch(root));
  assert.equal(timers(), withOne);
  await Promise.all(others.map(({ close }) => close()));

  const { mirror } = mirrorWatch(t, root);
  await mirror.replayed();
  await first.close();
  put(root, "a.jsonl", "2", { append: true });
  await mirror.holds("logs/a.jsonl", "12");
  assert.equal(early.text("logs/a.jsonl"), "1");
});

test("leaves no handle, however and whenever it is closed", LINUX, async (t) => {
  const root = tempFolder(t);
  put(root, "sub/a.jsonl", "x".repeat(1_000_000));
  const script = `
    import fs from "node:fs";
    import { watch } from "swarmlens/node";
    const root = process.argv[1];
    await watch(root).close();
    await watch(root + "/missing").close();
    for await (const chunk of watch(root)) if (chunk.kind === "data") break;

    const paused = watch(root);
    const chunks = paused[Symbol.asyncIterator]();
    while ((await chunks.next()).value.kind !== "data");
    await paused.close();

    const stop = new AbortController();
    for await (const chunk of watch(root, { signal: stop.signal })) {
      if (chunk.status === "done") fs.writeFileSync(root + "/sub/new.jsonl", "x");
      if (chunk.live) stop.abort();
    }
    process.on("beforeExit", () => {
      const target = (fd) => { try { return fs.readlinkSync("/proc/self/fd/" + fd); } catch { return ""; } };
      console.log(JSON.stringify(fs.readdirSync("/proc/self/fd").map(target).filter((file) => file.startsWith(root))));
      process.exit();
    });`;
  const args = ["--input-type=module", "-e", script, root];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { timeout: 20_000 });
  assert.deepEqual([stdout, stderr], ["[]\n", ""]);
});

test("refuses wrong arguments and a second reader", (t) => {
  const root = tempFolder(t);
  for (const paths of ["", [root, 3], null]) assert.throws(() => watch(paths), { code: "invalid-argument" });
  for (const options of [
    { backfillFiles: -1 },
    { backfillFiles: "3" },
    { backfillBytes: 0.5 },
    { resume: {} },
    { resume: [{ source: "a", offset: -1, mark: "" }] },
    { session: "" },
    { backfill: 3 },
    { signal: 1 },
  ]) {
    assert.throws(() => watch(root, options), { code: "invalid-option" });
  }
  const files = watch(root);
  t.after(files.close);
  files[Symbol.asyncIterator]();
  assert.throws(() => files[Symbol.asyncIterator](), /one reader/);
});

test("after any series of writes, moves and deletions, the sources equal the files", async (t) => {
  const { root, mirror } = await watchLogs(t);
  let seed = 1;
  const below = (count) => (seed = (seed * 48_271) % 2_147_483_647) % count;
  const anyName = () => `d${below(3)}/e${below(2)}/f${below(3)}.jsonl`;
  // No two writes have the same text, as no two records do.
  const text = () => `${seed},`.repeat(1 + below(400));
  const changes = [
    () => put(root, anyName(), text(), { append: true }),
    () => put(root, anyName(), text(), { append: true }),
    () => put(root, anyName(), text()),
    () => fs.renameSync(put(root, "draft.tmp", text()), put(root, anyName(), "", { append: true })),
    () => fs.rmSync(path.join(root, anyName()), { force: true }),
    () => fs.rmSync(path.join(root, `d${below(3)}`), { recursive: true, force: true }),
  ];
  for (let round = 0; round < 40; round += 1) {
    for (let count = 1 + below(12); count > 0; count -= 1) {
      changes[below(changes.length)]();
      if (below(2) === 0) await setImmediate();
    }
    for (const { source, blob } of blobsIn(root)) await mirror.holds(source, await blob.text());
  }
});
