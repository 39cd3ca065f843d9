// Files as people and their shells save them read the same as clean ones.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { tempFolder } from "../live/support/files.js";
import { HOUR, T0, iso, jsonl, openModel } from "../support/model.js";
import { writeSources } from "../support/transcript.js";
import { contents } from "./records.js";
import { RESULT, RUN } from "./run.js";

const COMMAND = fileURLToPath(new URL("../../pkg/cli/main.js", import.meta.url));

const each = (write) => (records) => records.map(write).join("");
const utf16 = (text) => Buffer.from(text.replaceAll("\n", "\r\n"), "utf16le");
const reversed = (_key, value) =>
  value?.constructor === Object && !("pattern" in value || "name" in value || "status" in value)
    ? Object.fromEntries(Object.entries(value).toReversed())
    : value;
const ascii = (text) => text.replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const timed = (write) => (records) =>
  jsonl(records).replace(/"\d{4}-\d\d-\d\dT[\d:.]+Z"/g, (time) => JSON.stringify(write(Date.parse(JSON.parse(time)))));

const FORMS = {
  "a BOM": (records) => `\ufeff${jsonl(records)}`,
  CRLF: (records) => jsonl(records).replaceAll("\n", "\r\n"),
  "blank lines": (records) => `\n${jsonl(records).replaceAll("\n", "\n \t\n\n")}`,
  "spaces after colons": each((record) => `${JSON.stringify(record, null, 1).replace(/\n */g, " ")}\n`),
  "keys in another order": each((record) => `${JSON.stringify(record, reversed)}\n`),
  "escaped characters": (records) => ascii(jsonl(records)),
  "pretty-printed records": each((record) => `${JSON.stringify(record, null, 2)}\n`),
  "a JSON array": (records) => JSON.stringify(records),
  "a pretty-printed array": (records) => JSON.stringify(records, null, "\t").replaceAll("\n", "\r\n"),
  "no newlines": each((record) => JSON.stringify(record)),
  "no final newline": (records) => jsonl(records).trimEnd(),
  "UTF-16 from PowerShell": (records) => utf16(`\ufeff${jsonl(records)}`),
  "UTF-16 with no BOM": (records) => utf16(jsonl(records)),
  "big-endian UTF-16": (records) => utf16(`\ufeff${jsonl(records)}`).swap16(),
  "SSE framing": each((record) => `: ping\nevent: message\nid: 1\ndata: ${JSON.stringify(record)}\n\n`),
  "SSE framing over several lines": each((record) => `${JSON.stringify(record, null, 1).replace(/^/gm, "data: ")}\n\n`),
  "times with an offset": timed((time) => iso(time + 5.5 * HOUR).replace("Z", "+05:30")),
  "times with a space and no zone": timed((time) => iso(time).replace("T", " ").replace("Z", "")),
  "times in epoch seconds": timed((time) => time / 1000),
  "times in epoch milliseconds": timed((time) => time),
  "Windows paths": jsonl,
};

const WAYS = {
  ingest: (model, sources) => model.files(sources),
  load: ({ swarm }, sources) => swarm.load(sources.map(({ source, bytes }) => ({ source, blob: new Blob([bytes]) }))),
};

/** Where an entry lies differs with the form, and so does the id of one whose record has none. */
const placeless = (swarm) =>
  JSON.parse(
    JSON.stringify(contents(swarm), (key, value) =>
      ["source", "offset", "length", "part"].includes(key) || /^[\da-f]{16}$/.test(value) ? undefined : value,
    ),
  );

async function read(t, form, way) {
  const model = await openModel(t);
  model.at(HOUR);
  const sources = RUN.map(({ source, records }) => ({
    source: form === "Windows paths" ? `C:\\Users\\dev\\${source.replaceAll("/", "\\")}` : source,
    bytes: Buffer.from((FORMS[form] ?? jsonl)(records)),
  }));
  await WAYS[way](model, sources);
  return model;
}

test("the clean run is read in full", async (t) => {
  const model = await read(t, "clean", "ingest");
  assert.deepEqual(
    model.subagents().map(({ agentId, status, startedAt }) => `${agentId} ${status} ${startedAt - T0}`),
    ["z completed 500", "h completed 1000", "a completed 1005", "m failed 2100"],
  );
  assert.deepEqual([model.swarm.result("a"), model.problems()], [RESULT, []]);
});

for (const form of Object.keys(FORMS)) {
  test(`files with ${form} read the same as clean ones`, async (t) => {
    const clean = placeless((await read(t, "clean", "ingest")).swarm);
    for (const way of Object.keys(WAYS)) assert.deepEqual(placeless((await read(t, form, way)).swarm), clean, way);
  });

  test(`an entry's record and text are read back from a file with ${form}`, async (t) => {
    const { swarm } = await read(t, form, "load");
    const entry = swarm.history("a").items.at(-1);
    assert.equal(JSON.parse(await swarm.read(entry)).message.content[0].text, RESULT);
    assert.equal(await swarm.readText(entry), RESULT);
  });
}

test("the report of a folder is the same in every form", (t) => {
  const report = (write) => {
    const cwd = tempFolder(t);
    writeSources(
      cwd,
      RUN.map(({ source, records }) => ({ source, bytes: Buffer.from(write(records)) })),
    );
    return execFileSync(process.execPath, [COMMAND, "report", ".", "--now", iso(T0 + HOUR)], { cwd, encoding: "utf8" });
  };
  const clean = report(jsonl);
  assert.match(clean, /4 subagents/);
  for (const [form, write] of Object.entries(FORMS)) assert.equal(report(write), clean, form);
});
