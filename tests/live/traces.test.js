// `POST /v1/traces`, with the variables that `swarmlens otel` prints.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as otlp from "../formats/records/otlp.js";
import { openModel } from "../support/model.js";
import { openStream, request } from "./support/client.js";
import { runCommand, serve } from "./support/command.js";
import { tempFolder } from "./support/files.js";

const [JSON_TYPE, PROTOBUF] = ["application/json", "application/x-protobuf"];

const run = (id, parent) =>
  otlp.request([
    otlp.span({ id, parent, from: 0, to: 10 }, { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": id }),
  ]);

/** Starts the server, and gives a way to post to it as an exporter with those variables does. */
async function exporter(t) {
  const server = await serve(t, [tempFolder(t)]);
  const { stdout } = await runCommand(t, ["otel", "--port", server.url.port], { home: server.command.home });
  const { pathname } = new URL(/_ENDPOINT=(.*)/.exec(stdout)[1]);
  const [, header, token] = /_HEADERS=(.*?)=(.*)/.exec(stdout);
  const post = (type, body, headers) =>
    request(server, pathname, { method: "POST", body, headers: { [header]: token, "content-type": type, ...headers } });
  return { server, header, post };
}

test("spans in JSON and in protobuf, plain or gzipped, reach a page as one run", async (t) => {
  const { server, post } = await exporter(t);
  const gzip = { "content-encoding": "gzip" };
  const replies = [
    await post(JSON_TYPE, JSON.stringify(run("ash", "root"), null, 2)),
    await post(`${JSON_TYPE}; charset=utf-8`, gzipSync(JSON.stringify(run("birch", "root"))), gzip),
    await post(PROTOBUF, otlp.toProtobuf(run("cedar", "root"))),
    await post(PROTOBUF, gzipSync(otlp.toProtobuf(run("root"))), gzip),
    await post(PROTOBUF, ""),
  ];
  assert.deepEqual(
    replies.map(({ status, text }) => `${status} ${text}`),
    ["200 {}", "200 {}", "200 ", "200 ", "200 "],
  );

  const [{ mirror }, model] = [openStream(t, server), await openModel(t)];
  await mirror.replayed();
  model.files([...mirror.bytes].map(([source, bytes]) => ({ source, bytes })));
  const children = model.subagents().map(({ type, status, depth }) => `${type} ${status} ${depth}`);
  assert.deepEqual(children.toSorted(), ["ash completed 1", "birch completed 1", "cedar completed 1"]);
  assert.deepEqual(model.problems(), []);
});

test("a request that is refused reaches no page", async (t) => {
  const { server, header, post } = await exporter(t);
  const [body, gzip] = [JSON.stringify(run("root")), { "content-encoding": "gzip" }];
  for (const [name, expected, ...sent] of [
    ["a wrong token", 401, JSON_TYPE, body, { [header]: "wrong" }],
    ["another site's page", 403, JSON_TYPE, body, { origin: "https://example.com" }],
    ["another type", 415, "text/plain", body],
    ["other JSON", 400, JSON_TYPE, '{"resourceMetrics":[]}'],
    ["cut protobuf", 400, PROTOBUF, otlp.toProtobuf(run("root")).subarray(0, 40)],
    ["no gzip", 400, JSON_TYPE, body, gzip],
    ["too much once unpacked", 413, JSON_TYPE, gzipSync(body.padEnd(17 << 20)), gzip],
  ]) {
    assert.equal((await post(...sent)).status, expected, name);
  }
  const { mirror } = openStream(t, server);
  await mirror.replayed();
  assert.deepEqual(mirror.sources(), []);
});
