// Seeded properties of the real wasm, over every format. ROUNDS sets how many inputs are tried.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { buildTree, createSwarm } from "swarmlens";
import { HOUR, T0, jsonl } from "../support/model.js";
import { randomSource } from "../support/random.js";
import { contents } from "./records.js";
import { RUN } from "./run.js";

const SEEDS = Array.from({ length: Number(process.env.ROUNDS ?? 150) }, (_, index) => index + 1);
const FIXTURES = new URL("../fixtures/formats/", import.meta.url);
const TEXTS = [
  ...RUN.map(({ source, records }) => ({ source, text: jsonl(records) })),
  ...fs.readdirSync(FIXTURES).map((source) => ({ source, text: fs.readFileSync(new URL(source, FIXTURES), "utf8") })),
];

const SCRAPS = ['"', "\\", "{", "}", "[", "]", ",", ":", "\n", "\0\0", "\\ud800", "data: ", "\ufeff", "[".repeat(300)];
const VALUES = ['""', "null", "-1", "1e308", "true", "[]", "{}", '"s"', '"a"', '"c"', '"__proto__"', "4294967295"];

function damageBytes(bytes, { below, pick }) {
  const [at, length] = [below(bytes.length + 1), below(200)];
  const put = pick([
    pick(SCRAPS),
    pick(SCRAPS),
    [below(256)],
    "",
    bytes.subarray(below(bytes.length + 1)).subarray(0, length),
  ]);
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(put), bytes.subarray(at + pick([0, 1, length]))]);
}

/** Keeps the JSON valid, so that the damage reaches the model: values are swapped, and lines lost, moved and doubled. */
function damageValues(text, { below, chance, pick }) {
  const VALUE = /(?<=":)("(?:[^"\\]|\\.)*"|[\d.]+|true|false|null)(?=[,}])/g;
  const own = text.match(VALUE);
  const lines = text.replace(VALUE, (value) => (chance(4) ? pick(chance(50) ? own : VALUES) : value)).split("\n");
  for (let moves = below(4); moves > 0; moves--) lines.splice(below(lines.length), below(2), pick(lines));
  return lines.join("\n");
}

function sourcesFor(random, isDamaged) {
  return TEXTS.filter(() => random.chance(60)).map(({ source, text }) => {
    const written = isDamaged && random.chance(60) ? damageValues(text, random) : text;
    let bytes = random.chance(15) ? Buffer.from(`\ufeff${written}`, "utf16le") : Buffer.from(written);
    for (let times = isDamaged ? random.below(4) : 0; times > 0; times--) bytes = damageBytes(bytes, random);
    return { source, bytes };
  });
}

function* chunksOf(bytes, { below, pick }) {
  const longest = pick([3, 40, 2000]);
  for (let at = 0; at < bytes.length;) yield bytes.subarray(at, (at += 1 + below(longest)));
}

async function modelOf(sources, options, feed) {
  const swarm = await createSwarm({ now: () => T0 + HOUR, ...options });
  for (const { source, bytes } of sources) {
    feed(swarm, bytes, { source, live: false });
    swarm.end(source);
  }
  const told = contents(swarm);
  swarm.dispose();
  return told;
}

for (const isDamaged of [false, true]) {
  test(`any chunking of ${isDamaged ? "damaged" : "clean"} input gives the same model`, async () => {
    for (const seed of SEEDS) {
      const random = randomSource(seed);
      const sources = sourcesFor(random, isDamaged);
      const limits = isDamaged && random.chance(30) ? { maxRecordBytes: 300 + random.below(500) } : {};
      const whole = await modelOf(sources, limits, (swarm, bytes, options) => swarm.ingest(bytes, options));
      const chunked = await modelOf(sources, limits, (swarm, bytes, options) => {
        for (const chunk of chunksOf(bytes, random)) {
          swarm.ingest(chunk, options);
          if (random.chance(10)) swarm.getSnapshot();
        }
      });
      assert.deepEqual({ seed, ...chunked }, { seed, ...whole });
    }
  });
}

/** What holds of any model, whatever it was fed. */
function assertSound(swarm, seed) {
  const { agents, sessions, dispatches, histories } = contents(swarm);
  const count = (nodes) => nodes.reduce((sum, node) => sum + Number(node.type === "agent") + count(node.children), 0);
  assert.equal(count(buildTree({ agents, dispatches })), agents.length, `seed ${seed}`);
  for (const [index, agent] of agents.entries()) {
    const where = `seed ${seed}: ${JSON.stringify(agent)}`;
    assert.equal(histories[index].length, agent.eventCount - agent.droppedEventCount, where);
    assert.ok(agent.endedAt === null || agent.endedAt >= agent.startedAt, where);
    assert.ok(agent.parentId === null || swarm.agent(agent.parentId).depth === agent.depth - 1, where);
    assert.ok(agent.dispatchId === null || dispatches.some(({ id }) => id === agent.dispatchId), where);
    assert.ok(
      sessions.some(({ id }) => id === agent.sessionId),
      where,
    );
    assert.ok(swarm.lane(agent.id) && swarm.contextFor(agent.id, { task: "Dig" }), where);
  }
  for (const session of sessions) {
    const own = agents.filter(({ sessionId }) => sessionId === session.id);
    const sum = (field) => own.reduce((total, agent) => total + field(agent), 0);
    assert.deepEqual(
      [seed, session.toolCount, session.eventCount],
      [seed, sum((row) => row.toolCount), sum((row) => row.eventCount)],
    );
    // Some producers tell usage only for a whole run.
    assert.ok((session.tokens?.output ?? 0) >= sum((row) => row.tokens?.output ?? 0), `seed ${seed}`);
  }
}

test("mutated input never throws, and leaves a sound model that prunes to nothing", async () => {
  for (const seed of SEEDS) {
    const random = randomSource(seed);
    let now = T0;
    const limits = random.chance(30) ? { historyLimit: 1 + random.below(5), maxResultBytes: 1 + random.below(9) } : {};
    const swarm = await createSwarm({ now: () => now, validate: () => ({ ok: random.chance(50) }), ...limits });
    swarm.on("subagent:completed", ({ agent }) => swarm.retire(agent.id));
    for (const { source, bytes } of [...sourcesFor(random, true), ...sourcesFor(random, true)]) {
      now += random.pick([0, 100, 5000, HOUR]);
      swarm.ingest(bytes, { source, owner: "pane", live: random.chance(50), offset: random.pick([undefined, 0, 50]) });
      if (random.chance(50)) swarm.end(source);
      if (random.chance(20)) assertSound(swarm, seed);
    }
    assertSound(swarm, seed);
    swarm.prune("pane");
    assert.deepEqual([seed, swarm.getSnapshot().agents], [seed, []]);
    swarm.dispose();
  }
});
