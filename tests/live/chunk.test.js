import assert from "node:assert/strict";
import { test } from "node:test";
import { encodeChunk } from "swarmlens/node";
import { decodeChunk } from "../../pkg/model/chunk.js";

const bytes = Uint8Array.from({ length: 70_000 }, (_, index) => index % 256);
const DATA = { kind: "data", source: "é/a.jsonl", offset: 2 ** 40, live: true, at: 5, bytes, swarmlensChunk: 1 };

test("every kind of chunk survives both forms, whatever its bytes", () => {
  for (const chunk of [
    DATA,
    { ...DATA, bytes: new Uint8Array(0) },
    { swarmlensChunk: 1, kind: "end", source: "a" },
    { swarmlensChunk: 1, kind: "backfill", id: 1, status: "done", omittedFiles: 3 },
    { swarmlensChunk: 1, kind: "unreadable", source: "a", message: "line\nbreak" },
  ]) {
    const text = encodeChunk(chunk, "text");
    assert.doesNotMatch(text, /\n/);
    for (const form of [
      text,
      JSON.parse(text),
      encodeChunk(chunk),
      encodeChunk(chunk).buffer,
      Buffer.from(encodeChunk(chunk)),
    ]) {
      const decoded = decodeChunk(form);
      // Node decodes Base64 into a Buffer.
      decoded.bytes &&= new Uint8Array(decoded.bytes);
      for (const key of Object.keys(chunk)) assert.deepEqual(decoded[key], chunk[key], key);
    }
  }
});

test("records are not taken for chunks, even when they mention one", () => {
  const record = { text: encodeChunk(DATA, "text") };
  for (const message of [
    record,
    [DATA],
    JSON.stringify(record),
    Buffer.from("{}"),
    Buffer.from('{"a":1}', "utf16le").swap16(),
    null,
  ]) {
    assert.equal(decodeChunk(message), null);
  }
});

test("a damaged chunk says what is wrong with it", () => {
  assert.throws(() => decodeChunk({ ...DATA, swarmlensChunk: 2 }), /same release/);
  assert.throws(() => decodeChunk(JSON.parse(JSON.stringify(DATA))), /encodeChunk/);
  assert.throws(() => decodeChunk({ ...DATA, offset: -1 }), /an offset/);
  assert.throws(() => decodeChunk({ ...DATA, source: "" }), /a source/);
  assert.throws(() => decodeChunk(encodeChunk(DATA).subarray(0, 20)), SyntaxError);
});
