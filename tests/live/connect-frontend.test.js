// The feeds that a browser frontend has: responses of fetch, observables and the agents of @ag-ui/client.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { newSwarm, subagentsOf } from "./support/run.js";
import { whenModel } from "./support/waiting.js";

const RUN = { threadId: "t", runId: "r" };
const STARTED = [
  { type: "RUN_STARTED", ...RUN },
  { type: "SUBAGENT_STARTED", subagentRunId: "a", name: "cook" },
];
const FINISHED = { type: "SUBAGENT_FINISHED", subagentRunId: "a", result: "Gekocht 🍲" };

const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const statuses = (swarm) => subagentsOf(swarm.getSnapshot()).map(({ status }) => status);
const problems = (swarm) => swarm.getSnapshot().diagnostics.map(({ message }) => message);

/** A request that is under way, and the server's response to it, of which nothing has been sent. */
async function pendingRequest(t) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const coming = fetch(`http://127.0.0.1:${server.address().port}`);
  const [, served] = await once(server, "request");
  return { coming, served };
}

test("a response is read as it comes, wherever it is cut", async (t) => {
  const [swarm, { coming, served }] = [await newSwarm(t), await pendingRequest(t)];
  const connection = swarm.connect(coming);
  assert.equal(connection.state, "connecting");
  const bytes = Buffer.from(sse(...STARTED, FINISHED));
  served.write(bytes.subarray(0, -6));
  await whenModel(swarm, () => statuses(swarm)[0] === "running");
  assert.equal(connection.state, "open");
  served.end(bytes.subarray(-6));
  await connection.done;
  assert.deepEqual([connection.state, problems(swarm)], ["closed", []]);
  assert.equal(subagentsOf(swarm.getSnapshot())[0].resultPreview, FINISHED.result);
});

for (const moment of ["before", "after"]) {
  test(`closing ${moment} the response has come ends the request`, async (t) => {
    const [swarm, { coming, served }] = [await newSwarm(t), await pendingRequest(t)];
    const connection = swarm.connect(coming);
    if (moment === "before") connection.close();
    served.write(sse(...STARTED));
    if (moment === "after") await whenModel(swarm, () => statuses(swarm).length > 0);
    connection.close();
    await once(served, "close");
    assert.deepEqual([statuses(swarm), problems(swarm)], [moment === "after" ? ["running"] : [], []]);
  });
}

test("a response that is cut off fails, and keeps what came", async (t) => {
  const [swarm, { coming, served }] = [await newSwarm(t), await pendingRequest(t)];
  const connection = swarm.connect(coming);
  served.write(sse(...STARTED));
  await whenModel(swarm, () => statuses(swarm).length > 0);
  served.destroy();
  await connection.done;
  assert.deepEqual([connection.state, statuses(swarm)], ["failed", ["running"]]);
});

const FAILURES = {
  "an error's status": [() => new Response(sse(...STARTED), { status: 401, statusText: "No" }), /answered 401 No$/],
  "a request that fails": [() => Promise.reject(new TypeError("fetch failed")), /fetch failed/],
  "a promise of something else": [() => Promise.resolve({}), /did not give a response/],
  "an observable's error": [() => ({ subscribe: ({ error }) => error(new Error("HTTP 500")) }), /HTTP 500/],
  "a body that other code is reading": [
    () => {
      const response = new Response(sse(...STARTED));
      response.body.getReader();
      return response;
    },
    /locked/,
  ],
};
for (const [name, [feed, why]] of Object.entries(FAILURES)) {
  test(`${name} fails the connection, and says why`, async (t) => {
    const swarm = await newSwarm(t);
    const connection = swarm.connect(feed());
    await connection.done;
    assert.deepEqual([connection.state, statuses(swarm)], ["failed", []]);
    assert.match(problems(swarm).join(), why);
  });
}

test("a response with no body closes at once", async (t) => {
  const swarm = await newSwarm(t);
  assert.deepEqual([swarm.connect(new Response(null, { status: 204 })).state, problems(swarm)], ["closed", []]);
});

test("an observable that completes while it is subscribed to is read, and left once", async (t) => {
  const [swarm, unsubscribe] = [await newSwarm(t), t.mock.fn()];
  const connection = swarm.connect({
    subscribe({ next, complete }) {
      for (const event of [...STARTED, FINISHED]) next(event);
      complete();
      return { unsubscribe };
    },
  });
  connection.close();
  assert.deepEqual([connection.state, statuses(swarm), unsubscribe.mock.callCount()], ["closed", ["completed"], 1]);
});

test("an agent gives its prompts and its failures as well as its events", async (t) => {
  const [swarm, subscribers] = [await newSwarm(t), new Set()];
  const agent = {
    subscribe: (subscriber) => subscribers.add(subscriber) && { unsubscribe: () => subscribers.delete(subscriber) },
    runAgent() {
      for (const { onRunInitialized, onEvent } of subscribers) {
        onRunInitialized({ input: { ...RUN, messages: [{ id: "u", role: "user", content: "Make soup" }] } });
        for (const event of STARTED) onEvent({ event });
      }
    },
  };
  const connection = swarm.connect(agent);
  agent.runAgent();
  assert.deepEqual([swarm.agent("t").taskPreview, statuses(swarm)], ["Make soup", ["running"]]);
  for (const { onRunFailed } of subscribers) onRunFailed({ error: new Error("terminated") });
  connection.close();
  assert.deepEqual([swarm.agent("t").error, subscribers.size], ["terminated", 0]);
});
