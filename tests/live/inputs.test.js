// Standard input, URLs and traces.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { listen, openStream, request } from "./support/client.js";
import { Command, runCommand, serve } from "./support/command.js";
import { tempFolder } from "./support/files.js";
import { SESSION, hook, lines } from "./support/run.js";

const POSIX = { skip: process.platform === "win32" && "needs ulimit" };

const textOf = (mirror, prefix) => mirror.text(mirror.sources().find((source) => source.startsWith(prefix))) ?? "";
const inputBecomes = ({ mirror, statuses }, state) =>
  mirror.when(() => statuses.at(-1)?.inputs.find((input) => input.state === state));

test("when a pipe ends, pages are told, and so is the model of each of its sessions", async (t) => {
  const server = await serve(t, ["-"]);
  const stream = openStream(t, server);
  await inputBecomes(stream, "open");
  server.command.process.stdin.end(lines(hook("SubagentStart", "a1"), hook("SubagentStart", "b1", "other")));
  assert.match((await inputBecomes(stream, "ended")).message, /^Standard input has ended\./);
  const ends = (await stream.mirror.when(() => textOf(stream.mirror, "ends-"))).trim().split("\n");
  assert.deepEqual(
    ends.map((line) => JSON.parse(line)).map(({ sessionId, alive }) => [sessionId, alive]),
    [
      [SESSION, false],
      ["other", false],
    ],
  );
});

test("with a full disk, standard input is drained, and the loss is named", POSIX, async (t) => {
  for (const mostFileBlocks of [0, 64]) {
    const server = await serve(t, ["-"], { mostFileBlocks });
    const { stdin } = server.command.process;
    const stream = openStream(t, server);
    await new Promise((resolve, reject) =>
      stdin.write("x".repeat(8e6), (error) => (error ? reject(error) : resolve())),
    );
    assert.match(
      (await inputBecomes(stream, "dropping")).message,
      /^\d+ bytes of standard input were dropped: .*TMPDIR/,
    );
    stdin.end();
    assert.match((await inputBecomes(stream, "ended")).message, /has ended.*were dropped/);
    await server.command.when(() => server.command.stderr.includes("has ended"));
    assert.equal(server.command.stderr.match(/Cannot keep standard input/g).length, 1);
  }
});

const event = (id) => `data: ${JSON.stringify(hook("SubagentStart", id))}\n\n`;

/** Like `opencode serve`: a page at its root, and a stream behind a password. The first connection is cut off. */
function eventServer(t) {
  let connections = 0;
  return listen(t, ({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${btoa("me:hunter2")}`) return response.writeHead(401).end();
    if (url !== "/event") return response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>");
    response.writeHead(200, { "content-type": "text/event-stream" });
    if ((connections += 1) > 1) response.write(event("a2"));
    else response.write(`${event("a1")}data: {"cut`, () => response.destroy());
  });
}

test("a URL is followed through a lost connection, and its password is never shown", async (t) => {
  const { url } = await eventServer(t);
  const server = await serve(t, [`http://me:hunter2@${url.host}`]);
  const stream = openStream(t, server);
  await stream.mirror.when(() => textOf(stream.mirror, "url-") === `${event("a1")}data: {"cut\n\n${event("a2")}`);
  assert.equal((await inputBecomes(stream, "open")).name, url.origin);
  assert.equal(await server.command.stop(), 0);
  assert.match(server.command.stderr, /Waiting for http:.*the connection was lost/);
  assert.doesNotMatch(server.command.stderr + JSON.stringify(stream.statuses), /hunter2/);
});

test("tail follows a URL too", async (t) => {
  const { url } = await eventServer(t);
  const command = new Command(t, ["tail", `http://me:hunter2@${url.host}/event`]);
  await command.when(() => command.stdout.match(/SubagentStarted/g)?.length === 2);
  assert.equal(await command.stop(), 0);
});

test("a URL that refuses, or is a web page, fails with the reason", async (t) => {
  const { url } = await eventServer(t);
  for (const [given, reason] of [
    [url.href, /it answered 401/],
    [`http://me:hunter2@${url.host}/about`, /it is a web page/],
  ]) {
    assert.match((await inputBecomes(openStream(t, await serve(t, [given])), "failed")).message, reason);
    const { code, stderr } = await runCommand(t, ["tail", given]);
    assert.equal(code, 1);
    assert.match(stderr, reason);
  }
});

/** A protobuf field of bytes, shorter than 128 of them. */
const field = (number, ...parts) => {
  const value = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, value.length]), value]);
};
const asProtobuf = (name) =>
  field(1, field(2, field(2, field(1, "t".repeat(16)), field(2, "s".repeat(8)), field(5, name))));
const asJson = (name) => JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [{ name }] }] }] }, null, 2);

/** Posts as an exporter does that was given the variables of `swarmlens otel`. */
async function exporterOf(t, server) {
  const { stdout } = await runCommand(t, ["otel", "--port", server.url.port], { home: server.command.home });
  const variables = Object.fromEntries([...stdout.matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1)));
  const url = new URL(variables.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
  const own = Object.fromEntries([variables.OTEL_EXPORTER_OTLP_TRACES_HEADERS.split("=")]);
  return (type, body, others) =>
    request({ url }, url.pathname, {
      method: "POST",
      body,
      headers: { ...own, "content-type": `application/${type}`, ...others },
    });
}

const GZIP = { "content-encoding": "gzip" };

test("traces are taken as JSON and protobuf, plain or gzipped, and refused when they are neither", async (t) => {
  const server = await serve(t, [tempFolder(t)]);
  const send = await exporterOf(t, server);
  for (const [status, ...sent] of [
    [401, "json", asJson("no"), { "x-swarmlens-token": server.token }],
    [403, "json", asJson("no"), { origin: "https://example.test" }],
    [403, "json", asJson("no"), { host: "example.test" }],
    [415, "xml", asJson("no")],
    [415, "json", asJson("no"), { "content-encoding": "br" }],
    [400, "json", asJson("no"), GZIP],
    [400, "json", '{"resourceLogs":[]}'],
    [400, "x-protobuf", asProtobuf("no").subarray(0, -1)],
    [413, "json", gzipSync(Buffer.alloc(17 << 20, " ")), GZIP],
  ]) {
    assert.equal((await send(...sent)).status, status, String(sent));
  }
  for (const [answer, ...sent] of [
    ["{}", "json; charset=utf-8", asJson("one")],
    ["{}", "json", gzipSync(asJson("two")), GZIP],
    ["", "x-protobuf", asProtobuf("three")],
    ["", "x-protobuf", gzipSync(asProtobuf("four")), GZIP],
    ["", "x-protobuf", ""],
  ]) {
    const { status, text } = await send(...sent);
    assert.deepEqual([status, text], [200, answer]);
  }
  const { mirror } = openStream(t, server);
  await mirror.replayed();
  const kept = textOf(mirror, "traces-").trim().split("\n");
  assert.deepEqual(
    kept.map((line) => JSON.parse(line).resourceSpans[0].scopeSpans[0].spans[0].name),
    ["one", "two", "three", "four"],
  );
});
