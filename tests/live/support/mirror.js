import assert from "node:assert/strict";
import { watch } from "swarmlens/node";
import { Observed } from "./waiting.js";

/** Rebuilds sources from chunks, and fails on any byte that is lost or doubled. */
export class Mirror extends Observed {
  chunks = [];
  bytes = new Map();

  take(chunk) {
    this.chunks.push(chunk);
    if (chunk.kind === "data") {
      const before = chunk.offset === 0 ? Buffer.alloc(0) : this.bytes.get(chunk.source);
      assert.equal(chunk.offset, before?.length, `the offset in ${chunk.source}`);
      this.bytes.set(chunk.source, Buffer.concat([before, chunk.bytes]));
    }
    this.changed();
  }

  /** Passes the chunks on, and counts each as taken once its reader has asked for the next. */
  async *through(chunks) {
    for await (const chunk of chunks) {
      yield chunk;
      this.take(chunk);
    }
  }

  text = (source) => this.bytes.get(source)?.toString();
  sources = () => [...this.bytes.keys()].toSorted();
  ofKind = (kind) => this.chunks.filter((chunk) => chunk.kind === kind);

  /** The text of a source that came as live bytes, or as history. */
  textSent = (source, live) =>
    Buffer.concat(
      this.ofKind("data")
        .filter((chunk) => chunk.source === source && chunk.live === live)
        .map((chunk) => chunk.bytes),
    ).toString();

  /** The positions at which its chunks end. For `resume`, the last of each source counts. */
  positions = () =>
    this.ofKind("data").map(({ source, offset, bytes, mark }) => ({ source, offset: offset + bytes.length, mark }));

  holds = (source, text) => this.when(() => this.text(source) === text);

  /** Resolves with the marker that ends the `count`th replay. */
  replayed = (count = 1) => this.when(() => this.chunks.filter(({ status }) => status === "done")[count - 1]);
}

/** Starts a watch, which is read until the test ends. Each chunk goes through structured cloning. */
export function mirrorWatch(t, paths, options) {
  const files = watch(paths, options);
  const mirror = new Mirror();
  const reading = (async () => {
    for await (const chunk of files) mirror.take(structuredClone(chunk));
  })();
  t.after(() => Promise.all([files.close(), reading]));
  return { files, mirror, reading };
}
