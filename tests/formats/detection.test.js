import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { assertHas, openModel } from "../support/model.js";

const FOLDER = new URL("../fixtures/formats/", import.meta.url);
const FORMATS = readdirSync(FOLDER).map((file) => file.replace(".jsonl", ""));
const sample = (format) => readFileSync(new URL(`${format}.jsonl`, FOLDER), "utf8");
const recordsOf = (format) => sample(format).trim().split("\n").map(JSON.parse);

async function read(t, input, options) {
  const model = await openModel(t);
  model.at(10_000);
  model.swarm.ingest(input, { source: "input", live: false, ...options });
  model.swarm.end("input");
  return model;
}

function assertUnrecognised(model, message) {
  assert.deepEqual([model.swarm.getSnapshot().agents, model.problems()], [[], ["unrecognised-source"]], message);
}

const reversed = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).toReversed()) : value;

for (const format of FORMATS) {
  describe(`a sample of ${format}`, () => {
    test("is read without being named", async (t) => {
      const model = await read(t, sample(format));
      assert.deepEqual([model.subagents().length, model.problems()], [1, []]);
      assertHas(model.subagents()[0], { sessionId: "s1", status: "completed", depth: 1 });
    });

    test("reads the same when it is named, parsed, or printed another way", async (t) => {
      const expected = (await read(t, sample(format))).swarm.getSnapshot().agents;
      const pretty = JSON.stringify(recordsOf(format), reversed, 2);
      for (const [input, options] of [[sample(format), { format }], [recordsOf(format)], [pretty]]) {
        assert.deepEqual((await read(t, input, options)).swarm.getSnapshot().agents, expected);
      }
    });

    test("is claimed by no other reader", async (t) => {
      for (const other of FORMATS.filter((name) => name !== format)) {
        assertUnrecognised(await read(t, sample(format), { format: other }), other);
      }
    });

    test("is claimed by no other reader that is in the middle of a source of its own", async (t) => {
      for (const other of FORMATS.filter((name) => name !== format)) {
        const [first, ...rest] = recordsOf(other);
        const [alone, mixed] = await Promise.all(
          [[], recordsOf(format)].map((foreign) => read(t, [first, ...foreign, ...rest], { format: other })),
        );
        const seen = (model) => [model.swarm.getSnapshot().agents, model.problems()];
        assert.deepEqual(seen(mixed), seen(alone), other);
      }
    });
  });
}

test("formats can be mixed in one source", async (t) => {
  const lines = FORMATS.map((format) =>
    sample(format).replaceAll("s1", format).replaceAll("a1", `a-${format}`).split("\n"),
  );
  const model = await read(
    t,
    lines
      .flatMap((own) => own.map((line, index) => [index, line]))
      .toSorted(([a], [b]) => a - b)
      .map(([, line]) => line)
      .join("\n"),
  );
  assert.deepEqual(
    model
      .subagents()
      .map(({ sessionId, status }) => [sessionId, status])
      .toSorted(),
    FORMATS.map((format) => [format, "completed"]).toSorted(),
  );
});

const FOREIGN = {
  "a package manifest": [{ name: "shop", version: "1.0.0", type: "module", main: "index.js" }],
  "a log": [{ timestamp: "2026-05-04T09:00:00Z", type: "message", event: "login", success: true, data: {} }],
  "a container's log": [{ stream: "stdout", data: { line: "ready" }, ts: 1 }],
  "a list of file changes": [{ at: 1, file: "s1.jsonl", appended: 80, lines: 1 }],
  "another event store": [{ id: "e1", type: "order.placed", aggregate_id: "o1", data: {} }],
  "OTLP's logs": [{ resourceLogs: [{ scopeLogs: [{ logRecords: [{ traceId: "01", spanId: "01" }] }] }] }],
  "a language server's stream": [
    { jsonrpc: "2.0", id: 1, result: { capabilities: {} } },
    { jsonrpc: "2.0", method: "error", params: { message: "no such file" } },
  ],
  "a watcher's chunk": [{ swarmlensChunk: 1, kind: "end", source: "s1.jsonl" }],
};
for (const [name, records] of Object.entries(FOREIGN)) {
  test(`${name} is no format of ours`, async (t) => assertUnrecognised(await read(t, records)));
}
