import assert from "node:assert/strict";
import { once } from "node:events";
import { PassThrough, Readable } from "node:stream";
import { test } from "node:test";
import { encodeChunk } from "swarmlens/node";
import { WebSocket, WebSocketServer } from "ws";
import { START } from "../support/transcript.js";
import { hook, lines, newSwarm, subagentsOf } from "./support/run.js";
import { whenModel } from "./support/waiting.js";

const statuses = (swarm) => subagentsOf(swarm.getSnapshot()).map(({ agentId, status }) => `${agentId} ${status}`);
const codes = (swarm) => swarm.getSnapshot().diagnostics.map(({ code }) => code);
const chunk = (kind, fields) => ({ swarmlensChunk: 1, kind, ...fields });
const data = (source, offset, text, live = true) => chunk("data", { source, offset, live, bytes: Buffer.from(text) });

async function socketPair(t) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  t.after(() => server.close());
  const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  const [peer] = await once(server, "connection");
  t.after(() => peer.terminate());
  return { socket, peer };
}

/** Each gives a feed, a way to send on it, and a promise that the model has closed it. */
const FEEDS = {
  "a function": () => {
    const pair = {};
    pair.closed = new Promise((resolve) => {
      pair.feed = (listener) => {
        pair.send = listener;
        return resolve;
      };
    });
    return pair;
  },
  "a MessagePort": () => {
    const { port1, port2 } = new MessageChannel();
    // Only a port that listens keeps the process alive until its peer has closed.
    port2.on("message", () => undefined);
    return { feed: port1, send: (message) => port2.postMessage(message), closed: once(port2, "close") };
  },
  "an async iterable": () => {
    const feed = new PassThrough({ objectMode: true }).on("error", () => undefined);
    return {
      feed,
      send: (message) => feed.write(message),
      closed: new Promise((resolve) => feed.on("close", resolve)),
    };
  },
  "an observable": () => {
    const pair = {};
    pair.closed = new Promise((unsubscribe) => {
      const subscribe = (observer) => {
        pair.send = observer.next;
        return { unsubscribe };
      };
      pair.feed = { subscribe };
    });
    return pair;
  },
  "a web stream": () => {
    const pair = {};
    pair.closed = new Promise((cancel) => {
      pair.feed = new ReadableStream({
        start: (stream) => void (pair.send = (message) => stream.enqueue(message)),
        cancel,
      });
    });
    return pair;
  },
  "a WebSocket": async (t) => {
    const { socket, peer } = await socketPair(t);
    const send = (message) => {
      if (message.swarmlensChunk) peer.send(encodeChunk(message, message.offset ? "text" : "binary"));
      else peer.send(typeof message === "string" || ArrayBuffer.isView(message) ? message : JSON.stringify(message));
    };
    return { feed: socket, send, closed: once(peer, "close") };
  },
};

for (const [kind, open] of Object.entries(FEEDS)) {
  test(`${kind} carries text, bytes, records and chunks`, async (t) => {
    const swarm = await newSwarm(t);
    const pair = await open(t);
    const connection = swarm.connect(pair.feed);
    const start = (id) => hook("SubagentStart", id);
    pair.send(JSON.stringify(start("a1")));
    pair.send(Buffer.from(lines(start("a2"))));
    pair.send(start("a3"));
    pair.send([start("a4"), hook("SubagentStop", "a1")]);
    pair.send(data("file.jsonl", 0, lines(start("a5")).slice(0, 20)));
    pair.send(data("file.jsonl", 20, lines(start("a5")).slice(20)));
    await whenModel(swarm, (snapshot) => subagentsOf(snapshot).length === 5);
    assert.deepEqual(statuses(swarm), ["a1 completed", "a2 running", "a3 running", "a4 running", "a5 running"]);
    assert.deepEqual([connection.state, codes(swarm)], ["open", []]);

    connection.close();
    await Promise.all([connection.done, pair.closed]);
    assert.equal(connection.state, "closed");
  });

  test(`prune closes ${kind}, and a message on its way brings nothing back`, async (t) => {
    const swarm = await newSwarm(t);
    const pair = await open(t);
    const connection = swarm.connect(pair.feed, { owner: "pane" });
    pair.send(hook("SubagentStart", "a1"));
    await whenModel(swarm, ({ sessions }) => sessions[0]?.owners.includes("pane"));
    pair.send(hook("SubagentStart", "a2"));
    assert.equal(swarm.prune("pane"), true);
    await Promise.all([connection.done, pair.closed]);
    assert.deepEqual([connection.state, swarm.getSnapshot().sessions], ["closed", []]);
  });
}

/** Connects a function feed, and gives its listener. */
function connectByHand(swarm, options) {
  const pair = FEEDS["a function"]();
  const connection = swarm.connect(pair.feed, options);
  return { ...pair, connection };
}

test("each connection is its own source, so text cut anywhere does not mix", async (t) => {
  const swarm = await newSwarm(t);
  const feeds = ["a1", "a2"].map((id) => ({ text: lines(hook("SubagentStart", id)), ...connectByHand(swarm) }));
  for (const { text, send } of feeds) send(text.slice(0, 30));
  for (const { text, send } of feeds) send(text.slice(30));
  assert.deepEqual([statuses(swarm), codes(swarm)], [["a1 running", "a2 running"], []]);
});

test("a socket's damaged message does not spoil the next", async (t) => {
  const swarm = await newSwarm(t);
  const { socket, peer } = await socketPair(t);
  const connection = swarm.connect(socket);
  peer.send('{"hook_event_name":"SubagentStart","agent_id":"cut');
  peer.send(JSON.stringify(hook("SubagentStart", "a1")));
  peer.close();
  await connection.done;
  assert.deepEqual([connection.state, statuses(swarm), codes(swarm)], ["closed", ["a1 running"], ["broken-record"]]);
});

test("a feed that fails says why, and what it carried stays", async (t) => {
  const swarm = await newSwarm(t);
  async function* breaking() {
    yield hook("SubagentStart", "a1");
    throw new Error("the pipe broke");
  }
  const { socket, peer } = await socketPair(t);
  const throwing = () => assert.fail("the bridge is down");
  const connections = [breaking(), socket, throwing].map((feed, index) =>
    swarm.connect(feed, { source: `feed${index}` }),
  );
  peer.terminate();
  await Promise.all(connections.map(({ done }) => done));
  assert.deepEqual(
    connections.map(({ state }) => state),
    ["failed", "failed", "failed"],
  );
  const messages = Object.fromEntries(swarm.getSnapshot().diagnostics.map(({ source, message }) => [source, message]));
  assert.match(`${messages.feed0} ${messages.feed1} ${messages.feed2}`, /pipe broke.*socket.*bridge is down/);
  assert.deepEqual(statuses(swarm), ["a1 running"]);
});

test("a socket that is closed while it connects, or was closed before, ends quietly", async (t) => {
  const swarm = await newSwarm(t);
  const { socket } = await socketPair(t);
  const early = swarm.connect(new WebSocket(socket.url));
  assert.equal(early.state, "connecting");
  early.close();
  socket.on("error", () => undefined).terminate();
  const late = swarm.connect(socket);
  await Promise.all([early.done, late.done]);
  assert.deepEqual([early.state, late.state, codes(swarm)], ["closed", "closed", []]);
});

test("an iterable that ends closes its connection, and reports a last record that was cut off", async (t) => {
  const swarm = await newSwarm(t);
  const connection = swarm.connect(Readable.from([lines(hook("SubagentStart", "a1")), '{"hook_event_name":']));
  await connection.done;
  assert.deepEqual([connection.state, codes(swarm)], ["closed", ["broken-record"]]);
});

test("a backfill is history: it announces no agent, and judges old ones only when it is done", async (t) => {
  const swarm = await newSwarm(t, { now: () => START + 86_400_000 });
  const heard = [];
  for (const type of ["backfill:status", "subagent:spawned"])
    swarm.on(type, (each) => heard.push(each.status ?? each.agent.agentId));
  const { send } = connectByHand(swarm, { owner: "pane" });
  const old = lines({ received_at: START, payload: hook("SubagentStart", "a1") });
  send(chunk("backfill", { id: 1, status: "started", omittedFiles: 0 }));
  send(data("hooks.jsonl", 0, old, false));
  assert.deepEqual([statuses(swarm), swarm.getSnapshot().sessions[0].backfilling], [["a1 unknown"], true]);
  send(chunk("backfill", { id: 1, status: "done", omittedFiles: 0 }));
  assert.deepEqual([statuses(swarm), swarm.getSnapshot().sessions[0].backfilling], [["a1 abandoned"], false]);
  send(data("hooks.jsonl", old.length, lines(hook("SubagentStart", "a2"))));
  await whenModel(swarm, () => statuses(swarm).includes("a2 running"));
  swarm.tick();
  assert.deepEqual(heard, ["started", "done", "a2"]);
});

test("a connection that drops in a backfill and in a line leaves neither hanging for the next", async (t) => {
  const swarm = await newSwarm(t);
  const text = lines(...["a1", "a2"].map((id) => ({ received_at: START, payload: hook("SubagentStart", id) })));
  const first = connectByHand(swarm);
  first.send(chunk("backfill", { id: 1, status: "started", omittedFiles: 0 }));
  first.send(data("hooks.jsonl", 0, text.slice(0, -20), false));
  first.connection.close();
  assert.equal(swarm.getSnapshot().sessions[0].backfilling, false);
  connectByHand(swarm).send(data("hooks.jsonl", 0, text, false));
  assert.deepEqual(
    subagentsOf(swarm.getSnapshot()).map(({ attempts }) => attempts),
    [1, 1],
  );
  assert.deepEqual(codes(swarm), []);
});

test("a message that cannot be read is counted, a kind from a later release is ignored, and the feed goes on", async (t) => {
  const swarm = await newSwarm(t);
  const { send, connection } = connectByHand(swarm);
  for (const message of [7, null, new Blob(["{}"]), { ...data("a", 0, "{}"), swarmlensChunk: 2 }, chunk("later")])
    send(message);
  send(chunk("unreadable", { source: "locked.jsonl", message: "permission denied" }));
  send(hook("SubagentStart", "a1"));
  const counts = swarm.getSnapshot().diagnostics.map(({ code, count }) => `${code} ${count}`);
  assert.deepEqual(counts.toSorted(), ["gap 4", "unreadable-source 1"]);
  assert.deepEqual([connection.state, statuses(swarm)], ["open", ["a1 running"]]);
});

test("misuse throws at once, and dispose closes connections", async (t) => {
  const swarm = await newSwarm(t);
  for (const feed of ["ws://localhost", null, {}, [hook("Stop")]]) {
    assert.throws(() => swarm.connect(feed), { code: "invalid-argument" });
  }
  assert.throws(() => connectByHand(swarm, { format: "yaml" }), { code: "unknown-format" });
  const { connection, closed } = connectByHand(swarm);
  swarm.dispose();
  await Promise.all([connection.done, closed]);
  assert.throws(() => connectByHand(swarm), { code: "disposed" });
});
