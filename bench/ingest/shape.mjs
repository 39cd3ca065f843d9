// How the bytes of a workload are shaped, which decides how fast any JSON reader is on it.
import { inputSources, printTable } from "./harness.mjs";

const sources = (await inputSources(20e6)).filter(({ source }) => source.endsWith(".jsonl"));
// Latin-1 keeps one character for each byte.
const lines = sources.flatMap(({ bytes }) => Buffer.from(bytes).toString("latin1").split("\n").filter(Boolean));
const lengths = lines.map((line) => line.length).toSorted((a, b) => a - b);
const total = lengths.reduce((sum, length) => sum + length, 0);
const counts = { long: 0, huge: 0, escapes: 0, nonAscii: 0 };
for (const line of lines) {
  const plain = line.replace(/\\./g, () => (counts.escapes++, "__"));
  for (const { length } of plain.split('"').filter((_, index) => index % 2 === 1)) {
    if (length + 2 >= 256) counts.long += length + 2;
    if (length + 2 >= 4096) counts.huge += length + 2;
  }
  counts.nonAscii += line.match(/[\x80-\xff]/g)?.length ?? 0;
}

const share = (/** @type {number} */ count) => `${((100 * count) / total).toFixed(1)}%`;
const quantile = (/** @type {number} */ rank) => lengths[Math.floor(rank * (lengths.length - 1))] ?? 0;
printTable([
  ["Shape", "This workload", "7.9 MB of public transcripts"],
  ["Mean line, bytes", Math.round(total / lines.length), 2096],
  ["Median line", quantile(0.5), 914],
  ["99th percentile", quantile(0.99), 28_367],
  ["Longest line", quantile(1), 73_626],
  ["In strings of 256 B or more", share(counts.long), "59%"],
  ["In strings of 4 KB or more", share(counts.huge), "42%"],
  ["Escapes for each KB", ((1024 * counts.escapes) / total).toFixed(1), 24.3],
  ["Bytes that are not ASCII", share(counts.nonAscii), "1.5%"],
]);
