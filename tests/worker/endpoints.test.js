// The workers and ports that a host supplies, and their deaths.
import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { init } from "swarmlens";
import { createWorkerSwarm, serveSwarm } from "swarmlens/worker";
import { begin } from "../model/records.js";
import { codesOf, openInWorker } from "./support.js";

const DIED = { name: "SwarmError", code: "worker-died" };

function startWorker(t) {
  const worker = new Worker(new URL(import.meta.resolve("swarmlens/swarmlens.worker.js")));
  t.after(() => worker.terminate());
  return worker;
}

function portPair(t) {
  const { port1, port2 } = new MessageChannel();
  t.after(() => port1.close());
  return [port1, port2];
}

test("one worker holds several models, passes over the host's own messages, and outlives them", async (t) => {
  const worker = startWorker(t);
  const [first, second] = await Promise.all([openInWorker(t, { worker }), openInWorker(t, { worker })]);
  for (const message of [null, "hello", { name: "close" }]) worker.postMessage(message, []);
  await Promise.all([first.swarm.ingest(begin("a")), second.swarm.ingest(begin("b"))]);
  await first.swarm.dispose();
  assert.deepEqual([await second.swarm.agent("a"), (await second.swarm.agent("b")).status], [undefined, "running"]);
});

test("a port may be served after the page has asked, even if the question was lost", async (t) => {
  const [near, far] = portPair(t);
  far.once("message", () => serveSwarm(far));
  const { swarm } = await openInWorker(t, { worker: near });
  await swarm.ingest(begin("a"));
  assert.equal(swarm.getSnapshot().agents.length, 2);
});

test("a port in the shape of Electron's MessagePortMain can be served", async (t) => {
  const [near, far] = portPair(t);
  const port = Object.assign(new EventEmitter(), {
    postMessage: (message) => far.postMessage(message, []),
    start: () => far.on("message", (data) => port.emit("message", { data, ports: [] })),
  });
  serveSwarm(port);
  const { swarm } = await openInWorker(t, { worker: near });
  await swarm.ingest(begin("a"));
  assert.equal(swarm.getSnapshot().agents.length, 2);
});

test("a worker that dies is a named error for every caller, and the last snapshot stays", async (t) => {
  const worker = startWorker(t);
  const { swarm, errors } = await openInWorker(t, { worker, readSource: () => new Promise(() => {}) });
  await swarm.ingest(begin("a"));
  const { agents } = swarm.getSnapshot();
  const seen = [];
  swarm.subscribe(() => seen.push(codesOf(swarm)));
  const connection = await swarm.connect(() => {});
  const waiting = [swarm.load(new ReadableStream()), swarm.read({ source: "input", offset: 0, length: 9 })];
  await Promise.all([worker.terminate(), connection.done, ...waiting.map((each) => assert.rejects(each, DIED))]);
  await assert.rejects(swarm.history("a"), DIED);
  assert.deepEqual([connection.state, errors.map(({ code }) => code), seen], ["failed", [DIED.code], [["crashed"]]]);
  assert.equal(swarm.getSnapshot().agents, agents);
  await swarm.dispose();
});

test("a port that closes is a death", async (t) => {
  const [near, far] = portPair(t);
  serveSwarm(far);
  const { swarm } = await openInWorker(t, { worker: near });
  far.close();
  await assert.rejects(swarm.tick(), { ...DIED, message: /port was closed/ });
});

test("a trap in the worker's wasm is the same error as on the page", async (t) => {
  await init();
  t.mock.method(console, "error", () => {});
  const { Instance } = WebAssembly;
  let exports;
  t.mock.method(WebAssembly, "Instance", function (...args) {
    exports = { ...new Instance(...args).exports };
    return { exports };
  });
  const [near, far] = portPair(t);
  serveSwarm(far);
  const { swarm, errors } = await openInWorker(t, { worker: near });
  await swarm.ingest(begin("a"));
  exports.core_rename = () => exports.panic_on_purpose(7);
  await assert.rejects(swarm.rename("a", "New"), { code: "crashed", message: /panic number 7/ });
  assert.deepEqual([errors.length, codesOf(swarm), swarm.getSnapshot().agents.length], [1, ["crashed"], 2]);
});

test("a worker that throws, is of another release or never answers did not start", async (t) => {
  const didNotStart = (worker, message) =>
    assert.rejects(createWorkerSwarm({ worker }), { code: "worker-unavailable", message });
  await didNotStart(new Worker("throw new Error('No such module')", { eval: true }), /No such module/);

  const [near, far] = portPair(t);
  far.postMessage({ swarmlensModel: "", release: "0.0.1" }, []);
  await didNotStart(near, /release 0\.0\.1/);

  t.mock.timers.enable({ apis: ["setTimeout"] });
  const silent = didNotStart(portPair(t)[0], /no answer/);
  t.mock.timers.tick(30_000);
  await silent;
});
