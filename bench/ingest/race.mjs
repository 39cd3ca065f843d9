// The timing that Node and Chromium both run. It imports nothing, so that a page can load it.

/** @typedef {import("../../tests/support/transcript.js").Source} Source */

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/** @param {() => unknown} work */
export function elapsedMs(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/**
 * Reads whole files as history, and takes the snapshot.
 * @param {import("swarmlens").Swarm} swarm
 * @param {Source[]} sources
 * @param {string} [owner]
 */
export function ingestAll(swarm, sources, owner) {
  for (const { source, bytes } of sources) {
    swarm.ingest(bytes, { source, owner, live: false });
    swarm.end(source);
  }
  return swarm.getSnapshot();
}

const decoder = new TextDecoder();

/**
 * The least that a JavaScript reader does: decode and parse each line, and build nothing.
 * @param {Source[]} sources
 */
function parseAll(sources) {
  for (const { bytes } of sources) {
    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      end = bytes.indexOf(0x0a, start);
      if (end < 0) end = bytes.length;
      try {
        JSON.parse(decoder.decode(bytes.subarray(start, end)));
      } catch {
        // A real folder has damaged lines.
      }
    }
  }
}

/**
 * Times a first load, from compiling the wasm to the snapshot, and then the baseline. Call it once in a process or page.
 * @param {typeof import("swarmlens").createSwarm} createSwarm
 * @param {Source[]} sources
 */
export async function race(createSwarm, sources) {
  const start = performance.now();
  const swarm = await createSwarm();
  const { sessions } = ingestAll(swarm, sources);
  const modelMs = performance.now() - start;
  swarm.dispose();
  const outputTokens = sessions.reduce((sum, { tokens }) => sum + (tokens?.output ?? 0), 0);
  return { modelMs, parseMs: elapsedMs(() => parseAll(sources)), outputTokens };
}
