// What the watcher says of the processes that state files name.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { uuid } from "../support/transcript.js";
import { put, tempFolder } from "./support/files.js";
import { mirrorWatch } from "./support/mirror.js";
import { startClient } from "./support/processes.js";

const LINUX = { skip: process.platform !== "linux" && "needs /proc" };
const [A, B] = [uuid(1), uuid(2)];

/** Each is `[session, alive, live]`. */
const told = (mirror) =>
  mirror
    .ofKind("data")
    .filter(({ source }) => source.startsWith("swarmlens-process/"))
    .map(({ bytes, live }) => {
      const { sessionId, alive } = JSON.parse(Buffer.from(bytes));
      return [sessionId, alive, live];
    });

const hasTold = async (mirror, ...expected) => {
  await mirror.when(() => told(mirror).length >= expected.length);
  assert.deepEqual(told(mirror), expected);
};

function home(t) {
  const folder = tempFolder(t);
  put(folder, `projects/shop/${A}.jsonl`, "first", { minutesAgo: 600 });
  put(folder, `projects/shop/${B}.jsonl`, "second", { minutesAgo: 500 });
  return folder;
}

const transcriptsIn = (mirror) =>
  [...mirror.bytes.keys()].filter((source) => source.includes("projects")).map(mirror.text);

test("a client that is killed is reported, with every session that it has had", async (t) => {
  const folder = home(t);
  const client = startClient(t, folder, A);
  client.say({ status: "busy" });
  const { mirror } = mirrorWatch(t, folder);
  await hasTold(mirror, [A, true, false]);
  client.say({ sessionId: B });
  await hasTold(mirror, [A, true, false], [B, true, true]);
  await client.kill();
  await hasTold(mirror, [A, true, false], [B, true, true], [A, false, true], [B, false, true]);
});

test("a client that has deleted its file is reported once it has gone", async (t) => {
  const folder = home(t);
  const client = startClient(t, folder, A);
  const file = client.say({});
  const { mirror } = mirrorWatch(t, folder);
  await mirror.replayed();
  fs.rmSync(file);
  await mirror.when(() => mirror.ofKind("end").length > 0);
  await hasTold(mirror, [A, true, false]);
  await client.kill();
  await hasTold(mirror, [A, true, false], [A, false, true]);
});

test("a stale file ends its session, unless another client has resumed it", async (t) => {
  const folder = home(t);
  for (const session of [A, B]) {
    const stale = startClient(t, folder, session);
    stale.say({ status: "busy" });
    await stale.kill();
  }
  startClient(t, folder, A).say({});
  const { mirror } = mirrorWatch(t, folder);
  await mirror.replayed();
  await hasTold(mirror, [A, true, false], [B, false, false]);
});

test("a later process with the same id is not the client, and one in a container is not judged", LINUX, async (t) => {
  const folder = home(t);
  startClient(t, folder, A).say({ procStart: "1" });
  const contained = startClient(t, folder, B);
  contained.say({ pidDomain: "linux:0:pid:[1]" });
  await contained.kill();
  const { mirror } = mirrorWatch(t, folder);
  await mirror.replayed();
  await hasTold(mirror, [A, false, false]);
});

test("the session of a running client comes first and whatever the limits, as does one that it opens", async (t) => {
  const folder = home(t);
  const client = startClient(t, folder, A);
  client.say({ status: "waiting" });
  const unlimited = mirrorWatch(t, folder).mirror;
  const limited = mirrorWatch(t, folder, { backfillFiles: 0, backfillBytes: 0 }).mirror;
  await Promise.all([unlimited.replayed(), limited.replayed()]);
  assert.deepEqual([transcriptsIn(unlimited), transcriptsIn(limited)], [["first", "second"], ["first"]]);
  client.say({ sessionId: B });
  await limited.replayed(2);
  assert.deepEqual(transcriptsIn(limited), ["first", "second"]);
});

test("a reader that resumes is told of a client that left meanwhile", async (t) => {
  const folder = home(t);
  const client = startClient(t, folder, A);
  const file = client.say({});
  const first = mirrorWatch(t, folder);
  await first.mirror.replayed();
  await first.files.close();
  fs.rmSync(file);
  await client.kill();
  const resume = first.mirror.positions();
  const second = mirrorWatch(t, folder, { resume }).mirror;
  await hasTold(second, [A, false, false]);

  const third = mirrorWatch(t, folder, { resume: [...resume, ...second.positions()] }).mirror;
  await third.replayed();
  assert.deepEqual(told(third), []);
});
