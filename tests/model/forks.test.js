// History that a fork or a resumed file repeats belongs to its origin, however the files are read.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOUR, T0, assertHas, iso, openModel } from "../support/model.js";
import { SessionFiles, Transcript, toolUse } from "../support/transcript.js";
import { dated, fileOf, notification, orders, pre, prompt } from "./records.js";

/** A turn with a background subagent and a workflow. It has four replies and two calls. */
function origin() {
  const launch = { status: "async_launched", taskId: "w1", runId: "wf_1", workflowName: "Audit" };
  const main = new Transcript("origin")
    .prompt(0, "Fix the cart")
    .reply(100, [toolUse("c", "Agent", { description: "Search", prompt: "Dig" })])
    .result(110, "c", "Launched", { details: { status: "async_launched", agentId: "a" } })
    .reply(200, [toolUse("w", "Workflow", {})])
    .result(210, "w", "Launched", { details: launch })
    .answer(300, "Waiting");
  const content = notification("a", "completed", "Found it");
  const queued = { type: "queue-operation", operation: "enqueue", sessionId: "origin", content };
  main.lines.push(JSON.stringify({ ...queued, timestamp: iso(T0 + 500) }));
  return main.prompt(510, content).prompt(520, notification("w1", "completed")).answer(600, "Fixed");
}

function copyOf({ sessionId: from, lines }, sessionId, admits) {
  const copy = new Transcript(sessionId);
  copy.lines = lines.map((line) => {
    const record = JSON.parse(line);
    const requestSessionId = admits && record.type === "assistant" ? (record.requestSessionId ?? from) : undefined;
    return JSON.stringify({ ...record, sessionId, requestSessionId });
  });
  return copy;
}

const turn = (transcript, at) => transcript.prompt(at, `Go on in ${transcript.sessionId}`).answer(at + 100, "Done");
const mainFile = (transcript) => fileOf(`p/${transcript.sessionId}.jsonl`, transcript);
const childFile = () =>
  fileOf("p/origin/subagents/agent-a.jsonl", new Transcript("origin", "a").prompt(105, "Dig").answer(490, "Found it"));

const READINGS = {
  "one file after another": (model, sources) => model.files(sources),
  "in a backfill that ends no file": ({ swarm }, sources) => {
    const backfill = swarm.beginBackfill();
    for (const { source, bytes } of sources) swarm.ingest(bytes, { source, live: false });
    backfill.done();
  },
  "a line of each in turn": ({ swarm }, sources) => {
    const open = sources.map(({ source, bytes }) => ({ source, lines: String(bytes).trim().split("\n") }));
    while (open.length > 0) {
      const { source, lines } = open.shift();
      swarm.ingest(lines.shift(), { source, live: false });
      swarm.getSnapshot();
      if (lines.length > 0) open.push({ source, lines });
      else swarm.end(source);
    }
  },
};

for (const admits of [true, false]) {
  describe(admits ? "copies that name their origin" : "copies that do not name their origin", () => {
    for (const [how, read] of Object.entries(READINGS)) {
      test(`a fork keeps only its own work, read ${how}`, async (t) => {
        const first = origin();
        for (const sources of orders([
          mainFile(first),
          childFile(),
          mainFile(turn(copyOf(first, "fork", admits), 5000)),
        ])) {
          const model = await openModel(t);
          const order = sources.map(({ source }) => source).join();
          model.at(HOUR);
          read(model, sources);
          const fork = {
            forkedFrom: "origin",
            name: "Go on in fork",
            startedAt: T0 + 5000,
            eventCount: 2,
            toolCount: 0,
          };
          assertHas(model.session("fork"), { ...fork, subagentCount: 0 }, order);
          assertHas(
            model.session("origin"),
            { forkedFrom: null, startedAt: T0, toolCount: 2, subagentCount: 1 },
            order,
          );
          assert.deepEqual([model.session("origin").tokens.output, model.session("fork").tokens.output], [1000, 200]);
          assertHas(model.agent("a"), { sessionId: "origin", name: "Search", status: "completed" }, order);
          assert.deepEqual(
            model.workflows().map(({ sessionId, name, status }) => [sessionId, name, status]),
            [["origin", "Audit", "completed"]],
            order,
          );
        }
      });

      test(`a fork of a fork counts each reply once, read ${how}`, async (t) => {
        const first = origin();
        const second = turn(copyOf(first, "fork", admits), 5000);
        const third = turn(copyOf(second, "again", admits), 9000);
        for (const sources of orders([first, second, third].map(mainFile))) {
          const model = await openModel(t);
          read(model, sources);
          assert.deepEqual(
            model.swarm.getSnapshot().sessions.map((row) => [row.id, row.forkedFrom, row.tokens?.output]),
            [
              ["origin", null, 800],
              ["fork", "origin", 200],
              ["again", "fork", 200],
            ],
            sources.map(({ source }) => source).join(),
          );
        }
      });

      test(`an origin that went on, and two forks of it, each keep their own, read ${how}`, async (t) => {
        const first = origin();
        const forks = [turn(copyOf(first, "early", admits), 5000), turn(copyOf(first, "late", admits), 9000)];
        for (const sources of orders([turn(first, 2000), ...forks].map(mainFile))) {
          const model = await openModel(t);
          read(model, sources);
          assert.deepEqual(
            model.swarm.getSnapshot().sessions.map((row) => [row.id, row.forkedFrom, row.tokens?.output]),
            [
              ["origin", null, 1000],
              ["early", "origin", 200],
              ["late", "origin", 200],
            ],
            sources.map(({ source }) => source).join(),
          );
        }
      });
    }

    test("hooks of the origin add no entries to either session", async (t) => {
      const first = origin();
      const hooks = { lines: [JSON.stringify(dated(0, { ...prompt(), session_id: "origin" }))] };
      const fork = turn(copyOf(first, "fork", admits), 5000);
      for (const sources of orders([fileOf("hooks", hooks), mainFile(turn(first, 2000)), mainFile(fork)])) {
        const model = await openModel(t);
        model.files(sources);
        assert.deepEqual([model.agent("origin").eventCount, model.agent("fork").eventCount], [11, 2]);
      }
    });

    test("undated hooks of the fork stay the fork's", async (t) => {
      const first = origin();
      const hooks = { lines: [JSON.stringify({ ...pre("t", "Read"), session_id: "fork" })] };
      const fork = turn(copyOf(first, "fork", admits), 5000);
      for (const sources of orders([fileOf("hooks", hooks), mainFile(first), mainFile(fork)])) {
        const model = await openModel(t);
        model.files(sources);
        assert.deepEqual([model.agent("origin").toolCount, model.agent("fork").toolCount], [2, 1]);
      }
    });

    test("a live fork of a known session announces none of the old agents", async (t) => {
      const model = await openModel(t);
      const first = origin();
      model.at(HOUR);
      model.files([mainFile(first), childFile()]);
      const { source, bytes } = mainFile(turn(copyOf(first, "fork", admits), HOUR));
      model.swarm.ingest(bytes, { source });
      model.at(2 * HOUR);
      assert.deepEqual([model.news(), model.session("fork").tokens.output], [[], 200]);
    });
  });
}

test("a fork that is read alone still shows all its tokens once", async (t) => {
  for (const admits of [true, false]) {
    const model = await openModel(t);
    model.files([mainFile(turn(copyOf(origin(), "fork", admits), 5000))]);
    const outputs = model.swarm.getSnapshot().sessions.map(({ tokens }) => tokens.output);
    assert.deepEqual(outputs, admits ? [800, 200] : [1000]);
    assert.deepEqual(
      [model.agent("a").status, model.workflows().map(({ status }) => status)],
      ["completed", ["completed"]],
    );
  }
});

test("a live fork that names an unknown origin announces none of the old agents", async (t) => {
  const model = await openModel(t);
  for (const line of turn(copyOf(origin(), "fork", true), HOUR).lines) model.feed(HOUR, JSON.parse(line));
  model.at(2 * HOUR);
  assert.deepEqual(
    [model.news().filter((type) => type.startsWith("subagent:")), model.agent("a").status],
    [[], "completed"],
  );
});

test("a file that is read again under another name adds nothing", async (t) => {
  const model = await openModel(t);
  const file = mainFile(origin());
  model.files([file]);
  const { agents, dispatches } = model.swarm.getSnapshot();
  model.files([{ ...file, source: "backup/origin.jsonl" }]);
  assertHas(model.swarm.getSnapshot(), { agents, dispatches });
});

test("what a subagent's file copies from the main agent stays the main agent's, whichever is read first", async (t) => {
  const { main } = new SessionFiles("s");
  main
    .prompt(0, "Go")
    .reply(1000, [toolUse("t", "Read", {})])
    .result(2000, "t", "Text");
  const lines = main.lines.map((line) => JSON.stringify({ ...JSON.parse(line), isSidechain: true, agentId: "a" }));
  for (const files of orders([fileOf("s/subagents/agent-a.jsonl", { lines }), fileOf("s.jsonl", main)])) {
    const model = await openModel(t);
    for (const file of files) {
      model.files([file]);
      model.swarm.getSnapshot();
    }
    assertHas(model.agent("s"), { name: "Go", startedAt: T0, toolCount: 1, eventCount: 3 });
    assertHas(model.agent("a"), { toolCount: 0, eventCount: 0 });
  }
});
