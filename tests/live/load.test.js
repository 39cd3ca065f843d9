import assert from "node:assert/strict";
import { PassThrough, Readable } from "node:stream";
import { test } from "node:test";
import { serveFolder } from "../support/static-server.js";
import { uuid } from "../support/transcript.js";
import { tempFolder } from "./support/files.js";
import { NAMES, SESSION, hook, lines, newSwarm, picture, runSources, subagentsOf } from "./support/run.js";
import { whenModel } from "./support/waiting.js";

const SOURCES = runSources();
const [MAIN] = SOURCES;
const named = ({ source, bytes }) => ({ source, blob: new Blob([bytes]) });
const picked = ({ source, bytes }) =>
  Object.assign(new File([bytes], source.split("/").at(-1)), { webkitRelativePath: source });
const problems = (swarm) => swarm.getSnapshot().diagnostics.map(({ code, source }) => [code, source]);

async function pictureOf(t, sources) {
  const swarm = await newSwarm(t);
  for (const { source, bytes } of sources) {
    swarm.ingest(bytes, { source, live: false });
    swarm.end(source);
  }
  return picture(swarm);
}

/** A directory handle with the members that `load` uses. The browser's own is tried in the browser tests. */
function folderHandle(name, sources) {
  const below = sources.map(({ source, bytes }) => ({ source: source.slice(name.length + 1), bytes }));
  const names = new Set(below.map(({ source }) => source.split("/")[0]));
  async function* values() {
    for (const each of names) {
      const file = below.find(({ source }) => source === each);
      if (file) yield { kind: "file", name: each, getFile: async () => new File([await file.bytes], each) };
      else
        yield folderHandle(
          each,
          below.filter(({ source }) => source.startsWith(`${each}/`)),
        );
    }
  }
  return { kind: "directory", name, values };
}

const CLUTTER = [
  { source: "projects/notes.md", bytes: lines(hook("SubagentStart", "a8")) },
  { source: "projects/settings.json", bytes: '{"theme":"dark"}' },
  { source: `projects/shop/${SESSION}/tool-results/t1.json`, bytes: lines(hook("SubagentStart", "a9")) },
];

for (const [what, input] of [
  ["named blobs", () => [...SOURCES, ...CLUTTER].map(named)],
  ["a picked folder's files, in any order", () => new Set([...SOURCES, ...CLUTTER].map(picked).toReversed())],
  ["a directory handle", () => folderHandle("projects", [...SOURCES, ...CLUTTER])],
]) {
  test(`loads ${what}, and passes over what is not an event source`, async (t) => {
    const swarm = await newSwarm(t);
    const announced = [];
    for (const type of ["subagent:spawned", "subagent:completed"]) swarm.on(type, (each) => announced.push(each));
    await swarm.load(input());
    assert.deepEqual(
      subagentsOf(swarm.getSnapshot()).map(({ name }) => name),
      NAMES,
    );
    assert.deepEqual(picture(swarm), await pictureOf(t, SOURCES));
    assert.deepEqual([announced, problems(swarm)], [[], []]);
  });
}

const inSevens = (whole) =>
  Array.from({ length: Math.ceil(whole.length / 7) }, (_, at) => whole.slice(at * 7, at * 7 + 7));

for (const [what, input] of [
  ["a blob", () => new Blob([MAIN.bytes])],
  ["a Response", () => new Response(MAIN.bytes)],
  ["a web stream", () => Readable.toWeb(Readable.from(inSevens(MAIN.bytes)))],
  ["a Node stream of text", () => Readable.from(inSevens(MAIN.bytes.toString()))],
]) {
  test(`loads ${what} under the name that it is given`, async (t) => {
    const swarm = await newSwarm(t);
    await swarm.load(input(), { source: MAIN.source });
    assert.deepEqual(picture(swarm), await pictureOf(t, [MAIN]));
  });
}

test("a fetched file goes by its path, and a failed fetch rejects", async (t) => {
  const server = await serveFolder(tempFolder(t), new Map([[`/${MAIN.source}`, MAIN.bytes]]));
  t.after(server.close);
  const swarm = await newSwarm(t);
  await swarm.load(await fetch(`${server.url}${MAIN.source}?key=private`));
  assert.deepEqual(picture(swarm), await pictureOf(t, [MAIN]));
  await assert.rejects(swarm.load(await fetch(`${server.url}gone.jsonl`)), {
    code: "load-failed",
    message: /gone\.jsonl.*404/,
  });
});

test("files of one name, and streams of none, stay apart", async (t) => {
  const swarm = await newSwarm(t);
  const text = (id) => lines({ ...hook("UserPromptSubmit", undefined, id), prompt: `Prompt of ${id}` });
  await swarm.load([new File([text("s1")], "hooks.jsonl"), new File([text("s2")], "hooks.jsonl")]);
  await Promise.all(["s3", "s4"].map((id) => swarm.load(Readable.from(inSevens(text(id))))));
  const entries = swarm.getSnapshot().agents.map(({ id }) => swarm.history(id).items[0]);
  assert.equal(new Set(entries.map(({ source }) => source)).size, 4);
  assert.deepEqual(await Promise.all(entries.slice(0, 2).map(swarm.readText)), ["Prompt of s1", "Prompt of s2"]);
  assert.deepEqual(problems(swarm), []);
});

test("an entry's record is read back from its file, until its owner is pruned", async (t) => {
  const swarm = await newSwarm(t);
  await swarm.load(SOURCES.map(named), { owner: "pane" });
  const entry = swarm.history(subagentsOf(swarm.getSnapshot())[0].id).items.at(-1);
  assert.equal(JSON.parse(await swarm.read(entry)).message.content[0].text, "The cart is right.");
  swarm.prune("pane");
  assert.equal(await swarm.read(entry), null);
});

test("a file that cannot be read is a diagnostic, and the rest are loaded", async (t) => {
  const swarm = await newSwarm(t);
  const gone = Object.assign(new File(["{}"], "gone.jsonl"), {
    arrayBuffer: () => Promise.reject(new Error("it moved")),
  });
  await swarm.load([gone, new File(["x"], "old.jsonl.zst"), ...SOURCES.map(named)]);
  assert.equal(subagentsOf(swarm.getSnapshot()).length, NAMES.length);
  assert.deepEqual(problems(swarm).toSorted(), [
    ["unreadable-source", "gone.jsonl"],
    ["unreadable-source", "old.jsonl.zst"],
  ]);
});

test("input with no events is never an empty success, but an empty file is", async (t) => {
  const [single, several, empty] = await Promise.all([1, 2, 3].map(() => newSwarm(t)));
  await single.load(new File(["Some notes"], "notes.md"));
  assert.ok(problems(single).some(([code]) => code === "unrecognised-source"));
  await several.load([new File(["x"], "a.png"), new File(["x"], "b.png")]);
  assert.match(several.getSnapshot().diagnostics[0].message, /no \.jsonl/);
  await empty.load(new File([], "empty.jsonl"));
  assert.deepEqual(problems(empty), []);
});

test("progress only rises and ends at the totals, and a listener that throws stops nothing", async (t) => {
  const errors = [];
  const swarm = await newSwarm(t, { onError: (error) => errors.push(error) });
  const big = { source: "big.jsonl", bytes: Buffer.alloc(3_000_000, "\n") };
  const seen = [];
  await swarm.load([big, ...SOURCES].map(named), {
    onProgress(progress) {
      if (seen.push(progress) === 1) throw new Error("the host's bug");
    },
  });
  const bytes = SOURCES.reduce((sum, each) => sum + each.bytes.length, big.bytes.length);
  const count = SOURCES.length + 1;
  const source = SOURCES.at(-1).source;
  assert.deepEqual(seen.at(-1), {
    source,
    bytesDone: bytes,
    bytesTotal: bytes,
    sourcesDone: count,
    sourcesTotal: count,
  });
  const steps = seen.map(({ bytesDone }, index) => bytesDone - (seen[index - 1]?.bytesDone ?? 0));
  assert.ok(steps.every((step) => step >= 0 && step <= 256 * 1024));
  assert.equal(errors.length, 1);
});

test("it yields to other tasks once a slice of time is used", async (t) => {
  const swarm = await newSwarm(t);
  let time = 0;
  t.mock.method(performance, "now", () => (time += 5));
  let turns = 0;
  let timer = setImmediate(function count() {
    turns += 1;
    timer = setImmediate(count);
  });
  async function* blanks() {
    for (let count = 0; count < 100; count += 1) yield "\n";
  }
  await swarm.load(blanks());
  clearImmediate(timer);
  assert.ok(turns >= 10, `${turns} turns`);
});

test("an old agent with no ending is unknown until the load ends", async (t) => {
  const swarm = await newSwarm(t, { now: () => Date.UTC(2027, 0) });
  const stream = new PassThrough();
  const loading = swarm.load(stream);
  stream.write(lines({ received_at: Date.UTC(2026, 0), payload: hook("SubagentStart", "a1") }));
  assert.equal((await whenModel(swarm, (snapshot) => subagentsOf(snapshot)[0])).status, "unknown");
  stream.end();
  await loading;
  assert.equal(subagentsOf(swarm.getSnapshot())[0].status, "abandoned");
});

/** Starts a load that has read one session and waits for a stream that never goes on. */
async function stuckLoad(t, options) {
  const swarm = await newSwarm(t);
  const stream = new PassThrough();
  const loading = swarm.load([stream, ...runSources(uuid(901)).map(named)], options);
  stream.write(`${lines(hook("SubagentStart", "a1"))}{"cut":`);
  await whenModel(swarm, ({ sessions }) => sessions.length === 1);
  return { swarm, stream, loading };
}

test("abort rejects with its reason, closes the stream and keeps what was read", async (t) => {
  const stop = new AbortController();
  const { swarm, stream, loading } = await stuckLoad(t, { signal: stop.signal });
  stop.abort(new Error("cancelled"));
  await assert.rejects(loading, /cancelled/);
  assert.ok(stream.destroyed);
  assert.deepEqual(
    swarm.getSnapshot().sessions.map(({ id, backfilling }) => [id, backfilling]),
    [[SESSION, false]],
  );
  assert.deepEqual(problems(swarm), []);
  await assert.rejects(swarm.load(named(MAIN), { signal: stop.signal }), /cancelled/);
});

test("prune ends a load, and nothing of it comes back", async (t) => {
  const { swarm, stream, loading } = await stuckLoad(t, { owner: "pane" });
  swarm.prune("pane");
  await loading;
  assert.ok(stream.destroyed);
  assert.deepEqual(swarm.getSnapshot(), { sessions: [], agents: [], dispatches: [], diagnostics: [] });
});

test("dispose ends a load, and a later one is refused", async (t) => {
  const { swarm, stream, loading } = await stuckLoad(t);
  swarm.dispose();
  await loading;
  assert.ok(stream.destroyed);
  await assert.rejects(swarm.load(named(MAIN)), { code: "disposed" });
});

test("misuse rejects with the remedy", async (t) => {
  const swarm = await newSwarm(t);
  for (const input of ["run.jsonl", MAIN.bytes, null, [hook("Stop")]]) {
    await assert.rejects(swarm.load(input), { code: "invalid-argument", message: /ingest/ });
  }
  await assert.rejects(swarm.load(Readable.from([hook("Stop")])), { code: "load-failed", message: /connect/ });
  await assert.rejects(swarm.load(named(MAIN), { format: "yaml" }), { code: "unknown-format" });
});
