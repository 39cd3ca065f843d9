// What the benchmarks share in Node. Each is a script, whose one argument may name a folder to use as the workload.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { findSources, readBytes } from "../../pkg/node/sources.js";
import { writeSources } from "../../tests/support/transcript.js";
import { sessionsOfSize } from "./workload.mjs";

/** @typedef {import("../../tests/support/transcript.js").Source} Source */

export const [FOLDER] = process.argv.slice(2);

/**
 * The files of the folder that was named, or else a made-up workload of this size.
 * @returns {Promise<Source[]>}
 */
export async function inputSources(size = 100e6) {
  if (!FOLDER) return [...sessionsOfSize(size)].flat();
  const sources = [];
  for (const file of (await findSources([FOLDER])).files) {
    const blocks = [];
    for await (const block of readBytes(file.path)) blocks.push(Buffer.from(block));
    sources.push({ source: file.source, bytes: Buffer.concat(blocks) });
  }
  return sources;
}

/** The folder that was named, or else one with a made-up workload of this size, which goes when the process ends. */
export function inputFolder(size = 500e6) {
  if (FOLDER) return FOLDER;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "swarmlens-bench-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  for (const sources of sessionsOfSize(size)) writeSources(folder, sources);
  return folder;
}

/** The JavaScript heap and the wasm memory, once garbage is gone. Buffers are freed a moment after a collection. */
export async function bytesInUse() {
  if (!globalThis.gc) throw new Error("Run this with node --expose-gc, as npm run bench does.");
  for (let pass = 0; pass < 3; pass++) {
    globalThis.gc();
    await setTimeout(30);
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** @param {number} bytes */
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

/**
 * Prints a Markdown table.
 * @param {(string | number)[][]} rows The first is the heading.
 */
export function printTable(rows) {
  const [heading = [], ...body] = rows.map((row) => row.map(String));
  const widths = heading.map((_, column) => Math.max(3, ...rows.map((row) => String(row[column]).length)));
  for (const row of [heading, widths.map((width) => "-".repeat(width)), ...body]) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`);
  }
}

/**
 * Gives the text of a target's cell, and fails the run if the target was missed.
 * @param {boolean} met
 * @param {string} target
 */
export function verdict(met, target) {
  if (!met) process.exitCode = 1;
  return met ? target : `${target}: MISSED`;
}

/** @param {import("swarmlens").Swarm} swarm */
export const toolCallsIn = (swarm) => swarm.getSnapshot().sessions.reduce((sum, { toolCount }) => sum + toolCount, 0);

/**
 * One line of a hook log.
 * @param {string} name
 * @param {object} fields
 */
export const hook = (name, fields) => `${JSON.stringify({ hook_event_name: name, session_id: "s", ...fields })}\n`;

/**
 * The two hooks of one tool call.
 * @param {number} index
 * @param {object} fields
 */
export function callHooks(index, fields) {
  const call = { tool_name: "Read", tool_input: { file_path: "src/cart.ts" }, tool_use_id: `t${index}`, ...fields };
  return hook("PreToolUse", call) + hook("PostToolUse", call);
}

/** @param {number} index */
export const agentFields = (index) => ({ agent_id: `a${index}`, agent_type: "Explore" });
