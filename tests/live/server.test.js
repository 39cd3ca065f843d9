import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { openStream, request, socketStatus, streamUrl } from "./support/client.js";
import { serve } from "./support/command.js";
import { put, tempFolder } from "./support/files.js";

const MEBIBYTE = 1024 * 1024;

/** A server on `logs`, which holds one file and has a private one beside it. */
async function serveLogs(t, ...args) {
  const folder = tempFolder(t);
  put(folder, "logs/a.jsonl", "0123456789");
  put(folder, "private.jsonl", "not for the page");
  const server = await serve(t, [path.join(folder, "logs"), ...args]);
  const hooks = await server.hookUrl();
  const post = (body, headers) => request(server, hooks.pathname + hooks.search, { method: "POST", body, headers });
  const read = (source, offset = 0, length = 4) =>
    request(server, `/api/read?${new URLSearchParams({ token: server.token, source, offset, length })}`);
  return { folder, server, hooks, post, read };
}

const hookSource = (mirror) => mirror.sources().find((source) => source.startsWith("hooks-"));
const hooksIn = (mirror) =>
  mirror
    .text(hookSource(mirror))
    ?.trim()
    .split("\n")
    .map((line) => JSON.parse(line)) ?? [];

test("refuses data and hooks without their own token", async (t) => {
  const { server, hooks } = await serveLogs(t);
  const hookToken = hooks.searchParams.get("token");
  for (const token of ["", "0".repeat(32), server.token.slice(1), hookToken]) {
    for (const route of ["status", "sessions", "open", "read"]) {
      const { status, text } = await request(
        server,
        `/api/${route}?source=logs/a.jsonl&offset=0&length=4&token=${token}`,
      );
      assert.deepEqual([status, text.includes("token")], [401, true], route);
    }
    assert.equal(await socketStatus(streamUrl({ ...server, token })), 401);
  }
  for (const query of ["", `?token=${server.token}`]) {
    assert.equal((await request(server, `/hook${query}`, { method: "POST", body: "{}" })).status, 401);
  }
  assert.equal((await request(server, `/api/status?token=${server.token}`)).status, 200);
  assert.equal(await socketStatus(streamUrl(server)), 101);
});

test("refuses a foreign Origin, even with the token", async (t) => {
  const { server, post } = await serveLogs(t);
  for (const origin of ["https://example.test", "null", "http://127.0.0.1:1", `${server.url.origin}.example.test`]) {
    assert.equal((await request(server, `/api/status?token=${server.token}`, { headers: { origin } })).status, 403);
    assert.equal((await post("{}", { origin })).status, 403);
    assert.equal(await socketStatus(streamUrl(server), { origin }), 403);
  }
  assert.equal(await socketStatus(streamUrl(server), { origin: server.url.origin }), 101);
});

test("refuses a foreign Host, even with the token", async (t) => {
  const { server, post } = await serveLogs(t);
  const { port } = server.url;
  for (const host of [`example.test:${port}`, `127.0.0.1.example.test:${port}`, "localhost@example.test"]) {
    assert.equal((await request(server, "/", { headers: { host } })).status, 403);
    assert.equal((await request(server, `/api/status?token=${server.token}`, { headers: { host } })).status, 403);
    assert.equal((await post("{}", { host })).status, 403);
    assert.equal(await socketStatus(streamUrl(server), { headers: { host } }), 403);
  }
  assert.equal((await request(server, "/", { headers: { host: `localhost:${port}` } })).status, 200);
});

test("reads watched files, and refuses every path outside them", async (t) => {
  const { folder, server, read } = await serveLogs(t);
  assert.equal((await read("logs/a.jsonl", 2, 5)).text, "23456");

  put(folder, "logs/notes.txt", "not an event source");
  if (process.platform !== "win32")
    fs.symlinkSync(path.join(folder, "private.jsonl"), path.join(folder, "logs/link.jsonl"));
  await openStream(t, server).mirror.replayed();
  const outside = [
    "logs/../private.jsonl",
    "../private.jsonl",
    "logs/..\\private.jsonl",
    path.join(folder, "private.jsonl"),
  ];
  for (const source of [...outside, "logs/link.jsonl", "logs/notes.txt", "logs", "logs/a.jsonl\0", ""]) {
    assert.equal((await read(source)).status, 404, source);
  }
  for (const [offset, length] of [
    [-1, 2],
    [8, 5],
    [0, 1e12],
    [0.5, 2],
    ["x", 2],
  ]) {
    assert.equal((await read("logs/a.jsonl", offset, length)).status, 404, `${offset} ${length}`);
  }
  for (const route of ["/../cli/main.js", "/%2e%2e/cli/main.js", "/..%2fcli/main.js", "//../../package.json", "/%"]) {
    assert.equal((await request(server, route)).status, 404, route);
  }
});

test("refuses an oversized body, declared or not, and goes on", async (t) => {
  const { server, hooks, post } = await serveLogs(t);
  const body = JSON.stringify({ text: "x".repeat(16 * MEBIBYTE) });
  const keepAlive = { connection: "keep-alive" };
  assert.equal((await post(body, keepAlive)).status, 413);
  assert.equal((await post(body, { ...keepAlive, "transfer-encoding": "chunked" })).status, 413);

  const unsent = http.request(hooks, { method: "POST", headers: { "content-length": 1024 * MEBIBYTE } });
  unsent.on("error", () => undefined).flushHeaders();
  assert.equal((await once(unsent, "response"))[0].statusCode, 413);
  unsent.destroy();

  for (const bad of ["", "[]", '{"cut":', "7"]) assert.equal((await post(bad)).status, 400);
  assert.equal((await post('{"n":1}')).status, 204);
  const { mirror } = openStream(t, server);
  await mirror.replayed();
  assert.deepEqual(
    hooksIn(mirror).map(({ payload }) => payload),
    [{ n: 1 }],
  );
});

test("listens on the loopback address only", { skip: process.platform !== "linux" && "reads /proc" }, async (t) => {
  const { server } = await serveLogs(t);
  const port = Number(server.url.port).toString(16).toUpperCase().padStart(4, "0");
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"]
    .filter((file) => fs.existsSync(file))
    .map((file) => fs.readFileSync(file));
  const listening = [...tables.join("").matchAll(new RegExp(`(\\w+):${port} 0+:0000 0A`, "g"))];
  assert.deepEqual(
    listening.map(([, address]) => address),
    ["0100007F"],
  );
});

test("serves the viewer under a strict policy", async (t) => {
  const { status, headers, text } = await request(await serve(t, ["--sample"]), "/");
  assert.equal(status, 200);
  assert.match(text, /<meta name="swarmlens-server">/);
  assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval';/);
  assert.doesNotMatch(headers["content-security-policy"], /'unsafe-/);
});

test("answers a hook with an empty 204, and gives a late page the same records with the same times", async (t) => {
  const { server, post, read } = await serveLogs(t);
  const early = openStream(t, server).mirror;
  await early.replayed();
  const before = Date.now();
  const payloads = [{ n: 1 }, { n: 2, text: "é\n".repeat(200_000) }, { n: 3 }];
  for (const payload of payloads) {
    const { status, text } = await post(JSON.stringify(payload, null, 2));
    assert.deepEqual([status, text], [204, ""]);
  }
  await early.when(() => early.text(hookSource(early))?.endsWith('{"n":3}}\n'));
  const source = hookSource(early);
  assert.deepEqual(
    hooksIn(early).map(({ payload }) => payload),
    payloads,
  );
  assert.ok(hooksIn(early).every(({ received_at: at }) => at >= before && at <= Date.now()));
  assert.equal(early.textSent(source, false), "");

  const late = openStream(t, server).mirror;
  await late.replayed();
  assert.ok(late.textSent(source, false) === early.text(source));
  assert.equal((await read(source, early.bytes.get(source).length - 9, 7)).text, '{"n":3}');
});

test("a page that reconnects gets only the hooks that it missed", async (t) => {
  const { server, post } = await serveLogs(t);
  await post('{"n":1}');
  const first = openStream(t, server);
  const { source, offset } = await first.mirror.when(() =>
    first.notices.find((notice) => notice.source?.startsWith("hooks-")),
  );
  first.socket.terminate();
  await post('{"n":2}');

  const { mirror } = openStream(t, server, `&from=${offset}:${source}`);
  mirror.bytes.set(source, first.mirror.bytes.get(source));
  await mirror.replayed();
  assert.deepEqual(
    hooksIn(mirror).map(({ payload }) => payload.n),
    [1, 2],
  );
  assert.equal(JSON.parse(mirror.textSent(source, false)).payload.n, 2);
});

test("a page that reconnects, even to a restarted command, gets only what the files have gained", async (t) => {
  const { folder, server } = await serveLogs(t);
  const first = openStream(t, server);
  const position = await first.mirror.when(() => first.notices.find(({ type }) => type === "position"));
  await server.command.stop();
  put(folder, "logs/a.jsonl", "abc", { append: true });

  const restarted = await serve(t, [path.join(folder, "logs")]);
  for (const [message, expected] of [
    [JSON.stringify([position]), "abc"],
    ['[{"source":7}', "0123456789abc"],
  ]) {
    const { socket, mirror, statuses } = openStream(t, restarted, "&resume");
    mirror.bytes = new Map(first.mirror.bytes);
    socket.on("open", () => socket.send(message));
    await mirror.replayed();
    assert.equal(mirror.textSent("logs/a.jsonl", false), expected);
    assert.equal((await mirror.when(() => statuses[0])).feed, first.statuses[0].feed);
  }
});

test("hooks outlast a restart on the same paths for a day, in a file that only the user can read", async (t) => {
  const { folder, server, post } = await serveLogs(t);
  const { home } = server.command;
  await post('{"n":1}');
  await server.command.stop("SIGKILL");
  const received = path.join(home, ".local/state/swarmlens/received");
  const [kept] = fs.readdirSync(received).map((name) => path.join(received, name));
  if (process.platform !== "win32") assert.equal(fs.statSync(kept).mode & 0o777, 0o600);
  fs.appendFileSync(kept, Buffer.from([200, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 123]));

  const replayedOn = async (...args) => {
    const { mirror } = openStream(t, await serve(t, args, { home }));
    await mirror.replayed();
    return hooksIn(mirror).map(({ payload }) => payload.n);
  };
  const logs = path.join(folder, "logs");
  assert.deepEqual(await replayedOn(logs), [1]);
  assert.deepEqual(await replayedOn(tempFolder(t)), []);
  assert.deepEqual(await replayedOn(logs, "--session", "s1"), []);
  fs.utimesSync(kept, 0, 0);
  assert.deepEqual(await replayedOn(logs), []);
  assert.deepEqual(fs.readdirSync(received), []);
});

test("with --session, the hooks of other sessions are answered and dropped", async (t) => {
  const { server, post } = await serveLogs(t, "--session", "s1");
  for (const id of ["s2", "s1"]) assert.equal((await post(JSON.stringify({ session_id: id }))).status, 204);
  const { mirror } = openStream(t, server);
  await mirror.replayed();
  assert.deepEqual(
    hooksIn(mirror).map(({ payload }) => payload.session_id),
    ["s1"],
  );
});

test("standard input reaches an early and a late page with the same times, and ends", async (t) => {
  const server = await serve(t, ["-"]);
  const early = openStream(t, server).mirror;
  await early.replayed();
  server.command.process.stdin.write("one\ntw");
  const { source } = await early.when(() => early.ofKind("data")[0]);
  server.command.process.stdin.end("o\n");
  await early.when(() => early.ofKind("end")[0]);

  const late = openStream(t, server).mirror;
  await late.when(() => late.ofKind("end")[0]);
  assert.equal(early.textSent(source, true), "one\ntwo\n");
  assert.equal(late.textSent(source, false), "one\ntwo\n");
  assert.deepEqual(
    late.ofKind("data").map(({ at }) => at),
    early.ofKind("data").map(({ at }) => at),
  );
});

test("nothing is queued for a page that does not read, and it holds up no other", async (t) => {
  const { folder, server } = await serveLogs(t);
  const [slow, fast] = [openStream(t, server), openStream(t, server)];
  await Promise.all([slow.mirror.replayed(), fast.mirror.replayed()]);
  slow.socket.pause();
  // Mirrors keep every byte, which is more than this test needs.
  const received = (stream) => {
    const counts = { big: 0, last: 0 };
    stream.mirror.take = ({ kind, source, bytes }) => {
      if (kind === "data") counts[path.basename(source, ".jsonl")] += bytes.length;
      stream.mirror.changed();
    };
    return counts;
  };
  const [bySlow, byFast] = [received(slow), received(fast)];

  const size = 128 * MEBIBYTE;
  const big = put(folder, "logs/big.jsonl", "");
  fs.truncateSync(big, size);
  await fast.mirror.when(() => byFast.big === size);
  // What was not queued by now can never be sent.
  fs.truncateSync(big, 0);
  put(folder, "logs/last.jsonl", "x");
  slow.socket.resume();
  await slow.mirror.when(() => bySlow.last === 1);
  assert.ok(bySlow.big < size / 2, `${bySlow.big} bytes were queued`);
});
