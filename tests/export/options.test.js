import assert from "node:assert/strict";
import { test } from "node:test";
import { exportSwarm } from "swarmlens";
import { modelOf, runSources } from "./run.js";

const swarm = await modelOf(runSources());

test("an unknown format is an error that lists the formats", () => {
  for (const format of ["csv", "toString", undefined]) {
    assert.throws(() => exportSwarm(swarm, format), { code: "unknown-format", message: /otlp, trace, markdown/ });
  }
});

test("an option of the wrong type is an error, so that the text 'false' cannot let content out", () => {
  assert.throws(() => exportSwarm(swarm, "otlp", { includeContent: "false" }), { code: "invalid-option" });
  assert.throws(() => exportSwarm(swarm, "otlp", { sessionId: 1 }), { code: "invalid-option" });
});

test("an unknown session exports as an empty model does", async () => {
  const empty = await modelOf([]);
  for (const format of ["otlp", "trace", "markdown"]) {
    assert.equal(exportSwarm(swarm, format, { sessionId: "nobody" }), exportSwarm(empty, format));
  }
  assert.deepEqual(JSON.parse(exportSwarm(empty, "trace")).traceEvents, []);
});
