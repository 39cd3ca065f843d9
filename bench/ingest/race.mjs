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
 * Medians of seven rounds. Each round times both, so that a busy moment slows both.
 * @param {typeof import("swarmlens").createSwarm} createSwarm
 * @param {Source[]} sources
 */
export async function race(createSwarm, sources) {
  const rounds = [];
  let outputTokens = 0;
  for (let round = 0; round < 7; round++) {
    const swarm = await createSwarm();
    const modelMs = elapsedMs(() => ingestAll(swarm, sources));
    outputTokens = swarm.getSnapshot().sessions.reduce((sum, { tokens }) => sum + (tokens?.output ?? 0), 0);
    swarm.dispose();
    rounds.push({ modelMs, parseMs: elapsedMs(() => parseAll(sources)) });
  }
  return {
    modelMs: median(rounds.map(({ modelMs }) => modelMs)),
    parseMs: median(rounds.map(({ parseMs }) => parseMs)),
    ratio: median(rounds.map(({ modelMs, parseMs }) => parseMs / modelMs)),
    outputTokens,
  };
}
