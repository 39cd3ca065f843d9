// The whole model beside JSON.parse alone, in Node and in Chromium.
import assert from "node:assert/strict";
import { createSwarm } from "swarmlens";
import { ROOT } from "../../scripts/lib/programs.mjs";
import { launchBrowser } from "../../tests/support/browser.js";
import { serveFolder } from "../../tests/support/static-server.js";
import { inputSources, megabytes, printTable, verdict } from "./harness.mjs";
import { race } from "./race.mjs";
import { sizeOf } from "./workload.mjs";

const sources = await inputSources();

async function raceInChromium() {
  const browser = await launchBrowser();
  const server = await serveFolder(ROOT, new Map(sources.map(({ bytes }, index) => [`/source/${index}`, bytes])));
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    /** @type {Awaited<ReturnType<typeof race>>} */
    const result = await page.evaluate(
      async ({ names, modules }) => {
        const [model, timing] = await Promise.all(modules.map((url) => import(url)));
        const fetched = [];
        for (const [index, source] of names.entries()) {
          fetched.push({ source, bytes: new Uint8Array(await (await fetch(`/source/${index}`)).arrayBuffer()) });
        }
        return timing.race(model.createSwarm, fetched);
      },
      { names: sources.map(({ source }) => source), modules: ["/pkg/index.js", "/bench/ingest/race.mjs"] },
    );
    return { host: `Chromium ${browser.version().split(".")[0]}`, ...result };
  } finally {
    server.close();
    await browser.close();
  }
}

const inNode = { host: `Node ${process.versions.node.split(".")[0]}`, ...(await race(createSwarm, sources)) };
const inChromium = await raceInChromium();
assert.ok(inNode.outputTokens > 0, "The workload has no tokens, so nothing in it was read.");
assert.equal(inChromium.outputTokens, inNode.outputTokens);

const rate = (/** @type {number} */ ms) => `${Math.round(sizeOf(sources) / 1000 / ms)} MB/s`;
printTable([
  [`${megabytes(sizeOf(sources))} in ${sources.length} files`, "Whole model", "`JSON.parse` alone", "Ratio", "Target"],
  ...[inNode, inChromium].map(({ host, modelMs, parseMs, ratio }) => [
    host,
    rate(modelMs),
    rate(parseMs),
    `${ratio.toFixed(1)}x`,
    verdict(ratio >= 5, "5x or more"),
  ]),
]);
